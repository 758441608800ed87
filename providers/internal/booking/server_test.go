package booking_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/internal/booking"
)

var (
	id   = strings.Repeat("a", 32)
	nine = time.Date(2027, time.May, 3, 9, 0, 0, 0, time.UTC)
	walk = calendar.NewEvent{Interval: calendar.Interval{Start: nine, End: nine.Add(time.Hour)}, Zone: time.UTC}
)

// empty is a free calendar that calls onInsert and ignores its context.
func empty(key string, onInsert func()) booking.Server {
	return booking.Server{
		Key:  key,
		Find: func(context.Context, string) (calendar.Event, error) { return calendar.Event{}, calendar.ErrNotFound },
		Busy: func(context.Context, calendar.Interval, *time.Location) (calendar.Availability, error) {
			return calendar.Availability{}, nil
		},
		Insert: func(context.Context, string, calendar.NewEvent) error { onInsert(); return nil },
	}
}

func TestCreateHoldsUpOnlyItsOwnCalendar(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var same, other error
	_, err := empty("mine", func() {
		_, same = empty("mine", func() {}).Create(cancelled, id, walk)
		_, other = empty("theirs", func() {}).Create(t.Context(), id, walk)
	}).Create(t.Context(), id, walk)
	if err != nil || other != nil || !errors.Is(same, context.Canceled) {
		t.Errorf("first: %v, other calendar: %v, same calendar: %v; want only the last to give up waiting", err, other, same)
	}
}

func TestEventThatNoCalendarCanHoldIsRefused(t *testing.T) {
	for want, event := range map[string]calendar.NewEvent{
		"no time zone":  {Interval: walk.Interval},
		"takes no time": {Interval: calendar.Interval{Start: nine, End: nine.Add(time.Millisecond)}, Zone: time.UTC},
		"out of range":  {Interval: calendar.Interval{End: nine}, Zone: time.UTC},
	} {
		_, err := empty("mine", func() { t.Error("the event was sent") }).Create(t.Context(), id, event)
		if !errors.Is(err, calendar.ErrForbidden) || !strings.Contains(err.Error(), want) {
			t.Errorf("Create: %v, want a refusal that says %q", err, want)
		}
	}
}
