package starter

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"go.temporal.io/api/serviceerror"

	"github.com/assent/assent/schemas"
)

// How long the bus may be silent before history is polled.
const (
	// untilFirstNotice applies until a worker on the bus shows that it has the turn.
	untilFirstNotice = 250 * time.Millisecond
	betweenNotices   = 3 * time.Second
	// whileIdle catches events whose worker died between storing and announcing them.
	whileIdle = 5 * time.Minute

	// keepLogFor is how long an idle feed keeps its events for watchers that are catching up.
	keepLogFor = time.Second
	// retryPause doubles with each failure, up to longestRetryPause, which spares a Temporal that
	// has every watcher turning to it at once.
	retryPause        = 250 * time.Millisecond
	longestRetryPause = 4 * time.Second
)

// watch registers a watcher. The first starts the feed's one poller, and the last stops it.
func (f *feed) watch(expectant bool) (leave func()) {
	expects := 0
	if expectant {
		expects = 1
	}
	f.update(func() {
		f.expectant += expects
		if f.watchers++; f.watchers == 1 {
			var ctx context.Context
			ctx, f.stopPolling = context.WithCancel(context.Background())
			f.failure = nil
			go f.poll(ctx)
		}
	})
	return func() {
		f.update(func() {
			f.expectant -= expects
			if f.watchers--; f.watchers == 0 {
				f.stopPolling()
				f.view.trimLog(0)
			}
		})
	}
}

// activity is what the poller decides by.
type activity struct {
	// busy means that events are due, and deaf that the bus will not bring them.
	busy, deaf, behind, logged bool
	heardAt                    time.Time
	changed                    <-chan struct{}
}

func (f *feed) activity() activity {
	f.mu.Lock()
	defer f.mu.Unlock()
	deaf := !f.link.Informed()
	return activity{
		busy: f.expectant > 0 || f.view.state.Status() == schemas.StatusWorking || deaf,
		deaf: deaf, behind: f.lagging(), logged: len(f.view.log) > 0, heardAt: f.heardAt, changed: f.changed,
	}
}

// poll reads history whenever the bus has been silent for too long, until ctx ends.
func (f *feed) poll(ctx context.Context) {
	for pause := retryPause; f.awaitSilence(ctx); {
		var err error
		if now := f.activity(); now.busy && !now.behind {
			err = f.follow(ctx)
		} else {
			_, err = f.refresh(ctx)
		}
		if ctx.Err() == nil && err != nil && !passing(err) {
			f.update(func() { f.failure = err })
			return
		}
		if err == nil || errors.Is(err, schemas.CodeNotFound) {
			pause = retryPause
		} else {
			pause = min(2*pause, longestRetryPause)
		}
		if err != nil || f.activity().behind {
			sleep(ctx, pause/2+rand.N(pause/2), nil)
		}
	}
}

// awaitSilence reports whether it is time to read history; false means that ctx has ended.
func (f *feed) awaitSilence(ctx context.Context) bool {
	since, wasBusy := time.Now(), false
	for ctx.Err() == nil {
		now := f.activity()
		if now.busy != wasBusy {
			since, wasBusy = time.Now(), now.busy
		}
		var due time.Time
		switch {
		case now.behind || now.deaf:
		case !now.busy && now.logged && time.Since(since) < keepLogFor:
			sleep(ctx, keepLogFor, now.changed)
			continue
		case !now.busy && now.logged:
			f.update(func() { f.view.trimLog(0) })
			continue
		case !now.busy:
			due = since.Add(whileIdle)
		case now.heardAt.After(since.Add(-untilFirstNotice)):
			due = now.heardAt.Add(betweenNotices)
		default:
			due = since.Add(untilFirstNotice)
		}
		if !time.Now().Before(due) {
			return true
		}
		sleep(ctx, time.Until(due), now.changed)
	}
	return false
}

// follow long-polls history until no more events are due.
func (f *feed) follow(parent context.Context) error {
	ctx, stop := context.WithCancel(parent)
	defer stop()
	go func() {
		defer stop()
		for now := f.activity(); now.busy && ctx.Err() == nil; now = f.activity() {
			sleep(ctx, whileIdle, now.changed)
		}
	}()
	err := f.link.History.Follow(ctx, f.id, f.adopt)
	if ctx.Err() != nil {
		return nil
	}
	if err == nil {
		<-parent.Done() // The conversation has closed.
	}
	return err
}

// passing reports whether a failed read is worth repeating: the server is restarting or busy,
// or the conversation has yet to begin.
func passing(err error) bool {
	unavailable, slow, busy := new(serviceerror.Unavailable), new(serviceerror.DeadlineExceeded), new(serviceerror.ResourceExhausted)
	return errors.Is(err, schemas.CodeNotFound) || errors.Is(err, context.DeadlineExceeded) ||
		errors.As(err, &unavailable) || errors.As(err, &slow) || errors.As(err, &busy)
}

func sleep(ctx context.Context, duration time.Duration, wake <-chan struct{}) {
	timer := time.NewTimer(duration)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	case <-wake:
	}
}
