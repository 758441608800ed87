package planner

import (
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/providers/calendar"
)

const day = 24 * time.Hour

// clock is a time of day, in minutes after 00:00.
type clock int

const endOfDay clock = 24 * 60

func parseClock(text string) (clock, error) {
	if text == endOfDay.String() {
		return endOfDay, nil
	}
	parsed, err := time.Parse("15:04", text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time of day: write it as 08:00 or 20:30", text)
	}
	return clockOf(parsed), nil
}

func clockOf(t time.Time) clock { return clock(t.Hour()*60 + t.Minute()) }

func (c clock) String() string { return fmt.Sprintf("%02d:%02d", c/60, c%60) }

// dateOf returns the date that t shows, as midnight UTC, where every day has 24 hours.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// on returns when the zone's clocks show c on a date from [dateOf], or when they jump past it.
func (c clock) on(date time.Time, zone *time.Location) time.Time {
	at := time.Date(date.Year(), date.Month(), date.Day(), 0, int(c), 0, 0, zone)
	shown := clock(dateOf(at).Sub(date)/time.Minute) + clockOf(at)
	switch previousChange, nextChange := at.ZoneBounds(); {
	case shown < c:
		return nextChange
	case shown > c:
		return previousChange
	default:
		return at
	}
}

type wakingHours struct {
	starts, ends clock
}

func parseWakingHours(starts, ends string) (w wakingHours, err error) {
	if w.starts, err = parseClock(starts); err != nil {
		return w, fmt.Errorf("the start of the day: %w", err)
	}
	if w.ends, err = parseClock(ends); err != nil {
		return w, fmt.Errorf("the end of the day: %w", err)
	}
	if w.ends <= w.starts {
		return w, fmt.Errorf("the day starts at %s and ends at %s: make the end later than the start", w.starts, w.ends)
	}
	return w, nil
}

// longestNight is the longest window across midnight that is read as a wish for those very hours.
const longestNight = 12 * time.Hour

// limit returns the parts of a window in which to offer an event of that length, and whether
// they are less than the window. The window's ends are in the user's zone.
//
// Whoever names hours gets those hours, also at night. Waking hours apply to a window that spans
// days, and to an end left at midnight, which is how "tomorrow" and "after four" are often written.
func (w wakingHours) limit(window calendar.Interval, length time.Duration) (parts []calendar.Interval, limited bool) {
	span := window.End.Sub(window.Start)
	if date := dateOf(window.Start); date.Equal(dateOf(window.End.Add(-time.Nanosecond))) {
		parts = calendar.Clip(window, []calendar.Interval{w.closeOpenEnds(window, date)})
	} else if span > longestNight {
		parts = w.eachDay(window)
	}
	fits := func(part calendar.Interval) bool { return part.End.Sub(part.Start) >= length }
	if span <= longestNight && !slices.ContainsFunc(parts, fits) {
		return []calendar.Interval{window}, false
	}
	return parts, len(parts) != 1 || parts[0].End.Sub(parts[0].Start) < span
}

func (w wakingHours) closeOpenEnds(window calendar.Interval, date time.Time) calendar.Interval {
	zone := window.Start.Location()
	if window.Start.Equal(clock(0).on(date, zone)) {
		window.Start = w.starts.on(date, zone)
	}
	if endOfDay.on(date, zone).Sub(window.End) <= time.Minute {
		window.End = w.ends.on(date, zone)
	}
	return window
}

func (w wakingHours) eachDay(window calendar.Interval) []calendar.Interval {
	var days []calendar.Interval
	zone := window.Start.Location()
	for date := dateOf(window.Start); !date.After(dateOf(window.End)); date = date.Add(day) {
		days = append(days, calendar.Interval{Start: w.starts.on(date, zone), End: w.ends.on(date, zone)})
	}
	return calendar.Clip(window, calendar.Merge(days))
}
