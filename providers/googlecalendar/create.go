package googlecalendar

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	api "google.golang.org/api/calendar/v3"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/internal/booking"
)

// CheckWritable implements [calendar.Calendar] by asking for the account's role on the calendar.
func (c *Calendar) CheckWritable(ctx context.Context) error {
	return refusalIfLasting(c.checkRole(ctx, "owner", "writer"))
}

// checkRole lists events only for the role that comes with them, which needs no further scope.
func (c *Calendar) checkRole(ctx context.Context, roles ...string) error {
	list, err := c.service.Events.List(c.id).MaxResults(1).Fields("accessRole").Context(ctx).Do()
	switch {
	case err != nil:
		return c.explain(err)
	case list == nil:
		return errEmptyReply
	case !slices.Contains(roles, list.AccessRole):
		return c.noAccess(fmt.Sprintf("Google gives too low a role (%s)", code(list.AccessRole)))
	}
	return nil
}

// Create implements [calendar.Calendar]. The operation id is 32 lower-case hexadecimal characters,
// and becomes the event's id. A repeat does not bring back an event that the owner has deleted,
// for as long as Google remembers it.
//
// An event that overlaps busy time is refused with [calendar.ErrConflict]. Only creates within
// this process exclude each other.
func (c *Calendar) Create(ctx context.Context, operationID string, event calendar.NewEvent) (calendar.Event, error) {
	find := func(ctx context.Context, id string) (calendar.Event, error) {
		first, err := c.Find(ctx, id)
		if errors.Is(err, errTimesGone) {
			return calendar.Event{ID: id, Interval: event.Interval}, nil
		}
		return first, refusalIfLasting(err)
	}
	busy := func(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error) {
		found, err := c.Busy(ctx, window, zone)
		return found, refusalIfLasting(err)
	}
	return booking.Server{Key: c.Target(), Find: find, Busy: busy, Insert: c.insert}.Create(ctx, operationID, event)
}

// insert names no guests, so nobody is notified. It leaves sendUpdates unset: Google warns that
// "none" can keep an event from syncing, or lose it.
func (c *Calendar) insert(ctx context.Context, id string, event calendar.NewEvent) error {
	stored, err := c.service.Events.Insert(c.id, &api.Event{
		Id:      id,
		Summary: event.Title,
		Start:   &api.EventDateTime{DateTime: timestamp(event.Start)},
		End:     &api.EventDateTime{DateTime: timestamp(event.End)},
	}).Fields("id").Context(ctx).Do()
	switch {
	case hasStatus(err, http.StatusConflict):
		return errors.New("Google already has this event but does not show it; try again, and look in the calendar's trash")
	case err != nil:
		return refusalIfLasting(c.explain(err))
	case stored == nil || stored.Id != id:
		return errEmptyReply
	}
	return nil
}
