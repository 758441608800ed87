package ics_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

func TestSingleEventsOfAnyLengthAreFoundInAnyZone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		owner := time.FixedZone("owner", 3600*rapid.IntRange(-12, 14).Draw(t, "offset"))
		draw := func(longest int) calendar.Interval {
			start := time.Date(2027, time.May, 1, rapid.IntRange(0, 400).Draw(t, "start"), 0, 0, 0, owner)
			return calendar.Interval{Start: start, End: start.Add(time.Hour * time.Duration(rapid.IntRange(1, longest).Draw(t, "hours")))}
		}
		const floating = "20060102T150405"
		text, window := "BEGIN:VCALENDAR\n", draw(30)
		var events []calendar.Interval
		for range rapid.IntRange(1, 6).Draw(t, "events") {
			event := draw(300)
			events = append(events, event)
			text += fmt.Sprintf("BEGIN:VEVENT\nDTSTART:%s\nDTEND:%s\nEND:VEVENT\n", event.Start.Format(floating), event.End.Format(floating))
		}
		document, err := ics.Parse(t.Context(), "", strings.NewReader(text+"END:VCALENDAR\n"), ics.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got, err := ics.Busy(t.Context(), window, owner, document)
		if want := calendar.Clip(window, calendar.Merge(events)); err != nil || !got.Complete() || !slices.Equal(got.Busy, want) {
			t.Fatalf("Busy = %v, %v; want %v", got, err, want)
		}
	})
}
