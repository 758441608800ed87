package starter

import (
	"context"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

// Turn is what came of a request.
type Turn struct {
	// Text is the model's prose. It proves nothing: only Receipts do.
	Text string
	// Proposal, if set, awaits a decision.
	Proposal *schemas.Proposal
	// Escalated, if set, has the owner's approval and awaits its second approver.
	Escalated *schemas.Proposal
	// Held, if set, is an approved write that waits for an operator's pause to end.
	Held *schemas.Notice
	// Receipts are the writes that happened.
	Receipts []schemas.Receipt
	// Refused lists approved writes that certainly did not happen.
	Refused []schemas.Notice
	// Unknown lists writes that may or may not have happened.
	Unknown []schemas.Notice
	// Outcome is empty while a proposal or a held write waits.
	Outcome schemas.TurnOutcome
	// Status is the conversation's as the wait ended. A queued message may already have moved it on.
	Status schemas.Status
	// Events is everything that was recorded, from the request on.
	Events []schemas.Event

	failure *schemas.Error
}

// Await waits for what comes of a submitted request, passing each update on the way to onUpdate,
// if set. For a repeated request it returns what came of the first.
//
// The error is a [*schemas.Error] if the request was refused or the turn failed. The Turn then
// still lists any write that happened.
func (c *Chat) Await(ctx context.Context, ticket Ticket, onUpdate func(Update)) (Turn, error) {
	var turn Turn
	f := c.client.feeds.acquire(c.id)
	defer c.client.feeds.release(f)
	for update, err := range c.watch(ctx, ticket.After, true) {
		if err != nil {
			return turn, err
		}
		e := update.Event
		if len(turn.Events) == 0 {
			if e == nil || !e.Answers(c.by, ticket.ID) {
				continue
			}
			if e.Type == schemas.EventInputRepeated {
				first, err := c.firstAnswer(ctx, ticket.ID)
				if err != nil {
					return turn, err
				}
				if first.Seq != 0 && first.Seq <= ticket.After {
					return c.Await(ctx, Ticket{ID: ticket.ID, After: first.Seq - 1}, onUpdate)
				}
				continue
			}
		}
		if onUpdate != nil {
			onUpdate(update)
		}
		if e != nil && turn.add(*e) {
			seen, _, _ := f.current()
			if turn.Status = seen.state.Status(); turn.failure != nil {
				return turn, turn.failure
			}
			return turn, nil
		}
	}
	return turn, schemas.ErrClosed
}

// Accepted waits only until the conversation has taken a submitted request in, and returns
// the reason if it refused it.
func (c *Chat) Accepted(ctx context.Context, ticket Ticket) error {
	for update, err := range c.watch(ctx, ticket.After, true) {
		if err != nil {
			return err
		}
		if update.Event == nil || !update.Event.Mentions(c.by, ticket.ID) {
			continue
		}
		e := *update.Event
		if e.Type == schemas.EventInputRepeated {
			e, err = c.firstAnswer(ctx, ticket.ID)
		}
		if e.Type == schemas.EventInputRefused {
			return e.Refusal.Reason
		}
		return err
	}
	return schemas.ErrClosed
}

// firstAnswer returns the event that settled a repeated request, or the zero Event if it is
// still queued.
func (c *Chat) firstAnswer(ctx context.Context, id string) (schemas.Event, error) {
	for run, err := range c.client.link.History.Back(ctx, c.id, "") {
		if err != nil {
			return schemas.Event{}, err
		}
		for _, e := range slices.Backward(run.Events) {
			if e.Answers(c.by, id) && e.Type != schemas.EventInputRepeated {
				return e, nil
			}
		}
		if isQueued(run.Queued, c.by, id) {
			return schemas.Event{}, nil
		}
	}
	return schemas.Event{}, schemas.Errorf(schemas.CodeTooOld, "The request was applied before, in history that is no longer kept.")
}

// add takes the next event, and reports whether the caller's wait is over.
func (t *Turn) add(e schemas.Event) (over bool) {
	first := len(t.Events) == 0
	t.Events = append(t.Events, e)
	switch e.Type {
	case schemas.EventInputRefused:
		if first {
			t.failure = e.Refusal.Reason
		}
		return first
	case schemas.EventWriteResolved, schemas.EventClosed:
		return first
	case schemas.EventAnswer:
		t.Text = strings.TrimSpace(t.Text + "\n\n" + e.Answer.Text)
	case schemas.EventReceipt:
		t.Receipts = append(t.Receipts, *e.Receipt)
	case schemas.EventWriteRefused:
		t.Refused = append(t.Refused, *e.Notice)
	case schemas.EventWriteUnknown:
		t.Unknown = append(t.Unknown, *e.Notice)
	case schemas.EventProposed:
		if e.Proposal.Policy == "" {
			t.Proposal = e.Proposal
			return true
		}
	case schemas.EventEscalated:
		t.Escalated = e.Proposal
		return true
	case schemas.EventWriteHeld:
		if e.Notice.Reason.Code == schemas.CodePaused {
			t.Held = e.Notice
			return true
		}
	case schemas.EventTurnEnded:
		if t.Outcome = e.End.Outcome; t.Outcome == schemas.TurnFailed || t.Outcome == schemas.TurnUnknown {
			t.failure = e.End.Error
		}
		return true
	}
	return false
}
