package observe

import (
	"context"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/schemas"
)

const (
	// trackedTurns bounds the memory of turns under way. A forgotten one is read from history.
	trackedTurns = 10_000
	// mostReads bounds the reads of history at once. Past it, a wait goes unmeasured.
	mostReads   = 64
	readTimeout = 30 * time.Second
)

// waits measures how long people wait for an agent. A wait that began on another worker, or before
// a restart, is traced back through history, since those are the slowest.
type waits struct {
	link    *link.Link
	seconds *prometheus.HistogramVec
	turns   *lru.Cache[string, progress]
	reads   errgroup.Group
}

// wait is what a person is waiting after, and since when. The zero wait means that nobody is.
type wait struct {
	after string
	since time.Time
}

// progress is a conversation's wait as of the event seq.
type progress struct {
	wait
	seq int64
}

func newWaits(l *link.Link, seconds *prometheus.HistogramVec) *waits {
	turns, _ := lru.New[string, progress](trackedTurns) // Only a size below 1 fails.
	w := &waits{link: l, seconds: seconds, turns: turns}
	w.reads.SetLimit(mostReads)
	return w
}

// waitFrom returns the wait that follows the event, if the event changes it.
func waitFrom(e schemas.Event) (_ wait, changes bool) {
	switch {
	case e.Type == schemas.EventMessage:
		return wait{"message", e.Message.SentAt}, true
	case e.Type == schemas.EventApproved && e.InputID != "":
		return wait{"approval", e.Time}, true
	}
	return wait{}, e.Type == schemas.EventProposalClosed || endsWait(e)
}

func endsWait(e schemas.Event) bool {
	return e.Type == schemas.EventTurnEnded || e.Type == schemas.EventEscalated ||
		e.Type == schemas.EventProposed && e.Proposal.Policy == "" ||
		e.Type == schemas.EventWriteHeld && e.Notice.Reason.Code == schemas.CodePaused
}

func (w *waits) note(conversation string, e schemas.Event) {
	last, known := w.turns.Peek(conversation)
	known = known && last.seq+1 == e.Seq
	if endsWait(e) {
		if known {
			w.observe(last.wait, e)
		} else {
			w.reads.TryGo(func() error { return w.traceBack(conversation, e) })
		}
	}
	if next, changes := waitFrom(e); changes {
		last.wait, known = next, true
	}
	if known && e.Type != schemas.EventTurnEnded {
		w.turns.Add(conversation, progress{last.wait, e.Seq})
	} else {
		w.turns.Remove(conversation)
	}
}

func (w *waits) traceBack(conversation string, end schemas.Event) error {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	for run, err := range w.link.History.Back(ctx, conversation, "") {
		if err != nil {
			return err
		}
		for _, e := range slices.Backward(run.Events) {
			if began, changes := waitFrom(e); changes && e.Seq < end.Seq {
				w.observe(began, end)
				return nil
			}
		}
	}
	return nil
}

func (w *waits) observe(began wait, end schemas.Event) {
	if began.after != "" {
		// A message is dated by its sender's clock.
		w.seconds.WithLabelValues(began.after).Observe(max(0, end.Time.Sub(began.since).Seconds()))
	}
}
