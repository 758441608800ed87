package planner

import (
	"slices"
	"time"

	"github.com/assent/assent/providers/calendar"
)

// grid is the step between candidates, on the user's clock.
const grid = 30 * time.Minute

// search is a request for a slot. Its window's ends are in the user's zone.
type search struct {
	window calendar.Interval
	length time.Duration
}

// choice is what a search found.
type choice struct {
	// candidates are dry or, if unchecked, not known to be rainy.
	candidates []calendar.Interval
	unchecked  bool
	rainy      []calendar.Interval
}

// choose sorts the slots in the free time by their weather. Slots with no forecast are offered
// only when none is known to be dry.
func (s search) choose(free []calendar.Interval, weather outlook) choice {
	byWeather := map[verdict][]calendar.Interval{}
	for _, slot := range s.slots(free) {
		found := weather.during(slot)
		byWeather[found] = append(byWeather[found], slot)
	}
	if len(byWeather[dry]) == 0 && len(byWeather[unknown]) > 0 {
		return choice{candidates: byWeather[unknown], unchecked: true, rainy: byWeather[rainy]}
	}
	return choice{candidates: byWeather[dry], rainy: byWeather[rainy]}
}

// slots returns each slot that starts on the grid and fits in the free time. A window exactly as
// long as the event asks about that one slot, on the grid or not.
func (s search) slots(free []calendar.Interval) []calendar.Interval {
	if s.window.End.Sub(s.window.Start) == s.length && covers(free, s.window) {
		return []calendar.Interval{s.window}
	}
	var slots []calendar.Interval
	for _, gap := range free {
		for start := s.onGrid(gap.Start); !start.Add(s.length).After(gap.End); start = s.onGrid(start.Add(time.Minute)) {
			slots = append(slots, calendar.Interval{Start: start, End: start.Add(s.length)})
		}
	}
	return slots
}

// onGrid returns the first time, from t on, at which the user's clock shows a half or whole hour.
func (s search) onGrid(t time.Time) time.Time {
	t = t.In(s.window.Start.Location())
	_, seconds := t.Zone()
	offset := time.Duration(seconds) * time.Second
	return roundUp(t.Add(offset), grid).Add(-offset)
}

func roundUp(t time.Time, step time.Duration) time.Time { return t.Add(step - 1).Truncate(step) }

// covers reports whether one of the intervals holds all of slot.
func covers(intervals []calendar.Interval, slot calendar.Interval) bool {
	return slices.ContainsFunc(intervals, func(i calendar.Interval) bool {
		return !i.Start.After(slot.Start) && !i.End.Before(slot.End)
	})
}

// intersect returns the time that is in both lists, which are sorted and merged.
func intersect(a, b []calendar.Interval) []calendar.Interval {
	var both []calendar.Interval
	for _, part := range a {
		both = append(both, calendar.Clip(part, b)...)
	}
	return both
}

// spread keeps at most limit slots: the earliest of each day, so that a long window shows more
// than its first morning.
func spread(slots []calendar.Interval, limit int) []calendar.Interval {
	if len(slots) <= limit {
		return slots
	}
	perDate := map[time.Time]int{}
	for _, slot := range slots {
		perDate[dateOf(slot.Start)] = 0
	}
	share := max(1, limit/len(perDate))
	var kept []calendar.Interval
	for _, slot := range slots {
		if date := dateOf(slot.Start); perDate[date] < share && len(kept) < limit {
			perDate[date]++
			kept = append(kept, slot)
		}
	}
	return kept
}
