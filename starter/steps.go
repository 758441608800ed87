package starter

import (
	"context"
	"slices"

	"github.com/assent/assent/schemas"
)

// Step reads the event with that number, and the snapshot just before it, which is what package
// review needs to explain the events from there on or to rebuild a model's request. It reads
// back from the latest run. The error is [schemas.CodeNotFound] if there is no such event.
func (c *Chat) Step(ctx context.Context, seq int64) (before schemas.Snapshot, event schemas.Event, err error) {
	for run, err := range c.client.link.History.Back(ctx, c.id, "") {
		if err != nil {
			return before, event, err
		}
		if i := slices.IndexFunc(run.Events, func(e schemas.Event) bool { return e.Seq == seq }); i >= 0 {
			return run.At(seq - 1), run.Events[i], nil
		}
		if run.Start.State.Seq < seq {
			break
		}
	}
	return before, event, schemas.Errorf(schemas.CodeNotFound, "The conversation has no step %d.", seq)
}
