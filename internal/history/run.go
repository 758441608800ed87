// Package history turns Temporal's history into a conversation's events. It needs no worker.
package history

import (
	"fmt"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/schemas"
)

// Run is one workflow run, as far as it has been read.
type Run struct {
	// Previous and Next are the runs that it continues and is continued by, if any.
	ID, Previous, Next string
	// First is the conversation's first run. It differs only if the key was deleted and used again.
	First  string
	Start  schemas.Snapshot
	Events []schemas.Event
	// State is the fold of Events over Start.
	State schemas.State
	// Queued holds the inputs that have arrived and that no event has answered yet.
	Queued []schemas.Input
	// Aborted means that Temporal ended the run. Events then ends with what follows from that.
	Aborted bool
}

// MarkerEvents returns the events in a marker, or none if it is of another kind.
func MarkerEvents(dc converter.DataConverter, name string, details map[string]*commonpb.Payloads) (events []schemas.Event, err error) {
	if name != "SideEffect" {
		return nil, nil
	}
	err = dc.FromPayloads(details["data"], &events)
	return events, err
}

// Add reads the run's next history event.
func (r *Run) Add(dc converter.DataConverter, event *historypb.HistoryEvent) error {
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		return r.open(dc, event.GetWorkflowExecutionStartedEventAttributes())
	case enums.EVENT_TYPE_MARKER_RECORDED:
		marker := event.GetMarkerRecordedEventAttributes()
		events, err := MarkerEvents(dc, marker.GetMarkerName(), marker.GetDetails())
		for _, e := range events {
			r.apply(e)
		}
		return err
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
		// The workflow drops a signal that assent did not send, and so does this.
		var input schemas.Input
		signal := event.GetWorkflowExecutionSignaledEventAttributes()
		if signal.GetSignalName() == schemas.SignalInput && dc.FromPayloads(signal.GetInput(), &input) == nil {
			input.Token = ""
			r.Queued = append(r.Queued, input)
		}
	case enums.EVENT_TYPE_WORKFLOW_TASK_FAILED:
		if failed := event.GetWorkflowTaskFailedEventAttributes(); failed.GetCause() == enums.WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW {
			r.ID = failed.GetNewRunId()
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW:
		r.Next = event.GetWorkflowExecutionContinuedAsNewEventAttributes().GetNewExecutionRunId()
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED, enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED,
		enums.EVENT_TYPE_WORKFLOW_EXECUTION_TIMED_OUT, enums.EVENT_TYPE_WORKFLOW_EXECUTION_CANCELED:
		r.abort(event.GetEventTime().AsTime())
	}
	return nil
}

func (r *Run) open(dc converter.DataConverter, started *historypb.WorkflowExecutionStartedEventAttributes) error {
	if err := dc.FromPayloads(started.GetInput(), &r.Start); err != nil {
		return err
	}
	if r.Start.Format != schemas.Format {
		return fmt.Errorf("the conversation has format %d and this version of assent reads format %d: upgrade assent", r.Start.Format, schemas.Format)
	}
	r.ID, r.Previous = started.GetOriginalExecutionRunId(), started.GetContinuedExecutionRunId()
	r.First = started.GetFirstExecutionRunId()
	r.State, r.Queued = r.Start.State, slices.Clone(r.Start.Inbox)
	return nil
}

func (r *Run) apply(e schemas.Event) {
	r.Events = append(r.Events, e)
	r.State.Apply(e)
	if i := slices.IndexFunc(r.Queued, func(input schemas.Input) bool { return e.Answers(input.By, input.ID) }); i >= 0 {
		r.Queued = slices.Delete(r.Queued, i, i+1)
	}
}

// abort adds the events that the workflow had no chance to record. Above all, a write that was
// under way may have landed.
func (r *Run) abort(at time.Time) {
	r.Aborted = true
	add := func(e schemas.Event) {
		e.Seq, e.Time = r.State.Seq+1, at
		r.apply(e)
	}
	reason, outcome := schemas.Errorf(schemas.CodeClosed, "The conversation's workflow was terminated."), schemas.TurnFailed
	if write := r.State.Write; write.Active() {
		reason, outcome = schemas.Errorf(schemas.CodeOutcomeUnknown, "The workflow was terminated during this write, so it is not known whether it happened."), schemas.TurnUnknown
		add(schemas.Event{Type: schemas.EventWriteUnknown, Notice: write.Proposal.Notice(reason)})
	}
	if pending := r.State.Pending; pending != nil {
		add(schemas.Event{Type: schemas.EventProposalClosed, Notice: pending.Notice(reason)})
	}
	if turn := r.State.Turn; turn.Active() {
		add(schemas.Event{Type: schemas.EventTurnEnded, End: turn.End(outcome, reason)})
	}
	add(schemas.Event{Type: schemas.EventClosed})
}

// At returns the snapshot as it stood after the event with that number.
func (r *Run) At(seq int64) schemas.Snapshot {
	snapshot := r.Start
	snapshot.Transcript.Entries = slices.Clip(snapshot.Transcript.Entries)
	for _, e := range r.Events {
		if e.Seq <= seq {
			snapshot.Apply(e)
		}
	}
	return snapshot
}
