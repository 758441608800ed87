package web

import (
	"time"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// chart is a turn laid out on the timeline.
type chart struct {
	review.Turn
	Groups []group
	// Worked and Waited divide the turn's time between work, and waits for people or pauses.
	Worked, Waited time.Duration
	// NotDone gathers what was deliberately not done.
	NotDone []string
}

// group is a step. Parallel means that its rows ran at the same time.
type group struct {
	Kind     review.StepKind
	Parallel bool
	Rows     []row
}

// row is an entry, with its bar.
type row struct {
	review.Entry
	Clock    string
	X, Width string
	// Sent is the address of the model's request, if it was a model call.
	Sent string
}

func chartOf(turn review.Turn, c schemas.Identity) chart {
	whole := scaleOf(turn.Span(), turn.Entries())
	laid := chart{Turn: turn, Worked: whole.worked, Waited: turn.Span().Duration() - whole.worked}
	for _, step := range turn.Steps {
		g, on := group{Kind: step.Kind, Parallel: ranTogether(step)}, whole
		if g.Parallel {
			on = scaleOf(step.Span(), nil)
		}
		for _, entry := range step.Entries {
			left, right := on.share(entry.Span.Start), on.share(entry.Span.End)
			r := row{Entry: entry, Clock: turn.Clock(entry.Event.Time), X: percent(left), Width: percent(max(right-left, thinnestBar))}
			if entry.Model != "" {
				r.Sent = sentAddress(c, entry.Event.Seq)
			}
			g.Rows, laid.NotDone = append(g.Rows, r), append(laid.NotDone, entry.NotDone...)
		}
		laid.Groups = append(laid.Groups, g)
	}
	return laid
}

// ranTogether is false for calls that were all, or all but one, refused without running.
func ranTogether(step review.Step) bool {
	ran := 0
	for _, entry := range step.Entries {
		if result := entry.Event.Result; result != nil && !result.StartedAt.IsZero() {
			ran++
		}
	}
	return step.Kind == review.StepCalls && ran > 1
}

const (
	thinnestBar = 0.01
	// waitShare is the length of any wait, as a share of the time worked. A day's wait for
	// approval would otherwise leave no room for the work around it.
	waitShare = 0.4
)

// scale places times on a bar.
type scale struct {
	start  time.Time
	worked time.Duration
	waits  []review.Span
}

func scaleOf(span review.Span, entries []review.Entry) scale {
	s := scale{start: span.Start, worked: span.Duration()}
	for _, entry := range entries {
		if entry.Wait && entry.Span.Duration() > 0 {
			s.waits, s.worked = append(s.waits, entry.Span), s.worked-entry.Span.Duration()
		}
	}
	return s
}

// share is how far along the bar a time is, from 0 to just under 1.
func (s scale) share(at time.Time) float64 {
	worked, waited := at.Sub(s.start), 0.0
	for _, wait := range s.waits {
		passed := min(max(at.Sub(wait.Start), 0), wait.Duration())
		worked, waited = worked-passed, waited+float64(passed)/float64(wait.Duration())
	}
	along := float64(worked)/float64(max(s.worked, 1)) + waited*waitShare
	return (1 - thinnestBar) * along / (1 + float64(len(s.waits))*waitShare)
}
