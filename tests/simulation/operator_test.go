package simulation

import (
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// operate does one of the things that the seed allows operators and machines.
func (w *world) operate() {
	choices := []func(){w.repeat}
	if w.setup.Crashes {
		choices = append(choices, w.crash, w.crash)
	}
	if w.setup.Resets {
		choices = append(choices, w.reset, w.reset)
	}
	if w.setup.Pauses {
		choices = append(choices, w.togglePause, w.togglePause)
	}
	pick(w.dice, choices...)()
}

// ambush strikes just as a write may be under way.
func (w *world) ambush() {
	if w.dice.chance(0.5) {
		return
	}
	select {
	case <-w.bank.asked:
	case <-time.After(w.dice.upTo(pick(w.dice, 10*time.Millisecond, 4*time.Second, 4*time.Second))):
	}
	time.Sleep(w.dice.upTo(20 * time.Millisecond))
	w.operate()
}

func (w *world) crash() {
	if w.kill == nil {
		return
	}
	w.note("the worker dies")
	if w.kill(); w.dice.chance(0.5) {
		w.sleep(w.dice.upTo(pick(w.dice, time.Minute, time.Minute, 30*time.Minute)))
	}
}

// reset rewinds the current run to one of its last workflow tasks.
func (w *world) reset() {
	if w.dice.chance(0.5) {
		// Any signal makes a task, and so a point to go back to in the middle of an activity.
		w.repeat()
		time.Sleep(w.dice.upTo(10 * latency))
	}
	temporal := w.client.Link().Client
	w.look()
	var points []int64
	for events := temporal.GetWorkflowHistory(w.ctx, w.chat.WorkflowID(), w.seen.Run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); w.seen.Run != "" && events.HasNext(); {
		event, err := events.Next()
		w.must(err)
		if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			points = append(points, event.GetEventId())
		}
	}
	if len(points) == 0 {
		return
	}
	back := w.dice.IntN(min(len(points), pick(w.dice, 1, 3, 10)))
	w.ledger.reset()
	_, err := temporal.ResetWorkflowExecution(w.ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: w.client.Link().Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: w.chat.WorkflowID(), RunId: w.seen.Run},
		WorkflowTaskFinishEventId: points[len(points)-1-back],
	})
	w.note("the operator discards %d tasks: %v", back+1, err) // The run may have ended meanwhile.
}

func (w *world) togglePause() {
	if w.paused {
		w.resume()
		return
	}
	w.paused, w.pausedTool = true, pick(w.dice, "", "refund")
	w.must(w.client.PauseWrites(w.ctx, w.pausedTool, operator, "A drill."))
	w.note("writes are paused")
	w.ledger.enter(func() { w.ledger.pausedAt = time.Now() })
}

func (w *world) resume() {
	if !w.paused {
		return
	}
	w.paused = false
	w.note("writes are resumed")
	w.ledger.enter(func() { w.ledger.pausedAt = time.Time{} })
	w.must(w.client.ResumeWrites(w.ctx, w.pausedTool))
}

// resolve tells the truth about an unknown write, so it first waits until nothing more can land.
func (w *world) resolve() {
	unknown := w.seen.Unknown[0]
	time.Sleep(toolTimeout)
	for _, underWay := w.bank.state(); underWay > 0; _, underWay = w.bank.state() {
		w.sleep(time.Minute)
	}
	r := starter.Request{Kind: schemas.InputResolve, ProposalID: unknown.ID, Text: "The bank's statement says so."}
	w.ledger.enter(func() { r.Happened = len(w.ledger.account(unknown.OperationID()).payments) > 0 })
	w.submit(operator, r)
}
