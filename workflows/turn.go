package workflows

import (
	"go.temporal.io/sdk/temporal"

	"github.com/assent/assent/schemas"
)

// A turn is the work on one message: ask the model, run what it calls, and repeat until it
// answers without a call. Every call gets a result, however the turn ends.

// advanceTurn ends a cancelled turn and answers calls that may not run. It reports
// whether it did anything.
func (c *conversation) advanceTurn() bool {
	if c.State.Turn.Cancelled {
		c.endTurn(schemas.TurnCancelled, schemas.Errorf(schemas.CodeCancelled, "The user cancelled the turn."))
		return true
	}
	if len(c.State.Turn.Calls) > 0 {
		return c.screenCalls()
	}
	return c.shedTranscript()
}

// shedTranscript keeps the snapshot within Temporal's payload limit while no summary can be made.
func (c *conversation) shedTranscript() bool {
	if c.Transcript.Size() <= schemas.MaxTranscriptBytes {
		return false
	}
	removed := c.Transcript.Cut(schemas.MaxTranscriptBytes / 2)
	if removed == 0 {
		return false
	}
	summary := schemas.Clip(c.Transcript.Summary+"\nSome messages after this were dropped without a summary.", schemas.MaxSummaryBytes)
	c.emit(schemas.Event{Type: schemas.EventCompacted, Compaction: &schemas.Compaction{Removed: removed, Summary: summary}})
	return true
}

// screenCalls answers the calls that may not run, leaving either reads or one write.
func (c *conversation) screenCalls() (answered bool) {
	calls := c.State.Turn.Calls
	limit := c.Transcript.Settings.Budget.WithDefaults().ParallelCalls
	for i, call := range calls {
		var reason *schemas.Error
		switch {
		case c.isWrite(call) && len(calls) > 1:
			reason = schemas.Errorf(schemas.CodeNotRun, "%s changes something, so it must be the only call in its step. Read the other results, then call it alone.", call.Tool)
		case c.isWrite(call) && c.State.Blocks(call.Tool):
			reason = schemas.Errorf(schemas.CodeToolBlocked, "The outcome of an earlier %s is unknown, so the tool is blocked until an operator resolves it. Tell the user.", call.Tool)
		case i >= limit:
			reason = schemas.Errorf(schemas.CodeNotRun, "At most %d calls run in one step. Call this again in the next.", limit)
		default:
			continue
		}
		c.answer(call.Failed(reason))
		answered = true
	}
	return answered
}

func (c *conversation) isWrite(call schemas.Call) bool {
	return c.Transcript.Settings.Tool(call.Tool).Kind == schemas.KindWrite
}

// askModel makes one model call. Its input names the transcript and does not hold it.
func (c *conversation) askModel() {
	var result schemas.ModelResult
	err := c.callModel().Get(c.ctx, &result)
	if result.Settings != nil {
		c.emit(schemas.Event{Type: schemas.EventConfigured, Settings: result.Settings})
	}
	switch {
	case result.Compaction != nil:
		c.emit(schemas.Event{Type: schemas.EventCompacted, Compaction: result.Compaction})
	case result.Answer != nil:
		c.emit(schemas.Event{Type: schemas.EventAnswer, Answer: result.Answer})
		if len(result.Answer.Calls) == 0 && !result.Answer.Partial {
			c.endTurn(schemas.TurnCompleted, nil)
		}
	case c.State.Turn.Cancelled:
	case result.HasFallback:
		c.emit(schemas.Event{Type: schemas.EventFellBack, Failure: result.Error})
	case result.Error != nil:
		c.endTurn(schemas.TurnFailed, result.Error)
	default:
		c.endTurn(schemas.TurnFailed, schemas.Errorf(schemas.CodeModelFailed, "The model did not answer: %s", faultOf(err)))
	}
}

// read runs the calls at the same time.
func (c *conversation) read(calls []schemas.Call) {
	inputs := make([]schemas.CallInput, len(calls))
	for i, call := range calls {
		inputs[i] = c.callInput(call)
		inputs[i].MaxBytes = schemas.MaxResultBytes / len(calls)
	}
	for i, future := range c.runTools(schemas.ActivityRead, inputs...) {
		var result schemas.ToolResult
		if err := future.Get(c.ctx, &result); err != nil {
			result = unfinished(calls[i], err)
		}
		c.answer(result)
	}
}

func (c *conversation) callInput(call schemas.Call) schemas.CallInput {
	return schemas.CallInput{Agent: c.Transcript.Settings.Agent, User: c.State.User(), Call: call, Trace: c.State.Turn.Trace}
}

// unfinished is the result of a call whose activity gave none.
func unfinished(call schemas.Call, err error) schemas.ToolResult {
	if temporal.IsCanceledError(err) {
		return call.Failed(schemas.Errorf(schemas.CodeCancelled, "The user cancelled the turn."))
	}
	result := call.Failed(schemas.Errorf(schemas.CodeToolFailed, "%s did not finish.", call.Tool))
	result.Fault = faultOf(err)
	return result
}

func (c *conversation) answer(result schemas.ToolResult) {
	c.emit(schemas.Event{Type: schemas.EventToolResult, Result: &result})
}

// endTurn answers any open call with the reason, and lists the writes that really happened.
func (c *conversation) endTurn(outcome schemas.TurnOutcome, reason *schemas.Error) {
	for _, call := range c.State.Turn.Calls {
		c.answer(call.Failed(reason))
	}
	c.emit(schemas.Event{Type: schemas.EventTurnEnded, End: c.State.Turn.End(outcome, reason)})
}
