package schemas

import (
	"slices"
	"time"
)

// InputKind says what an input asks for.
type InputKind string

// The kinds of input.
const (
	InputMessage InputKind = "message"
	InputApprove InputKind = "approve"
	InputReject  InputKind = "reject"
	InputCancel  InputKind = "cancel"
	InputResolve InputKind = "resolve"
	InputClose   InputKind = "close"
)

// Input is a signal to a conversation. All kinds share one channel, which keeps their order.
type Input struct {
	// ID is the client's. A conversation applies each id once.
	ID     string    `json:"id"`
	Kind   InputKind `json:"kind"`
	By     string    `json:"by"`
	Via    string    `json:"via,omitempty"`
	SentAt time.Time `json:"sent_at"`
	// Role makes a decision that of a second approver, who holds this role.
	Role string `json:"role,omitempty"`
	// IDTime is the time inside the id, if it holds one. It lets the conversation refuse an id
	// older than those that it remembers.
	IDTime time.Time `json:"id_time,omitzero"`

	// Text is a message, the words of a typed approval, or the reason of a second approver or
	// for a resolution.
	Text    string  `json:"text,omitempty"`
	Profile Profile `json:"profile,omitempty"`
	Trace   string  `json:"trace,omitempty"`
	// Interrupt makes a message cancel the turn under way.
	Interrupt bool `json:"interrupt,omitempty"`

	ProposalID string `json:"proposal_id,omitempty"`
	// Token is the signed confirmation of an approval.
	Token string `json:"token,omitempty"`
	// Happened is the finding of a resolution.
	Happened bool `json:"happened,omitempty"`

	// Replayed is set by the workflow on the inputs that it holds at a reset.
	Replayed bool `json:"replayed,omitempty"`
}

// CheckInbox returns an error if no further input may join those that wait.
func CheckInbox(waiting []Input) *Error {
	if len(waiting) < MaxQueuedMessages && len(encode(waiting)) < MaxQueuedBytes {
		return nil
	}
	return Errorf(CodeInboxFull, "%d messages are already waiting. Send this one again when the turn has ended.", len(waiting))
}

// Seen remembers the ids of at least the last [RememberedInputs] inputs.
type Seen struct {
	// IDs holds short digests, oldest first. They are forgotten a block at a time.
	IDs []string `json:"ids,omitempty"`
	// Filled holds the time at which each full block filled.
	Filled []time.Time `json:"filled,omitempty"`
	// Horizon is the time up to which ids have been forgotten.
	Horizon time.Time `json:"horizon,omitzero"`
}

const seenBlock = 64

func (i Input) seenID() string { return Digest(i.By, i.ID)[:12] }

// Has reports whether the input is a repeat.
func (s *Seen) Has(input Input) bool { return slices.Contains(s.IDs, input.seenID()) }

// Forgot reports whether the input's id is so old that a repeat of it would not be recognised.
func (s *Seen) Forgot(input Input) bool {
	return !input.IDTime.IsZero() && !input.IDTime.After(s.Horizon)
}

// Add remembers the input.
func (s *Seen) Add(input Input, now time.Time) {
	s.IDs = append(s.IDs, input.seenID())
	if len(s.IDs)%seenBlock == 0 {
		s.Filled = append(s.Filled, now)
	}
	if len(s.IDs) == RememberedInputs+seenBlock {
		s.IDs, s.Horizon, s.Filled = s.IDs[seenBlock:], s.Filled[0], s.Filled[1:]
	}
}
