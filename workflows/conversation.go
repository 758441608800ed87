// Package workflows holds the conversation workflow. It is deterministic, and knows no agent,
// provider or domain.
//
// Start with conversation.go for the main loop, turn.go for what a turn does, and write.go for
// why a write cannot happen twice.
package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// A run continues as new at the first pause after runEvents or runBytes, and in the middle of
// a turn after twice as many events. Changing either needs workflow.GetVersion.
const (
	runEvents = 500
	runBytes  = 4 << 20
)

// Workflow runs conversations.
type Workflow struct {
	// Share, if set, receives the snapshot before each model call, so that an activity on this
	// worker need not read it back from history. It must not block.
	Share func(schemas.Snapshot)
}

// conversation is one run. Its Snapshot is what the next run will start from.
type conversation struct {
	schemas.Snapshot
	journal
	ctx     workflow.Context
	signals workflow.ReceiveChannel
	share   func(schemas.Snapshot)
	// token confirms the write under way. It is never part of an event or a snapshot.
	token string
	// tags are the hashes of those attached in this run.
	tags []string
	// waiting is true while signals are taken in beside a running activity or timer.
	waiting bool
}

// Conversation is the workflow function.
//
// Each round takes in the signals, makes every move that needs no waiting, records the resulting
// events in one marker, and then waits on the one thing that the recorded state calls for.
func (w Workflow) Conversation(ctx workflow.Context, start schemas.Snapshot) error {
	if start.Format != schemas.Format {
		// A panic fails only the task, which leaves the conversation to a worker that can read it.
		panic(fmt.Sprintf("the conversation has format %d and this worker reads format %d: upgrade the worker", start.Format, schemas.Format))
	}
	// Temporal's own cancellation is ignored, since it could abandon a write halfway.
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	c := &conversation{Snapshot: start, ctx: ctx, signals: workflow.GetSignalChannel(ctx, schemas.SignalInput), share: w.Share}
	c.openRun()
	c.advance() // The first message comes in the snapshot, ahead of any signal.
	for {
		c.receive()
		c.advance()
		c.commit()
		switch {
		case c.signals.Len() > 0:
			continue
		case c.State.Closed:
			return nil
		case c.shouldContinueAsNew():
			return workflow.NewContinueAsNewError(ctx, schemas.WorkflowConversation, c.Snapshot)
		}
		c.act()
	}
}

// advance makes every move that needs no waiting.
func (c *conversation) advance() {
	for moved := true; moved; {
		switch state := &c.State; {
		case state.Write.Active():
			moved = c.advanceWrite()
		case state.Pending != nil:
			moved = c.advanceProposal()
		case state.Turn.Active():
			moved = c.advanceTurn()
		default:
			moved = c.takeFromInbox()
		}
	}
}

// act waits on one activity, timer or signal.
func (c *conversation) act() {
	switch state := &c.State; {
	case !state.Write.Deadline.IsZero():
		c.execute()
	case state.Write.Held:
		c.hold()
	case state.Write.Active():
		c.lookUp()
	case state.Pending != nil:
		c.awaitDecision()
	case !state.Turn.Active():
		c.awaitSignalOr(nil)
	case len(state.Turn.Calls) == 0:
		c.askModel()
	case c.isWrite(state.Turn.Calls[0]):
		c.propose(state.Turn.Calls[0])
	default:
		c.read(state.Turn.Calls)
	}
}

func (c *conversation) shouldContinueAsNew() bool {
	// A confirmation holds for one run, so the run lasts until the write needs no more attempts.
	if write := c.State.Write; write.Active() && !write.Accepted {
		return false
	}
	info := workflow.GetInfo(c.ctx)
	events := runEvents
	if c.State.Status() == schemas.StatusWorking {
		events *= 2
	}
	return info.GetCurrentHistoryLength() >= events || info.GetCurrentHistorySize() >= runBytes || info.GetContinueAsNewSuggested() || len(c.tags) >= runTags
}
