// Package calendartest checks that a provider keeps the contract of [calendar.Calendar].
package calendartest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata" // The checks name zones, whatever the host has installed.

	"github.com/assent/assent/providers/calendar"
)

// Provider makes calendars for [Run]. Each call returns one that shares nothing with the others.
// Checks that need an optional field are skipped without it.
type Provider struct {
	// New returns an empty, writable calendar. It is required.
	New func(t *testing.T) calendar.Calendar
	// NewHolding returns a calendar that holds the iCalendar text, which has a single UID.
	NewHolding func(t *testing.T, text string) calendar.Calendar
	// NewUnwritable returns a calendar that refuses new events.
	NewUnwritable func(t *testing.T) calendar.Calendar
	// RefusesOverlaps says that Create itself returns ErrConflict for busy time, even in a race.
	RefusesOverlaps bool
}

// Run runs every check of the contract as a subtest.
func Run(t *testing.T, p Provider) {
	t.Run("TargetIsStable", p.targetIsStable)
	t.Run("EmptyCalendarIsFree", p.emptyCalendarIsFree)
	t.Run("CreatedEventIsFoundAndBusy", p.createdEventIsFoundAndBusy)
	t.Run("BusyIsSortedMergedAndClipped", p.busyIsSortedMergedAndClipped)
	t.Run("RepeatReturnsTheFirstEvent", p.repeatReturnsTheFirstEvent)
	t.Run("RacingRepeatsAgree", p.racingRepeatsAgree)
	t.Run("RepeatedHourKeepsItsInstant", p.repeatedHourKeepsItsInstant)
	t.Run("HostileTitleStaysText", p.hostileTitleStaysText)
	t.Run("CancelledContextFails", p.cancelledContextFails)
	t.Run("UnwritableCalendarRefuses", p.unwritableCalendarRefuses)
	t.Run("OverlapIsRefused", p.overlapIsRefused)
	t.Run("RacingOverlapsHaveOneWinner", p.racingOverlapsHaveOneWinner)
	t.Run("SeriesFollowsItsZone", p.seriesFollowsItsZone)
	t.Run("AllDayFollowsTheOwner", p.allDayFollowsTheOwner)
	t.Run("TransparentEventIsFree", p.transparentEventIsFree)
}

const racers = 20

func operation(n int) string { return fmt.Sprintf("%032x", n) }

// hours counts in UTC from the start of 31 October 2027, when Europe's clocks go back.
func hours(from, to int) calendar.Interval {
	at := func(hour int) time.Time { return time.Date(2027, time.October, 31, hour, 0, 0, 0, time.UTC) }
	return calendar.Interval{Start: at(from), End: at(to)}
}

func meeting(when calendar.Interval) calendar.NewEvent {
	return calendar.NewEvent{Title: "Meeting", Interval: when, Zone: time.UTC}
}

func same(a, b calendar.Interval) bool { return a.Start.Equal(b.Start) && a.End.Equal(b.End) }

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	loaded, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func create(t *testing.T, c calendar.Calendar, n int, event calendar.NewEvent) calendar.Event {
	t.Helper()
	created, err := c.Create(t.Context(), operation(n), event)
	if err != nil {
		t.Fatalf("Create: %v", err)
	}
	return created
}

func checkEvent(t *testing.T, got, want calendar.Event) {
	t.Helper()
	if got.ID == "" || got.ID != want.ID || !same(got.Interval, want.Interval) {
		t.Errorf("event = %v, want %v with an ID", got, want)
	}
}

func checkBusy(t *testing.T, c calendar.Calendar, window calendar.Interval, owner *time.Location, want ...calendar.Interval) {
	t.Helper()
	got, err := c.Busy(t.Context(), window, owner)
	if err != nil || !got.Complete() || !slices.EqualFunc(got.Busy, want, same) {
		t.Errorf("Busy = %v, %v; want %v and no problem", got, err, want)
	}
}

func checkAbsent(t *testing.T, c calendar.Calendar, n int) {
	t.Helper()
	if got, err := c.Find(t.Context(), operation(n)); !errors.Is(err, calendar.ErrNotFound) {
		t.Errorf("Find = %v, %v; want ErrNotFound", got, err)
	}
}

