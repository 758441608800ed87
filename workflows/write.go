package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// Why an approved write cannot happen twice:
//
//   - Each attempt is in history before it is made, and Temporal never retries one.
//   - An attempt that gives no clear answer puts the write in doubt, and Lookup decides.
//   - Finding nothing proves nothing, since a stalled request may still land. So another attempt
//     follows only under the same operation id, and only while the provider drops duplicates.
//   - Otherwise the write stays unknown, and its tool is blocked until an operator resolves it.

const (
	maxAttempts = 4
	// minLookups is how often a failing lookup is tried, however late it starts.
	minLookups = 3
	// maxRefusals ends the loop of a tool whose summary differs at every recheck.
	maxRefusals  = 3
	longestPause = time.Minute
)

// advanceWrite starts an attempt or gives up, and reports whether it did either. If not,
// an attempt is under way, the write is held, or a lookup is due.
func (c *conversation) advanceWrite() bool {
	write := c.State.Write
	switch {
	case !write.Deadline.IsZero():
		return false
	case !write.InDoubt && c.State.Turn.Cancelled:
		c.refuseWrite(schemas.Errorf(schemas.CodeCancelled, "The user cancelled before the write began. Nothing was changed."))
	case write.Held:
		return false
	case !write.InDoubt:
		c.startAttempt()
	case c.lookupIsDue():
		return false
	case c.mayTryAgain():
		c.startAttempt()
	default:
		c.leaveUnknown()
	}
	return true
}

func (c *conversation) lookupIsDue() bool {
	write := c.State.Write
	waited := c.now().Sub(write.Began)
	switch {
	case !write.Last.Lookup:
		return true
	case write.Last.Outcome == schemas.OutcomeUnknown && write.Last.Reason != nil:
		return false // The tool cannot look, now or later.
	case write.Accepted:
		return waited < write.Proposal.PendingFor
	default:
		failed := write.Last.Outcome == schemas.OutcomeUnknown
		return failed && (write.Lookups < minLookups || waited < maxAttempts*write.Proposal.Timeout)
	}
}

func (c *conversation) mayTryAgain() bool {
	write := c.State.Write
	switch {
	case write.Last.Outcome != schemas.OutcomeAbsent || write.Refused || write.Accepted || write.Attempts >= maxAttempts:
		return false
	case write.Approval.Run != c.State.Run:
		return false // A reset run may look up, but not execute, under consent given before it.
	case write.Attempts == 0:
		return true // The user approved afresh after a reset.
	}
	return c.now().Add(write.Proposal.Timeout).Before(write.Began.Add(write.Proposal.DedupesFor))
}

func (c *conversation) startAttempt() {
	proposal := c.State.Write.Proposal
	c.emit(schemas.Event{Type: schemas.EventWriteStarted, Attempt: &schemas.Attempt{
		ProposalID: proposal.ID, OperationID: proposal.OperationID(), Number: c.State.Write.Attempts + 1, Deadline: c.now().Add(proposal.Timeout),
	}})
}

// execute makes the attempt that history has on record. A cancel does not interrupt it.
func (c *conversation) execute() {
	input := c.writeInput()
	input.Token, input.Deadline = c.token, c.State.Write.Deadline
	c.report(false, start(c.ctx, executeOptions(input.Proposal), schemas.ActivityExecute, input))
}

// hold waits until the write may go on. A cancel ends the wait, unless the write is in doubt.
func (c *conversation) hold() {
	ctx, cancel := workflow.WithCancel(c.ctx)
	released := start(ctx, holdOptions(), schemas.ActivityHold, c.writeInput())
	c.await(released, func() {
		if !c.State.Write.InDoubt {
			cancel()
		}
	})
	if released.Get(c.ctx, nil) == nil {
		c.emit(schemas.Event{Type: schemas.EventWriteResumed})
	}
}

// lookUp asks the provider what became of the operation, pausing longer each time.
func (c *conversation) lookUp() {
	if write := c.State.Write; write.Lookups > 0 || write.Accepted {
		c.await(workflow.NewTimer(c.ctx, min(500*time.Millisecond<<min(write.Lookups, 10), longestPause)), nil)
	}
	input := c.writeInput()
	c.report(true, start(c.ctx, activityOptions(input.Proposal.Timeout, 3), schemas.ActivityLookup, input))
}

func (c *conversation) writeInput() schemas.WriteInput {
	write := c.State.Write
	input := schemas.WriteInput{
		Agent: c.Transcript.Settings.Agent, User: c.State.User(), Proposal: write.Proposal,
		Run: write.Approval.Run, ApprovedAt: write.ApprovedAt, ProviderID: write.ProviderID, Trace: c.State.Turn.Trace,
	}
	if second := write.Approval.Second; second != nil {
		input.SecondBy = second.By
	}
	return input
}

// report records what an attempt or a lookup showed, and finishes the write if that settles it.
func (c *conversation) report(lookup bool, activity workflow.Future) {
	c.await(activity, nil)
	var report schemas.Report
	if err := activity.Get(c.ctx, &report); err != nil {
		report = schemas.Report{Outcome: schemas.OutcomeUnknown, Fault: faultOf(err)}
	}
	if report.Outcome == schemas.OutcomeHeld {
		c.emit(schemas.Event{Type: schemas.EventWriteHeld, Notice: c.State.Write.Proposal.Notice(report.Reason)})
		return
	}
	report.Lookup = lookup
	// In doubt, a refused attempt settles nothing: the conflict may be with our own earlier one.
	refusalIsFinal := lookup || !c.State.Write.InDoubt
	c.emit(schemas.Event{Type: schemas.EventWriteReported, Report: &report})
	switch {
	case report.Outcome == schemas.OutcomeDone:
		c.issueReceipt(report)
	case report.Outcome == schemas.OutcomeRefused && refusalIsFinal:
		c.refuseWrite(report.Reason)
	}
}

func (c *conversation) issueReceipt(report schemas.Report) {
	proposal := c.State.Write.Proposal
	c.emit(schemas.Event{Type: schemas.EventReceipt, Receipt: &schemas.Receipt{
		ProposalID: proposal.ID, OperationID: proposal.OperationID(), Tool: proposal.Tool, Text: report.Receipt, Result: report.Result,
	}})
	c.answer(schemas.ToolResult{CallID: proposal.CallID, Tool: proposal.Tool, Output: report.Result})
	if proposal.LastStep {
		c.endTurn(schemas.TurnCompleted, nil)
	}
}

// refuseWrite ends a write that certainly had no effect. If only its description has changed,
// the call stays open and is proposed afresh.
func (c *conversation) refuseWrite(reason *schemas.Error) {
	c.emit(schemas.Event{Type: schemas.EventWriteRefused, Notice: c.State.Write.Proposal.Notice(reason)})
	if reason.Code != schemas.CodeChanged || c.State.Turn.Refusals >= maxRefusals {
		c.answer(c.State.Turn.Calls[0].Failed(reason))
	}
}

// leaveUnknown ends the turn without asking the model, which could only guess.
func (c *conversation) leaveUnknown() {
	proposal := c.State.Write.Proposal
	reason := schemas.Errorf(schemas.CodeOutcomeUnknown, "It is not known whether this happened, and it is not safe to try again. %s is blocked in this conversation until an operator resolves it.", proposal.Tool)
	c.emit(schemas.Event{Type: schemas.EventWriteUnknown, Notice: proposal.Notice(reason)})
	c.endTurn(schemas.TurnUnknown, reason)
}
