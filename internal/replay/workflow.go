package replay

import (
	"fmt"
	"log/slog"
	"slices"
	"sort"
	"strings"

	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/workflows"
)

// Divergence is the first place at which this build's workflow does not do what history records.
type Divergence struct {
	// Seq and Type are those of the first step of the workflow task that differs or, if it has
	// none, of the step before.
	Seq  int64             `json:"seq"`
	Type schemas.EventType `json:"type"`
	// HistoryEvent is the id of the Temporal event that completed that task.
	HistoryEvent int64  `json:"history_event"`
	Reason       string `json:"reason"`
}

// Error names the step and gives the replayer's reason.
func (d *Divergence) Error() string {
	return fmt.Sprintf("step %d (%s) does not replay with this build's workflow, at Temporal's event %d: %s", d.Seq, d.Type, d.HistoryEvent, d.Reason)
}

// task is a completed workflow task: the history events from its completion to its last command.
type task struct{ start, end int }

// checkWorkflow replays the run's completed tasks. What follows them has not been acted on yet.
func checkWorkflow(recorded *historypb.History) error {
	events := recorded.GetEvents()
	tasks := completedTasks(events)
	replayTo := func(i int) error { return replay(&historypb.History{Events: events[:tasks[i].end]}) }
	if len(tasks) == 0 || replayTo(len(tasks)-1) == nil {
		return nil
	}
	// The replayer does not say where it stopped.
	first := sort.Search(len(tasks)-1, func(i int) bool { return replayTo(i) != nil })
	const reasonBytes = 400
	reason, _, _ := strings.Cut(fmt.Sprint(replayTo(first)), "\n")
	step := stepOf(events, tasks[first])
	return &Divergence{Seq: step.Seq, Type: step.Type, HistoryEvent: events[tasks[first].start].GetEventId(), Reason: schemas.Clip(reason, reasonBytes)}
}

func completedTasks(events []*historypb.HistoryEvent) (tasks []task) {
	open := false
	for i, event := range events {
		switch event.GetEventType() {
		case enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED:
			tasks, open = append(tasks, task{start: i}), true
		case enums.EVENT_TYPE_WORKFLOW_TASK_SCHEDULED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
			open = false
		}
		if open {
			tasks[len(tasks)-1].end = i + 1
		}
	}
	return tasks
}

func stepOf(events []*historypb.HistoryEvent, t task) schemas.Event {
	for _, event := range events[t.start:t.end] {
		if steps := markerEvents(event); len(steps) > 0 {
			return steps[0]
		}
	}
	for _, event := range slices.Backward(events[:t.start]) {
		if steps := markerEvents(event); len(steps) > 0 {
			return steps[len(steps)-1]
		}
	}
	return schemas.Event{Seq: 1, Type: schemas.EventRunStarted}
}

func replay(recorded *historypb.History) (err error) {
	defer func() {
		// The SDK panics at a history that no server would have written.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	// Deadlock detection is a timer, which a busy machine would trip.
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DisableDeadlockDetection: true})
	if err != nil {
		return err
	}
	replayer.RegisterWorkflowWithOptions(workflows.Workflow{}.Conversation, workflow.RegisterOptions{Name: schemas.WorkflowConversation})
	options := worker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: export.Start(recorded).GetWorkflowId()}}
	return replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), recorded, options)
}
