package workflows

import (
	"cmp"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// journal holds the events since the last marker, and the state as that marker left it.
type journal struct {
	uncommitted []schemas.Event
	state       schemas.State
	transcript  schemas.Transcript
}

func (c *conversation) now() time.Time { return workflow.Now(c.ctx).UTC().Truncate(time.Millisecond) }

func (c *conversation) openRun() {
	c.state, c.transcript = c.State, c.Transcript
	info := workflow.GetInfo(c.ctx)
	c.emit(c.runEvent(schemas.EventRunStarted, cmp.Or(info.OriginalRunID, info.WorkflowExecution.RunID)))
}

func (c *conversation) runEvent(kind schemas.EventType, id string) schemas.Event {
	return schemas.Event{Type: kind, Run: &schemas.Run{ID: id, Format: schemas.Format, Conversation: c.State.Conversation}}
}

// emit numbers an event and applies it provisionally, until the next commit.
func (c *conversation) emit(e schemas.Event) {
	e.Seq, e.Time = c.State.Seq+1, c.now()
	c.Apply(e)
	c.uncommitted = append(c.uncommitted, e)
}

// commit records the emitted events in one marker, and folds what the marker returns. On replay
// that is what was first recorded, so the workflow and every reader of history agree.
func (c *conversation) commit() {
	if len(c.uncommitted) == 0 {
		return
	}
	var recorded []schemas.Event
	if err := workflow.SideEffect(c.ctx, c.eventsToRecord).Get(&recorded); err != nil {
		panic(err)
	}
	c.State, c.Transcript = c.state, c.transcript
	for _, e := range recorded {
		c.Apply(e)
		if e.Type == schemas.EventRunReset {
			c.markInboxReplayed()
		}
	}
	c.journal = journal{state: c.State, transcript: c.Transcript}
	c.index(recorded)
	c.notify(recorded)
}

// eventsToRecord adds a reset to the events if the run's id is no longer the recorded one. Only
// a side effect may look at that id, because a reset run replays the old run's history under it.
func (c *conversation) eventsToRecord(ctx workflow.Context) any {
	run := workflow.GetInfo(ctx).WorkflowExecution.RunID
	if run == c.State.Run {
		return c.uncommitted
	}
	for _, e := range c.uncommitted {
		if e.Notice != nil {
			castDoubt(e.Notice.Reason) // The call's result and the turn's end share this reason.
		}
	}
	reset := c.runEvent(schemas.EventRunReset, run)
	// The leap passes every number that the discarded run can have given to a reader.
	reset.Seq, reset.Time = max(c.State.Seq+1, c.now().UnixMilli()), c.now()
	return append(slices.Clip(c.uncommitted), reset)
}
