package history

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/schemas"
)

// Reader reads conversations from a Temporal server.
type Reader struct {
	Client    client.Client
	Converter converter.DataConverter
}

// Run reads one run, or with an empty id the current one. The error wraps schemas.CodeNotFound
// if there is none.
func (r Reader) Run(ctx context.Context, conversation, id string) (*Run, error) {
	return r.read(ctx, conversation, id, nil)
}

// read waits for the end of the run if onEvents is set, calling it whenever the run has grown.
func (r Reader) read(ctx context.Context, conversation, id string, onEvents func(*Run)) (*Run, error) {
	run := &Run{}
	for events := r.Client.GetWorkflowHistory(ctx, conversation, id, onEvents != nil, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if notFound := new(serviceerror.NotFound); errors.As(err, &notFound) {
			return nil, schemas.ErrNotFound
		}
		if err != nil {
			return nil, fmt.Errorf("read history: %w", err)
		}
		known := len(run.Events)
		if err := run.Add(r.Converter, event); err != nil {
			return nil, fmt.Errorf("read history event %d: %w", event.GetEventId(), err)
		}
		if onEvents != nil && len(run.Events) > known && !run.Aborted {
			onEvents(run)
		}
	}
	return run, nil
}

// Follow long-polls the conversation across its runs, until it closes or ctx ends. It calls
// onEvents whenever the current run has grown.
func (r Reader) Follow(ctx context.Context, conversation string, onEvents func(*Run)) error {
	for id := ""; ; {
		run, err := r.read(ctx, conversation, id, onEvents)
		if err != nil {
			return err
		}
		if id = run.Next; id != "" {
			continue
		}
		// A reset ends one run and starts another, with no link from the first.
		current, err := r.Run(ctx, conversation, "")
		if err != nil {
			return err
		}
		if onEvents(current); current.State.Closed {
			return nil
		}
	}
}

// Back yields a run, or with an empty id the current one, and then each one before it, as far as
// Temporal retains them.
func (r Reader) Back(ctx context.Context, conversation, from string) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		for id := from; ; {
			run, err := r.Run(ctx, conversation, id)
			if id != from && errors.Is(err, schemas.CodeNotFound) {
				return
			}
			if !yield(run, err) || err != nil || run.Previous == "" {
				return
			}
			id = run.Previous
		}
	}
}

// Since returns the events numbered above after, in order.
func (r Reader) Since(ctx context.Context, conversation string, after int64) ([]schemas.Event, error) {
	var runs [][]schemas.Event
	for run, err := range r.Back(ctx, conversation, "") {
		if err != nil {
			return nil, err
		}
		runs = append(runs, After(run.Events, after))
		if run.Start.State.Seq <= after {
			break
		}
	}
	slices.Reverse(runs)
	return slices.Concat(runs...), nil
}

// After returns the tail of events that is numbered above seq.
func After(events []schemas.Event, seq int64) []schemas.Event {
	first := slices.IndexFunc(events, func(e schemas.Event) bool { return e.Seq > seq })
	if first < 0 {
		return nil
	}
	return events[first:]
}
