package workflows

import (
	"slices"

	"github.com/assent/assent/schemas"
)

// receive takes in every waiting signal, in order. Messages join the inbox. Decisions are judged
// at once, and never kept for a later proposal.
func (c *conversation) receive() {
	for {
		var input schemas.Input
		if !c.signals.ReceiveAsync(&input) {
			return
		}
		if c.Seen.Has(input) {
			c.settle(input, schemas.Event{Type: schemas.EventInputRepeated})
			continue
		}
		if reason := c.inadmissible(input); reason != nil {
			c.refuse(input, reason)
			continue
		}
		c.Seen.Add(input, c.now())
		c.handle(input)
	}
}

// inadmissible says why an input is turned away unseen, which lets its id be sent again.
func (c *conversation) inadmissible(input schemas.Input) *schemas.Error {
	ownersOnly := input.Kind == schemas.InputMessage || input.Role == "" && (input.Kind == schemas.InputApprove || input.Kind == schemas.InputReject)
	queues := input.Kind == schemas.InputMessage || input.Kind == schemas.InputClose
	switch {
	case c.State.Closed:
		return schemas.ErrClosed
	case c.Seen.Forgot(input):
		return schemas.Errorf(schemas.CodeTooOld, "This id is too old to be checked for a repeat. Read the conversation, and send it under a new id if it is not there.")
	case ownersOnly && input.By != c.State.Conversation.Owner:
		return schemas.Errorf(schemas.CodeForbidden, "Only the conversation's owner can do that.")
	case queues:
		return schemas.CheckInbox(c.Inbox)
	}
	return nil
}

func (c *conversation) handle(input schemas.Input) {
	switch input.Kind {
	case schemas.InputMessage, schemas.InputClose:
		c.enqueue(input)
	case schemas.InputApprove, schemas.InputReject:
		c.decide(input)
	case schemas.InputCancel:
		c.cancel(input)
	case schemas.InputResolve:
		c.resolve(input)
	default:
		c.refuse(input, schemas.Errorf(schemas.CodeInvalidInput, "This worker does not know the input %q. Upgrade it.", input.Kind))
	}
	// The next signal must find the proposal withdrawn and the message's turn begun, as it would
	// have had it come later. An active write waits for the main loop, so a cancel can still stop it.
	if !c.State.Write.Active() && !c.waiting {
		c.advance()
	}
}

// settle emits an event about an input.
func (c *conversation) settle(input schemas.Input, e schemas.Event) {
	e.InputID, e.By, e.Via = input.ID, input.By, input.Via
	c.emit(e)
}

func (c *conversation) refuse(input schemas.Input, reason *schemas.Error) {
	c.settle(input, schemas.Event{Type: schemas.EventInputRefused, Refusal: &schemas.Refusal{Kind: input.Kind, ProposalID: input.ProposalID, Reason: reason}})
}

// takeFromInbox starts the turn of the oldest message, and reports whether there was one.
func (c *conversation) takeFromInbox() bool {
	if len(c.Inbox) == 0 {
		return false
	}
	input := c.Inbox[0]
	c.Inbox = c.Inbox[1:]
	if input.Kind == schemas.InputClose {
		c.close(input)
		return true
	}
	c.settle(input, schemas.Event{Type: schemas.EventMessage, Message: &schemas.UserMessage{
		Text: input.Text, SentAt: input.SentAt, Profile: input.Profile, Trace: input.Trace, Replayed: input.Replayed,
	}})
	return true
}

func (c *conversation) enqueue(input schemas.Input) {
	c.Inbox = append(c.Inbox, input)
	if input.Kind != schemas.InputMessage || c.State.Status() != schemas.StatusWorking {
		return
	}
	c.settle(input, schemas.Event{Type: schemas.EventQueued, Message: &schemas.UserMessage{Text: input.Text, SentAt: input.SentAt}})
	if input.Interrupt && !c.State.Turn.Cancelled {
		c.emit(schemas.Event{Type: schemas.EventCancelled, By: input.By})
	}
}

func (c *conversation) cancel(input schemas.Input) {
	if !c.State.Turn.Active() {
		c.refuse(input, schemas.Errorf(schemas.CodeStale, "There is no turn to cancel."))
		return
	}
	c.settle(input, schemas.Event{Type: schemas.EventCancelled})
}

func (c *conversation) close(input schemas.Input) {
	if len(c.State.Unknown) > 0 {
		c.refuse(input, schemas.Errorf(schemas.CodeOutcomeUnknown, "The outcome of a write is unknown. An operator must resolve it before the conversation can close."))
		return
	}
	for _, late := range c.Inbox {
		c.refuse(late, schemas.ErrClosed)
	}
	c.Inbox = nil
	c.settle(input, schemas.Event{Type: schemas.EventClosed})
}

// resolve records an operator's finding on an unknown write, which unblocks its tool.
func (c *conversation) resolve(input schemas.Input) {
	i := slices.IndexFunc(c.State.Unknown, func(p schemas.Proposal) bool { return p.ID == input.ProposalID })
	if i < 0 {
		c.refuse(input, schemas.Errorf(schemas.CodeStale, "That is not a write with an unknown outcome. It may have been resolved already."))
		return
	}
	c.settle(input, schemas.Event{Type: schemas.EventWriteResolved, Resolution: &schemas.Resolution{
		ProposalID: input.ProposalID, Summary: c.State.Unknown[i].Summary, Happened: input.Happened, Reason: input.Text,
	}})
}

// markInboxReplayed runs at a reset, which delivers the discarded run's signals again.
func (c *conversation) markInboxReplayed() {
	for i := range c.Inbox {
		c.Inbox[i].Replayed = true
	}
}
