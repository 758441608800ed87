package starter

import (
	"context"
	"fmt"
	"slices"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/schemas"
)

// Window is a [Page] that starts with a turn's message, or with the oldest event that is kept.
type Window struct {
	Page
	// Before is the snapshot just before the first event.
	Before schemas.Snapshot
}

// Window is [Chat.Page] for whole turns: it reads least events, and then on back to the start of
// a turn. Its cost does not grow with the conversation.
func (c *Chat) Window(ctx context.Context, cursor string, least int) (Window, error) {
	from, before, err := parseCursor(cursor)
	if err != nil || least < 1 {
		return Window{}, errBadPage
	}
	var window Window
	for run, err := range c.client.link.History.Back(ctx, c.id, from) {
		if err != nil {
			return Window{}, err
		}
		events := run.Events[:len(run.Events)-len(history.After(run.Events, before-1))]
		for i, e := range slices.Backward(events) {
			enough := len(events)-i+len(window.Events) >= least
			if enough && e.Type == schemas.EventMessage && (run.Previous != "" || slices.ContainsFunc(events[:i], isMessage)) {
				page := Page{Events: slices.Concat(events[i:], window.Events), Earlier: fmt.Sprintf("%s.%d", run.ID, e.Seq)}
				return Window{Page: page, Before: run.At(e.Seq - 1)}, nil
			}
		}
		window.Events, window.Before = slices.Concat(events, window.Events), run.Start
	}
	return window, nil
}

func isMessage(e schemas.Event) bool { return e.Type == schemas.EventMessage }
