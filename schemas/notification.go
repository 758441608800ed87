package schemas

import "time"

// NotificationType says why someone outside a conversation is told about it.
type NotificationType string

// The types of notification, each with the field that it sets.
const (
	NotifyProposalWaiting   NotificationType = "proposal.waiting"   // Proposal
	NotifyProposalEscalated NotificationType = "proposal.escalated" // Proposal
	NotifyWriteUnknown      NotificationType = "write.unknown"      // Unknown
	NotifyTurnFinished      NotificationType = "turn.finished"      // End
)

// Notification is delivered at least once, and not always in order.
type Notification struct {
	// ID is the same at every delivery.
	ID           string           `json:"id"`
	Type         NotificationType `json:"type"`
	Time         time.Time        `json:"time"`
	Conversation Identity         `json:"conversation"`
	// Seq is the event's number, which orders a conversation's notifications.
	Seq      int64     `json:"seq"`
	Proposal *Proposal `json:"proposal,omitempty"`
	Unknown  *Notice   `json:"unknown,omitempty"`
	End      *TurnEnd  `json:"end,omitempty"`
}

// Notification returns what listeners are told of one of the latest events, if anything.
func (s *Snapshot) Notification(e Event) (Notification, bool) {
	n := Notification{Time: e.Time, Conversation: s.State.Conversation, Seq: e.Seq}
	switch {
	case e.Type == EventProposed && s.State.Pending != nil && s.State.Pending.ID == e.Proposal.ID && e.Proposal.Policy == "":
		n.Type, n.Proposal = NotifyProposalWaiting, e.Proposal
	case e.Type == EventEscalated:
		n.Type, n.Proposal = NotifyProposalEscalated, e.Proposal
	case e.Type == EventWriteUnknown:
		n.Type, n.Unknown = NotifyWriteUnknown, e.Notice
	case e.Type == EventTurnEnded:
		n.Type, n.End = NotifyTurnFinished, e.End
	default:
		return Notification{}, false
	}
	n.ID = Digest(s.State.Run, string(encode(e.Seq)))[:32]
	return n, true
}

// Delivery is the input of the notify workflow and, with one listener, of its activity.
type Delivery struct {
	Listeners    []string     `json:"listeners"`
	Notification Notification `json:"notification"`
}
