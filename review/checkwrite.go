package review

import (
	"bytes"
	"time"

	"github.com/assent/assent/schemas"
)

// ledger is the checker's account of one proposal.
type ledger struct {
	proposal schemas.Proposal
	// first awaits a second approver, and approval is complete.
	first, approval *schemas.Approval
	// attempts counts those that were not held, and began is the time of the first.
	attempts int
	began    time.Time
	inFlight bool
	held     bool
	// inDoubt means that a request may have reached the provider, and closed that no more may follow.
	inDoubt, closed bool
	// last is the latest report, if no attempt has begun since.
	last schemas.Report
}

func ledgerOf(state schemas.State) *ledger {
	switch write := state.Write; {
	case write.Active():
		return &ledger{
			proposal: write.Proposal, approval: &write.Approval, attempts: write.Attempts, began: write.Began,
			held: write.Held, inDoubt: write.InDoubt, closed: write.Accepted || write.Refused, last: write.Last,
		}
	case state.Pending != nil:
		return &ledger{proposal: *state.Pending, first: state.Consent, inDoubt: state.Inherited}
	}
	return nil
}

// standing is what a run must hand to the next unchanged.
type standing struct {
	proposal, fingerprint string
	consented, approved   bool
	attempts              int
}

func (w *ledger) standing() standing {
	if w == nil {
		return standing{}
	}
	return standing{w.proposal.ID, w.proposal.Fingerprint(), w.first != nil || w.approval != nil, w.approval != nil, w.attempts}
}

// checkWrite checks the events that only an approved write may have.
func (c *Checker) checkWrite(e schemas.Event) *Violation {
	w := c.write
	if w == nil || w.approval == nil {
		return c.unapproved(e)
	}
	switch e.Type {
	case schemas.EventWriteStarted:
		return c.attempt(*e.Attempt, e.Time)
	case schemas.EventWriteHeld:
		if !w.inFlight {
			return broken(PromiseOnce, "it holds an attempt that has already been reported")
		}
		w.inFlight, w.held, w.attempts = false, true, w.attempts-1
	case schemas.EventWriteResumed:
		w.held = false
	case schemas.EventWriteReported:
		return w.report(*e.Report)
	case schemas.EventReceipt:
		c.write, c.receipts, c.receipted = nil, append(c.receipts, e.Receipt.Text), w.proposal.CallID
		return w.checkReceipt(*e.Receipt)
	case schemas.EventWriteRefused:
		c.write = nil
		return w.checkRefusal()
	case schemas.EventWriteUnknown:
		c.write, c.unknown[w.proposal.ID] = nil, w.proposal.Tool
	}
	return nil
}

func (c *Checker) unapproved(e schemas.Event) *Violation {
	switch {
	case e.Type == schemas.EventReceipt:
		return broken(PromiseReceipt, "no approved write is under way")
	case c.write == nil && e.Attempt != nil && c.proposals[e.Attempt.ProposalID]:
		return broken(PromiseOnce, "proposal %s has already ended", e.Attempt.ProposalID)
	}
	return broken(PromiseConsent, "no approval covers it")
}

func (c *Checker) attempt(a schemas.Attempt, at time.Time) *Violation {
	w := c.write
	switch {
	case a.ProposalID != w.proposal.ID:
		return broken(PromiseConsent, "it is for proposal %s, and the approval is for %s", a.ProposalID, w.proposal.ID)
	case w.approval.Run != c.run:
		return broken(PromiseConsent, "the approval was given in another run")
	case w.held:
		return broken(PromiseConsent, "the write is held")
	case c.cancelled && !w.inDoubt:
		return broken(PromiseConsent, "the user had cancelled")
	case a.OperationID != w.proposal.OperationID():
		return broken(PromiseOnce, "its operation id is not the proposal's, so the provider cannot drop a duplicate")
	case w.closed:
		return broken(PromiseOnce, "the provider had already done, accepted or refused the write")
	case (w.inDoubt || w.attempts > 0) && (!w.last.Lookup || w.last.Outcome != schemas.OutcomeAbsent):
		return broken(PromiseOnce, "an earlier attempt may have landed, and no lookup has since found it absent")
	case w.attempts > 0 && !at.Before(w.began.Add(w.proposal.DedupesFor)):
		return broken(PromiseOnce, "it repeats an attempt when the provider no longer drops duplicates")
	}
	if w.attempts == 0 {
		w.began = at
	}
	w.attempts, w.inFlight, w.last = w.attempts+1, true, schemas.Report{}
	return nil
}

func (w *ledger) report(r schemas.Report) *Violation {
	switch {
	case !r.Lookup && !w.inFlight:
		return broken(PromiseOnce, "it reports an attempt that is not on record")
	case r.Lookup && w.inFlight:
		return broken(PromiseOnce, "it looks up an attempt that is still under way")
	}
	w.inFlight, w.last = false, r
	switch r.Outcome {
	case schemas.OutcomeDone, schemas.OutcomePending:
		w.inDoubt, w.closed = true, true
	case schemas.OutcomeRefused:
		w.closed = w.closed || r.Reason == nil || r.Reason.Code != schemas.CodeToolFailed
	case schemas.OutcomeAbsent:
	default:
		w.inDoubt = true
	}
	return nil
}

func (w *ledger) checkReceipt(r schemas.Receipt) *Violation {
	switch {
	case w.last.Outcome != schemas.OutcomeDone:
		return broken(PromiseReceipt, "the provider has not reported the write done")
	case r.ProposalID != w.proposal.ID || r.OperationID != w.proposal.OperationID() || r.Tool != w.proposal.Tool:
		return broken(PromiseReceipt, "it is for another write than was approved")
	case r.Text != w.last.Receipt || !bytes.Equal(orNull(r.Result), orNull(w.last.Result)):
		return broken(PromiseReceipt, "it differs from the provider's result")
	}
	return nil
}

// orNull makes an absent value equal to null, which is how one is recorded in a receipt.
func orNull(value []byte) []byte {
	if len(value) == 0 {
		return []byte("null")
	}
	return value
}

func (w *ledger) checkRefusal() *Violation {
	failedForGood := w.last.Lookup && w.last.Outcome == schemas.OutcomeRefused
	if w.inFlight || w.inDoubt && !failedForGood {
		return broken(PromiseReceipt, "the user is told that nothing happened, and the write may have")
	}
	return nil
}