func race(run func(racer int)) {
	var group sync.WaitGroup
	for racer := range racers {
		group.Go(func() { run(racer) })
	}
	group.Wait()
}

func (p Provider) targetIsStable(t *testing.T) {
	c := p.New(t)
	before := c.Target()
	create(t, c, 1, meeting(hours(9, 10)))
	if after := c.Target(); before == "" || after != before {
		t.Errorf("Target = %q, then %q; want the same text twice", before, after)
	}
}

func (p Provider) emptyCalendarIsFree(t *testing.T) {
	c := p.New(t)
	if err := c.CheckWritable(t.Context()); err != nil {
		t.Errorf("CheckWritable: %v", err)
	}
	checkBusy(t, c, hours(0, 24), time.UTC)
	checkAbsent(t, c, 1)
}

func (p Provider) createdEventIsFoundAndBusy(t *testing.T) {
	c := p.New(t)
	created := create(t, c, 1, meeting(hours(9, 10)))
	checkEvent(t, created, calendar.Event{ID: created.ID, Interval: hours(9, 10)})
	found, err := c.Find(t.Context(), operation(1))
	if err != nil {
		t.Fatalf("Find: %v", err)
	}
	checkEvent(t, found, created)
	checkAbsent(t, c, 2)
	checkBusy(t, c, hours(0, 24), time.UTC, hours(9, 10))
	checkBusy(t, c, hours(8, 9), time.UTC)
	checkBusy(t, c, hours(10, 11), time.UTC)
}

func (p Provider) busyIsSortedMergedAndClipped(t *testing.T) {
	c := p.New(t)
	for n, when := range []calendar.Interval{hours(16, 20), hours(12, 13), hours(11, 12), hours(6, 10)} {
		create(t, c, n, meeting(when))
	}
	checkBusy(t, c, hours(8, 18), time.UTC, hours(8, 10), hours(11, 13), hours(16, 18))
}

func (p Provider) repeatReturnsTheFirstEvent(t *testing.T) {
	c := p.New(t)
	first := create(t, c, 1, meeting(hours(9, 10)))
	checkEvent(t, create(t, c, 1, meeting(hours(9, 10))), first)
	checkEvent(t, create(t, c, 1, meeting(hours(14, 15))), first)
	checkBusy(t, c, hours(0, 24), time.UTC, hours(9, 10))
}

// Each racer asks for another hour, so that a second event would show as busy time.
func (p Provider) racingRepeatsAgree(t *testing.T) {
	c := p.New(t)
	var results [racers]calendar.Event
	race(func(racer int) {
		var err error
		if results[racer], err = c.Create(t.Context(), operation(1), meeting(hours(racer, racer+1))); err != nil {
			t.Errorf("Create: %v", err)
		}
	})
	for _, result := range results {
		checkEvent(t, result, results[0])
	}
	checkBusy(t, c, hours(0, 24), time.UTC, results[0].Interval)
}

func (p Provider) repeatedHourKeepsItsInstant(t *testing.T) {
	c, berlin, secondPass := p.New(t), zone(t, "Europe/Berlin"), hours(1, 2)
	local := calendar.Interval{Start: secondPass.Start.In(berlin), End: secondPass.End.In(berlin)}
	create(t, c, 1, calendar.NewEvent{Title: "Night shift", Interval: local, Zone: berlin})
	checkBusy(t, c, hours(-12, 12), berlin, secondPass)
}

func (p Provider) hostileTitleStaysText(t *testing.T) {
	c, event := p.New(t), meeting(hours(9, 10))
	event.Title = "a;b,c\\\r\nTRANSP:TRANSPARENT\nRRULE:FREQ=HOURLY\rEND:VEVENT\r\n" + strings.Repeat("é", 100)
	create(t, c, 1, event)
	checkBusy(t, c, hours(0, 24), time.UTC, hours(9, 10))
}

