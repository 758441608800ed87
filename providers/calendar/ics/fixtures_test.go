package ics_test

import (
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

// block writes a component. A bar separates its lines.
func block(name, lines string) string {
	return "BEGIN:" + name + "\r\n" + strings.ReplaceAll(lines, "|", "\r\n") + "\r\nEND:" + name + "\r\n"
}

func event(lines string) string { return block("VEVENT", "UID:secret|"+lines+"|SUMMARY:secret") }

func file(components ...string) string {
	return "BEGIN:VCALENDAR\r\n" + strings.Join(components, "") + "END:VCALENDAR\r\n"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// days is a window of whole UTC days in 2027, from one month and day up to another.
func days(from, to string) calendar.Interval {
	return calendar.Interval{
		Start: must(time.Parse("20060102", "2027"+from)),
		End:   must(time.Parse("20060102", "2027"+to)),
	}
}

func read(t testing.TB, text string, window calendar.Interval, zone string, owner ...string) calendar.Availability {
	t.Helper()
	doc := must(ics.Parse(t.Context(), "source", strings.NewReader(text), ics.Options{OwnerAddresses: owner}))
	return must(ics.Busy(t.Context(), window, must(time.LoadLocation(zone)), doc))
}

// describe writes busy time in UTC as "0301 09:00-10:00", naming the end's day only if it differs.
func describe(busy []calendar.Interval) string {
	var parts []string
	for _, taken := range busy {
		start, end := taken.Start.UTC().Format("0102 15:04"), taken.End.UTC().Format("0102 15:04")
		parts = append(parts, start+"-"+strings.TrimPrefix(end, start[:len("0102 ")]))
	}
	return strings.Join(parts, ", ")
}

func checkBusy(t *testing.T, got calendar.Availability, want string) {
	t.Helper()
	if describe(got.Busy) != want || !got.Complete() {
		t.Errorf("busy = %q with problems %v\nwant   %q and none", describe(got.Busy), got.Problems, want)
	}
}
