package booking

import (
	"context"
	"errors"
	"time"

	"github.com/assent/assent/providers/calendar"
)

// Server is a calendar on a server that refuses a second event with one id, but accepts overlaps.
type Server struct {
	// Key is the same for every value in the process that writes to this calendar.
	Key  string
	Find func(ctx context.Context, id string) (calendar.Event, error)
	Busy func(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error)
	// Insert returns a [Refusal] only if it certainly added nothing.
	Insert func(ctx context.Context, id string, event calendar.NewEvent) error
}

// Create keeps the contract of [calendar.Calendar.Create]. Within this process, no other create
// on the calendar comes between its check for free time and its insert.
func (s Server) Create(ctx context.Context, id string, event calendar.NewEvent) (calendar.Event, error) {
	if err := CheckOperationID(id); err != nil {
		return calendar.Event{}, Refusal(err)
	}
	event, err := Prepare(event)
	if err != nil {
		return calendar.Event{}, err
	}
	release, err := writers.wait(ctx, s.Key)
	if err != nil {
		return calendar.Event{}, err
	}
	defer release()
	if first, err := s.Find(ctx, id); !errors.Is(err, calendar.ErrNotFound) {
		return first, err
	}
	if err := CheckFree(s.Busy(ctx, event.Interval, event.Zone)); err != nil {
		return s.foundDespite(ctx, id, err)
	}
	if err := s.Insert(ctx, id, event); err != nil {
		return s.foundDespite(ctx, id, err)
	}
	return calendar.Event{ID: id, Interval: event.Interval}, nil
}

// foundDespite looks once more after a failure: the reply may have been lost, or the obstacle may
// be this operation's own event, from an attempt that landed late or ran in another process.
func (s Server) foundDespite(ctx context.Context, id string, failure error) (calendar.Event, error) {
	if first, err := s.Find(ctx, id); err == nil {
		return first, nil
	}
	return calendar.Event{}, failure
}