func (p Provider) cancelledContextFails(t *testing.T) {
	c := p.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Busy(ctx, hours(0, 24), time.UTC); !errors.Is(err, context.Canceled) {
		t.Errorf("Busy: %v, want context.Canceled", err)
	}
	if _, err := c.Find(ctx, operation(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("Find: %v, want context.Canceled", err)
	}
	if _, err := c.Create(ctx, operation(1), meeting(hours(9, 10))); !errors.Is(err, context.Canceled) {
		t.Errorf("Create: %v, want context.Canceled", err)
	}
	checkAbsent(t, c, 1)
}

func (p Provider) unwritableCalendarRefuses(t *testing.T) {
	if p.NewUnwritable == nil {
		t.Skip("the provider has no NewUnwritable")
	}
	c := p.NewUnwritable(t)
	if err := c.CheckWritable(t.Context()); !errors.Is(err, calendar.ErrForbidden) {
		t.Errorf("CheckWritable: %v, want ErrForbidden", err)
	}
	if _, err := c.Create(t.Context(), operation(1), meeting(hours(9, 10))); !errors.Is(err, calendar.ErrForbidden) {
		t.Errorf("Create: %v, want ErrForbidden", err)
	}
}

func (p Provider) newRefusingOverlaps(t *testing.T) calendar.Calendar {
	if !p.RefusesOverlaps {
		t.Skip("the provider accepts overlapping events")
	}
	return p.New(t)
}

func (p Provider) overlapIsRefused(t *testing.T) {
	c := p.newRefusingOverlaps(t)
	create(t, c, 1, meeting(hours(9, 11)))
	if _, err := c.Create(t.Context(), operation(2), meeting(hours(10, 12))); !errors.Is(err, calendar.ErrConflict) {
		t.Errorf("Create: %v, want ErrConflict", err)
	}
	checkAbsent(t, c, 2)
	checkBusy(t, c, hours(0, 24), time.UTC, hours(9, 11))
}

func (p Provider) racingOverlapsHaveOneWinner(t *testing.T) {
	c := p.newRefusingOverlaps(t)
	winners := make(chan calendar.Event, racers)
	race(func(racer int) {
		created, err := c.Create(t.Context(), operation(racer), meeting(hours(0, racer+1)))
		if err == nil {
			winners <- created
		} else if !errors.Is(err, calendar.ErrConflict) {
			t.Errorf("Create: %v, want success or ErrConflict", err)
		}
	})
	if len(winners) != 1 {
		t.Fatalf("%d overlapping events were added, want 1", len(winners))
	}
	checkBusy(t, c, hours(0, 24), time.UTC, (<-winners).Interval)
}

func (p Provider) holding(t *testing.T, properties ...string) calendar.Calendar {
	if p.NewHolding == nil {
		t.Skip("the provider has no NewHolding")
	}
	return p.NewHolding(t, strings.Join(slices.Concat(
		[]string{"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//assent//calendartest//EN"},
		[]string{"BEGIN:VEVENT", "UID:existing", "DTSTAMP:20270101T000000Z", "SUMMARY:Existing"},
		properties,
		[]string{"END:VEVENT", "END:VCALENDAR", ""},
	), "\r\n"))
}

func (p Provider) seriesFollowsItsZone(t *testing.T) {
	c := p.holding(t, "DTSTART;TZID=Europe/Berlin:20270104T090000", "DTEND;TZID=Europe/Berlin:20270104T100000",
		"RRULE:FREQ=DAILY", "EXDATE;TZID=Europe/Berlin:20271101T090000")
	checkBusy(t, c, hours(-24, 72), time.UTC, hours(-17, -16), hours(8, 9), hours(56, 57))
}

func (p Provider) allDayFollowsTheOwner(t *testing.T) {
	c := p.holding(t, "DTSTART;VALUE=DATE:20271031", "DTEND;VALUE=DATE:20271101")
	checkBusy(t, c, hours(-24, 48), zone(t, "Europe/Berlin"), hours(-2, 23))
}

func (p Provider) transparentEventIsFree(t *testing.T) {
	c := p.holding(t, "DTSTART:20271031T090000Z", "DTEND:20271031T100000Z", "TRANSP:TRANSPARENT")
	checkBusy(t, c, hours(0, 24), time.UTC)
}
