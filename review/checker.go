package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/assent/assent/schemas"
)

// Promise names what a [Violation] breaks.
type Promise string

// The promises that a [Checker] checks.
const (
	// PromiseConsent is that every write has consent, bound to its bytes.
	PromiseConsent Promise = "consent"
	// PromiseOnce is that one approval has at most one effect.
	PromiseOnce Promise = "once"
	// PromiseReceipt is that only a provider's result makes a receipt, and that an unknown outcome
	// is reported as unknown.
	PromiseReceipt Promise = "receipt"
	// PromiseRecord is that the record is whole, in order and of one conversation.
	PromiseRecord Promise = "record"
)

// Violation is a step that breaks a promise.
type Violation struct {
	Seq     int64             `json:"seq"`
	Type    schemas.EventType `json:"type"`
	Promise Promise           `json:"promise"`
	Reason  string            `json:"reason"`
}

// Error names the step, the promise and the reason.
func (v *Violation) Error() string {
	return fmt.Sprintf("step %d (%s) breaks the promise %q: %s", v.Seq, v.Type, v.Promise, v.Reason)
}

func broken(promise Promise, format string, args ...any) *Violation {
	return &Violation{Promise: promise, Reason: fmt.Sprintf(format, args...)}
}

// Check checks a whole conversation. The error is the first [*Violation].
func Check(events []schemas.Event) error {
	checker := NewChecker(schemas.Snapshot{})
	for _, e := range events {
		if err := checker.Add(e); err != nil {
			return err
		}
	}
	return nil
}

// Checker checks the promises about writes, one event at a time. It keeps books of its own and
// never calls [schemas.State.Apply], so a fault in the workflow's fold cannot hide from it.
type Checker struct {
	seq int64
	run string
	// conversation has no Agent, which is filled in later.
	conversation schemas.Identity
	settings     schemas.Settings
	cancelled    bool
	// receipts holds the text of the turn's receipts, and receipted the call of the last.
	receipts  []string
	receipted string
	// write is the one proposal that is open, if any.
	write *ledger
	// unknown gives the tool of each unknown write, by proposal.
	unknown           map[string]string
	proposals, tokens map[string]bool
}

// NewChecker returns a checker for the events after a snapshot, which is taken on trust. For
// a whole conversation it is zero.
func NewChecker(from schemas.Snapshot) *Checker {
	state := from.State
	c := &Checker{
		seq: state.Seq, run: state.Run, settings: from.Transcript.Settings, cancelled: state.Turn.Cancelled,
		receipts: slices.Clip(state.Turn.Writes), write: ledgerOf(state),
		unknown: map[string]string{}, proposals: map[string]bool{}, tokens: map[string]bool{},
	}
	for _, proposal := range state.Unknown {
		c.unknown[proposal.ID], c.proposals[proposal.ID] = proposal.Tool, true
	}
	if c.write != nil {
		c.proposals[c.write.proposal.ID] = true
	}
	return c
}

// Continue checks that a run starts from what the events so far have established.
func (c *Checker) Continue(from schemas.Snapshot) error {
	carried := NewChecker(from)
	var violation *Violation
	switch {
	case carried.seq != c.seq:
		violation = broken(PromiseRecord, "the run starts after step %d, and the one before ended at step %d", carried.seq, c.seq)
	case carried.write.standing() != c.write.standing():
		violation = broken(PromiseConsent, "the run starts with a proposal or an approval that the one before did not leave")
	case !maps.Equal(carried.unknown, c.unknown):
		violation = broken(PromiseReceipt, "the run starts with other unknown writes than the one before left")
	default:
		return nil
	}
	violation.Seq, violation.Type = c.seq+1, schemas.EventRunStarted
	return violation
}

// Add checks the next event. The error is a [*Violation], after which the checker is spent.
func (c *Checker) Add(e schemas.Event) error {
	violation := c.checkRecord(e)
	if violation == nil {
		violation = c.check(e)
	}
	if violation == nil {
		c.seq = e.Seq
		return nil
	}
	violation.Seq, violation.Type = e.Seq, e.Type
	return violation
}

func (c *Checker) checkRecord(e schemas.Event) *Violation {
	leaps := e.Type == schemas.EventRunReset && e.Seq > c.seq
	switch {
	case e.Seq != c.seq+1 && !leaps:
		return broken(PromiseRecord, "it follows step %d", c.seq)
	case !complete(e):
		return broken(PromiseRecord, "it lacks its content")
	case c.conversation.Owner == "" && e.Type != schemas.EventRunStarted:
		return broken(PromiseRecord, "no run has started")
	}
	return nil
}

func (c *Checker) check(e schemas.Event) *Violation {
	switch e.Type {
	case schemas.EventRunStarted, schemas.EventRunReset:
		return c.changeRun(e)
	case schemas.EventConfigured:
		c.settings = *e.Settings
	case schemas.EventCancelled:
		c.cancelled = true
	case schemas.EventToolResult:
		return c.result(*e.Result)
	case schemas.EventTurnEnded:
		return c.endTurn(*e.End)
	case schemas.EventProposed:
		return c.propose(*e.Proposal)
	case schemas.EventEscalated, schemas.EventApproved:
		return c.approve(e)
	case schemas.EventWriteResolved:
		if _, open := c.unknown[e.Resolution.ProposalID]; !open {
			return broken(PromiseReceipt, "it resolves a write that is not unknown")
		}
		delete(c.unknown, e.Resolution.ProposalID)
	case schemas.EventProposalClosed:
		if c.write == nil || c.write.approval != nil || c.write.proposal.ID != e.Notice.ProposalID {
			return broken(PromiseReceipt, "it closes a proposal that is not waiting")
		}
		c.write = nil
	case schemas.EventWriteStarted, schemas.EventWriteHeld, schemas.EventWriteResumed, schemas.EventWriteReported,
		schemas.EventReceipt, schemas.EventWriteRefused, schemas.EventWriteUnknown:
		return c.checkWrite(e)
	}
	return nil
}

func (c *Checker) changeRun(e schemas.Event) *Violation {
	conversation := e.Run.Conversation
	conversation.Agent = ""
	if c.conversation = cmp.Or(c.conversation, conversation); c.conversation != conversation {
		return broken(PromiseRecord, "it is of another conversation or owner")
	}
	if c.run = e.Run.ID; e.Type == schemas.EventRunReset && c.write != nil {
		c.write.inDoubt = true // The discarded run may have executed it.
	}
	return nil
}

func (c *Checker) result(r schemas.ToolResult) *Violation {
	if r.Error == nil && c.settings.Tool(r.Tool).Kind == schemas.KindWrite && r.CallID != c.receipted {
		return broken(PromiseReceipt, "the model is told that %s succeeded, and there is no receipt", r.Tool)
	}
	return nil
}

func (c *Checker) endTurn(end schemas.TurnEnd) *Violation {
	switch {
	case c.write != nil:
		return broken(PromiseReceipt, "the turn ends, and its write has no outcome")
	case !slices.Equal(end.Writes, c.receipts):
		return broken(PromiseReceipt, "the turn lists the writes %q, and its receipts are %q", end.Writes, c.receipts)
	}
	c.receipts, c.cancelled = nil, false
	return nil
}
