package calendar_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assent/assent/providers/calendar"
)

const hoursDrawn = 24

func hours(from, to int) calendar.Interval {
	midnight := time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)
	return calendar.Interval{
		Start: midnight.Add(time.Duration(from) * time.Hour),
		End:   midnight.Add(time.Duration(to) * time.Hour),
	}
}

// runsOf is the slow model: the longest runs of hours for which holds is true.
func runsOf(holds func(hour calendar.Interval) bool) []calendar.Interval {
	var runs []calendar.Interval
	for from := 0; from < hoursDrawn; from++ {
		to := from
		for to < hoursDrawn && holds(hours(to, to+1)) {
			to++
		}
		if to > from {
			runs = append(runs, hours(from, to))
			from = to
		}
	}
	return runs
}

func TestArithmeticAgreesWithCountingHours(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	hour := rapid.IntRange(0, hoursDrawn)
	interval := rapid.Custom(func(t *rapid.T) calendar.Interval {
		return hours(hour.Draw(t, "from"), hour.Draw(t, "to"))
	})
	rapid.Check(t, func(t *rapid.T) {
		window := interval.Draw(t, "window")
		busy := rapid.SliceOfN(interval, 0, 6).Draw(t, "busy")
		given := slices.Clone(busy)
		isBusy := func(h calendar.Interval) bool { return slices.ContainsFunc(given, h.Overlaps) }
		check := func(name string, got, want []calendar.Interval) {
			if !slices.Equal(got, want) {
				t.Fatalf("%s = %v, want %v", name, got, want)
			}
		}
		check("Merge", calendar.Merge(busy), runsOf(isBusy))
		check("Clip", calendar.Clip(window, calendar.Merge(busy)),
			runsOf(func(h calendar.Interval) bool { return window.Overlaps(h) && isBusy(h) }))
		check("Free", calendar.Free(window, busy),
			runsOf(func(h calendar.Interval) bool { return window.Overlaps(h) && !isBusy(h) }))
		check("the argument", busy, given)
	})
}
