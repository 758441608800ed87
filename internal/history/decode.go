package history

import (
	"fmt"
	"iter"
	"math"
	"slices"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/schemas"
)

// Decode reads a whole run that is already decrypted. It may come from a file, so nothing in it
// is taken to be well formed. With an error, the run holds what was read until then.
func Decode(recorded *historypb.History) (run *Run, err error) {
	run = &Run{}
	events := recorded.GetEvents()
	if len(events) == 0 || events[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowType().GetName() != schemas.WorkflowConversation {
		return run, fmt.Errorf("the history does not begin with the start of an %s workflow", schemas.WorkflowConversation)
	}
	defer func() {
		// The fold trusts its events, which the workflow makes.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the events up to step %d are not ones that a conversation can have (%v)", run.State.Seq, cause)
		}
	}()
	for _, event := range events {
		if err := run.Add(converter.GetDefaultDataConverter(), event); err != nil {
			return run, fmt.Errorf("read history event %d: %w", event.GetEventId(), err)
		}
	}
	run.At(math.MaxInt64)
	return run, nil
}

// Steps yields each event with the snapshot just before it.
func (r *Run) Steps() iter.Seq2[schemas.Snapshot, schemas.Event] {
	return func(yield func(schemas.Snapshot, schemas.Event) bool) {
		snapshot := r.Start
		snapshot.Transcript.Entries = slices.Clip(snapshot.Transcript.Entries)
		for _, e := range r.Events {
			if !yield(snapshot, e) {
				return
			}
			snapshot.Apply(e)
		}
	}
}
