package starter

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/schemas"
)

// Update is either a recorded event or live progress. It is shared, and must not be changed.
type Update struct {
	Event *schemas.Event
	// Live comes from a worker on the same [Client], or over NATS. The answer's event always holds
	// its whole text.
	Live *schemas.Live
}

// Watch yields every event numbered above after, in order and once, and live progress between
// them. It ends when the conversation closes, or with an error. A slow reader holds up nobody.
func (c *Chat) Watch(ctx context.Context, after int64) iter.Seq2[Update, error] {
	return c.watch(ctx, after, false)
}

func (c *Chat) watch(ctx context.Context, after int64, expectant bool) iter.Seq2[Update, error] {
	return func(yield func(Update, error) bool) {
		f := c.client.feeds.acquire(c.id)
		defer c.client.feeds.release(f)
		defer f.watch(expectant)()
		w := watcher{feed: f, after: after}
		var err error
		if !expectant {
			err = w.checkPlace(ctx)
		}
		for err == nil {
			var updates []Update
			if updates, err = w.next(ctx); err == nil && len(updates) == 0 {
				return
			}
			for _, update := range updates {
				if !yield(update, nil) {
					return
				}
			}
		}
		yield(Update{}, err)
	}
}

// watcher is one reader's place in a feed.
type watcher struct {
	feed  *feed
	after int64
	// first is the first run of the conversation being watched, once it has begun.
	first string
	// draft is the part of the answer that was yielded, and started the calls that were.
	draft   schemas.Live
	started []schemas.Live
}

// checkPlace brings the feed up to date, and refuses a place past the end, where the watcher
// would silently miss events.
func (w *watcher) checkPlace(ctx context.Context) error {
	now, err := w.feed.refresh(ctx)
	if seen, _, _ := w.feed.current(); err == nil && w.after > max(now.state.Seq, seen.state.Seq) {
		return schemas.NoSuchEvent(w.after)
	}
	return err
}

// next waits for updates. It returns none once the conversation has closed.
func (w *watcher) next(ctx context.Context) ([]Update, error) {
	for {
		seen, changed, err := w.feed.current()
		if err != nil {
			return nil, err
		}
		if w.first = cmp.Or(w.first, seen.first); w.first != seen.first {
			return nil, schemas.ErrNotFound // It was deleted.
		}
		events := history.After(seen.log, w.after)
		if w.after < seen.base {
			if events, err = w.feed.link.History.Since(ctx, w.feed.id, w.after); err != nil {
				return nil, err
			}
			w.after = seen.base
		}
		var updates []Update
		for i := range events {
			updates, w.after = append(updates, Update{Event: &events[i]}), events[i].Seq
		}
		if w.after == seen.state.Seq {
			updates = append(updates, w.progress(seen)...)
		}
		if len(updates) > 0 || seen.state.Closed {
			return updates, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-changed:
		}
	}
}

// progress returns the live text and calls that this watcher has not had yet.
func (w *watcher) progress(seen view) (updates []Update) {
	if w.draft.Seq != seen.draft.Seq || w.draft.Attempt != seen.draft.Attempt {
		w.draft = schemas.Live{}
	}
	if had := len(w.draft.Text); len(seen.draft.Text) > had {
		piece := seen.draft
		piece.Offset, piece.Text = had, piece.Text[had:]
		updates, w.draft = append(updates, Update{Live: &piece}), seen.draft
	}
	for _, call := range seen.running {
		if !slices.Contains(w.started, call) {
			updates = append(updates, Update{Live: &call})
		}
	}
	w.started = seen.running
	return updates
}
