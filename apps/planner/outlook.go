package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
)

// verdict is what the forecast says about a stretch of time.
type verdict int

const (
	unknown verdict = iota
	dry
	rainy
)

// outlook is the forecast, held against the threshold. Time that is neither dry nor rainy is unknown.
type outlook struct {
	hours      []openmeteo.Hour
	dry, rainy []calendar.Interval
	// problem says why there is no forecast at all, in words that a model may see.
	problem string
}

func (o outlook) during(slot calendar.Interval) verdict {
	switch {
	case slices.ContainsFunc(o.rainy, slot.Overlaps):
		return rainy
	case covers(o.dry, slot):
		return dry
	default:
		return unknown
	}
}

// knows reports whether there is a figure for all of the parts.
func (o outlook) knows(parts []calendar.Interval) bool {
	known := calendar.Merge(slices.Concat(o.dry, o.rainy))
	return o.problem == "" && !slices.ContainsFunc(parts, func(part calendar.Interval) bool { return !covers(known, part) })
}

func (p *planner) judge(hour openmeteo.Hour) verdict {
	switch {
	case hour.Chance == nil:
		return unknown
	case *hour.Chance < float64(p.RainThreshold):
		return dry
	default:
		return rainy
	}
}

func intervalOf(hour openmeteo.Hour) calendar.Interval {
	return calendar.Interval{Start: hour.Start, End: hour.Start.Add(time.Hour)}
}

func (p *planner) fetchOutlook(ctx context.Context, place openmeteo.Place, window calendar.Interval) outlook {
	if !window.End.After(p.Now()) {
		return p.noOutlook(ctx, openmeteo.ErrPast)
	}
	hours, err := p.Forecast.Rain(ctx, place, window.Start, window.End)
	if err != nil {
		return p.noOutlook(ctx, err)
	}
	byVerdict := map[verdict][]calendar.Interval{}
	for _, hour := range hours {
		found := p.judge(hour)
		byVerdict[found] = append(byVerdict[found], intervalOf(hour))
	}
	if len(byVerdict[unknown]) == len(hours) {
		return outlook{problem: "the forecast has no figures for that time"}
	}
	return outlook{hours: hours, dry: calendar.Merge(byVerdict[dry]), rainy: calendar.Merge(byVerdict[rainy])}
}

func (p *planner) noOutlook(ctx context.Context, err error) outlook {
	for _, expected := range []error{openmeteo.ErrPast, openmeteo.ErrBeyondHorizon} {
		if errors.Is(err, expected) {
			return outlook{problem: expected.Error()}
		}
	}
	if !errors.Is(err, context.Canceled) {
		p.log().WarnContext(ctx, "the forecast could not be read", "error", err)
	}
	switch {
	case errors.Is(err, openmeteo.ErrRateLimited):
		return outlook{problem: openmeteo.ErrRateLimited.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return outlook{problem: tooSlow}
	default:
		return outlook{problem: "the forecast service failed"}
	}
}

const tooSlow = "the forecast service did not answer in time"

// startOutlook fetches the forecast while the caller reads the calendar. The function that it
// returns waits no longer than ForecastWait from the start, whatever the Forecast does.
func (p *planner) startOutlook(ctx context.Context, user agent.User, window calendar.Interval) (wait func() outlook) {
	place, ok := profile.Location(user.Profile)
	if !ok {
		return func() outlook { return outlook{problem: "the user's profile has no valid location"} }
	}
	fetched := make(chan outlook, 1)
	giveUp := time.Now().Add(p.ForecastWait)
	go func() {
		ctx, cancel := context.WithDeadline(ctx, giveUp)
		defer cancel()
		defer func() {
			// The tool's own guard does not reach this goroutine.
			if cause := recover(); cause != nil {
				fetched <- p.noOutlook(ctx, fmt.Errorf("%w: %v", agent.ErrPanicked, cause))
			}
		}()
		fetched <- p.fetchOutlook(ctx, place, window)
	}()
	return func() outlook { return await(fetched, giveUp) }
}

func await(fetched <-chan outlook, giveUp time.Time) outlook {
	if len(fetched) > 0 { // A slow calendar may have outlasted a forecast that came in time.
		return <-fetched
	}
	select {
	case weather := <-fetched:
		return weather
	case <-time.After(time.Until(giveUp)):
		return outlook{problem: tooSlow}
	}
}
