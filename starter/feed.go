package starter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/assent/assent/internal/bus"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/schemas"
)

// feedEvents is how many events a feed keeps. A watcher further behind reads history.
const feedEvents = 64

// view is a conversation as this process last saw it. A copy is never changed.
type view struct {
	// run and first are the current and the first run, or empty if the conversation has not begun.
	run, first string
	// queued is known only straight after a read of history.
	queued []schemas.Input
	state  schemas.State
	// log holds the latest events: all that are numbered above base.
	log  []schemas.Event
	base int64
	// draft is the answer being written, and running the calls under way.
	draft   schemas.Live
	running []schemas.Live
	// settled is the last event that ended a draft. Another process's text can arrive after it.
	settled int64
	// written backs the draft's text. Only the feed touches it.
	written *strings.Builder
}

func (v view) awaits(proposalID string) bool {
	return v.state.Pending != nil && v.state.Pending.ID == proposalID
}

func (v *view) trimLog(keep int) {
	if extra := len(v.log) - keep; extra > 0 {
		v.base, v.log = v.log[extra-1].Seq, slices.Clone(v.log[extra:])
	}
}

// feed keeps one view current for all of a process's watchers: from the bus where it can, and
// from history where it must.
type feed struct {
	id   string
	link *link.Link

	mu   sync.Mutex
	view view
	// changed is closed, and replaced, at every change of the fields under mu.
	changed chan struct{}
	// loaded is true once history has been read, and behind once the bus has skipped events.
	loaded, behind bool
	heardAt        time.Time
	// doubts counts the times that the bus may have lost notices, and cleared those that a read
	// of history has made up for.
	doubts, cleared int
	// watchers counts everyone who is waiting, and expectant those whose request is on its way.
	watchers, expectant int
	stopPolling         context.CancelFunc
	failure             error

	// users and unsubscribe belong to feeds.
	users       int
	unsubscribe func()
}

// update runs change under the lock, and wakes everyone who waits on the feed.
func (f *feed) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
	close(f.changed)
	f.changed = make(chan struct{})
}

func (f *feed) current() (view, <-chan struct{}, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.view, f.changed, f.failure
}

func (f *feed) hear(notice bus.Notice) {
	f.update(func() {
		if notice.Missed {
			f.doubts++
			return
		}
		f.heardAt = time.Now()
		if notice.Live != nil {
			f.view.addLive(*notice.Live)
		}
		events := history.After(notice.Events, f.view.state.Seq)
		if len(events) == 0 {
			return
		}
		// After a reset the numbers may follow on from events that no longer exist.
		if events[0].Seq != f.view.state.Seq+1 || events[len(events)-1].Type == schemas.EventRunReset {
			f.behind = true
			return
		}
		for _, e := range events {
			f.view.add(e)
		}
		f.view.trimLog(feedEvents)
	})
}

func (v *view) add(e schemas.Event) {
	v.state.Apply(e)
	v.log = append(v.log, e)
	if e.Type == schemas.EventRunStarted {
		v.run, v.first = e.Run.ID, cmp.Or(v.first, e.Run.ID)
	}
	v.settle(e)
}

// settle drops the live progress that the event puts an end to.
func (v *view) settle(e schemas.Event) {
	switch e.Type {
	case schemas.EventTurnEnded, schemas.EventProposed:
		v.running = nil
	case schemas.EventAnswer:
	default:
		return
	}
	if v.settled = e.Seq; v.draft.Seq < e.Seq {
		v.draft = schemas.Live{}
	}
}

func (v *view) addLive(live schemas.Live) {
	switch {
	case live.Tool != "":
		if v.state.Status() == schemas.StatusWorking && !slices.Contains(v.running, live) {
			v.running = append(v.running, live)
		}
	case live.Seq < v.settled, live.Seq == v.draft.Seq && live.Attempt < v.draft.Attempt:
	case live.Offset == 0:
		v.draft, v.written = live, &strings.Builder{}
		v.written.WriteString(live.Text)
	case live.Seq == v.draft.Seq && live.Attempt == v.draft.Attempt && live.Offset == len(v.draft.Text):
		v.written.WriteString(live.Text)
		v.draft.Text = v.written.String()
	}
}

// adopt takes a run read from history, unless the bus has already brought more.
func (f *feed) adopt(run *history.Run) {
	f.update(func() {
		f.loaded = true
		switch {
		case run.State.Seq > f.view.state.Seq || f.view.state.Seq == 0 || run.First != "" && run.First != f.view.first:
			f.view, f.behind = f.view.replacedBy(run), false
		case run.State.Seq == f.view.state.Seq:
			f.view.run = run.ID
		}
	})
}

// replacedBy returns the view of a run, with the live progress that still holds in it.
func (v view) replacedBy(run *history.Run) view {
	if v.first != "" && v.first != run.First {
		v = view{}
	}
	for _, e := range history.After(run.Events, v.state.Seq) {
		v.settle(e)
	}
	v.run, v.first, v.state, v.log, v.base = run.ID, run.First, run.State, slices.Clip(run.Events), run.Start.State.Seq
	if v.state.Status() != schemas.StatusWorking && v.draft.Seq <= v.state.Seq {
		v.draft, v.running = schemas.Live{}, nil // The end may have been in an earlier run.
	}
	v.trimLog(feedEvents)
	return v
}

// refresh reads the current run. A conversation that has not begun gives the zero view.
func (f *feed) refresh(ctx context.Context) (view, error) {
	f.mu.Lock()
	before, doubts := f.view, f.doubts
	f.mu.Unlock()
	run, err := f.link.History.Run(ctx, f.id, "")
	if errors.Is(err, schemas.CodeNotFound) {
		f.forget(before.first)
		run, err = &history.Run{}, nil
	}
	if err != nil {
		return view{}, err
	}
	f.adopt(run)
	f.mu.Lock()
	f.cleared = max(f.cleared, doubts)
	f.mu.Unlock()
	// A reset can leave the current run shorter than what this process has seen.
	return view{run: run.ID, first: run.First, queued: run.Queued, state: run.State}, nil
}

// forget empties the view if it is still that of a conversation that has been deleted.
func (f *feed) forget(first string) {
	f.update(func() {
		if first != "" && first == f.view.first {
			f.view, f.behind = view{}, false
		}
	})
}

// lagging reports whether history may hold events that the bus will not bring. It needs the lock.
func (f *feed) lagging() bool { return f.behind || f.cleared < f.doubts }

// recent returns a view that is probably current, reading history only if the bus cannot vouch for it.
func (f *feed) recent(ctx context.Context) (view, error) {
	f.mu.Lock()
	seen, trusted := f.view, f.loaded && !f.lagging() && f.link.Informed()
	f.mu.Unlock()
	if trusted {
		return seen, nil
	}
	return f.refresh(ctx)
}
