package caldav_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/caldav"
	"github.com/assent/assent/providers/calendar"
)

const password = "correct-horse"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, config caldav.Config) *caldav.Calendar {
	t.Helper()
	c, err := caldav.New(config)
	must(t, err)
	return c
}

func operation(n int) string { return fmt.Sprintf("%032x", n) }

// hours counts in UTC from the start of 10 November 2027.
func hours(from, to time.Duration) calendar.Interval {
	midnight := time.Date(2027, time.November, 10, 0, 0, 0, 0, time.UTC)
	return calendar.Interval{Start: midnight.Add(from * time.Hour), End: midnight.Add(to * time.Hour)}
}

var walk = calendar.NewEvent{Title: "Walk", Interval: hours(9, 10), Zone: time.UTC}

const walkTimes = "DTSTART:20271110T090000Z\nDTEND:20271110T100000Z"

// resource holds one event for each group of lines.
func resource(uid string, events ...string) string {
	text := "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//assent//test//EN\n"
	for _, lines := range events {
		text += "BEGIN:VEVENT\nUID:" + uid + "\nDTSTAMP:20270101T000000Z\nSUMMARY:Private\n" + lines + "\nEND:VEVENT\n"
	}
	return text + "END:VCALENDAR\n"
}

func checkBusy(t *testing.T, c calendar.Calendar, want ...calendar.Interval) {
	t.Helper()
	got, err := c.Busy(t.Context(), hours(0, 24), time.UTC)
	if err != nil || !got.Complete() || !slices.Equal(got.Busy, want) {
		t.Errorf("Busy = %v, %v; want %v and no problem", got, err, want)
	}
}

func checkCreated(t *testing.T, c calendar.Calendar, event calendar.NewEvent) {
	t.Helper()
	got, err := c.Create(t.Context(), operation(1), event)
	if want := (calendar.Event{ID: operation(1), Interval: walk.Interval}); err != nil || got != want {
		t.Errorf("Create = %v, %v; want %v", got, err, want)
	}
}

func checkError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || strings.Contains(err.Error(), password) {
		t.Fatalf("error = %v, want one without the password", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to say %q", err, part)
		}
	}
}

func isCertain(err error) bool {
	return errors.Is(err, calendar.ErrForbidden) || errors.Is(err, calendar.ErrConflict) || errors.Is(err, calendar.ErrNotFound)
}
