package googlecalendar

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	api "google.golang.org/api/calendar/v3"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/internal/booking"
)

var (
	errTimesGone  = errors.New("the event was added and has since been deleted, and Google no longer has its times; see the calendar's trash")
	errEmptyReply = errors.New("Google's reply lacks what was asked for; try again")
)

// Find implements [calendar.Calendar]. It returns the event as it now stands, even if the owner
// has deleted it. It returns [calendar.ErrNotFound] only if this account can see the calendar's
// events, since Google answers 404 for a calendar that is out of reach too.
func (c *Calendar) Find(ctx context.Context, operationID string) (calendar.Event, error) {
	if err := booking.CheckOperationID(operationID); err != nil {
		return calendar.Event{}, err
	}
	stored, err := c.service.Events.Get(c.id, operationID).Fields("id", "status", "start", "end").Context(ctx).Do()
	switch {
	case hasStatus(err, http.StatusNotFound):
		return calendar.Event{}, cmp.Or(c.checkRole(ctx, "owner", "writer", "reader"), calendar.ErrNotFound)
	case hasStatus(err, http.StatusGone):
		return calendar.Event{}, errTimesGone
	case err != nil:
		return calendar.Event{}, c.explain(err)
	case stored == nil || stored.Id != operationID:
		return calendar.Event{}, errEmptyReply
	}
	return recordOf(stored)
}

func recordOf(stored *api.Event) (calendar.Event, error) {
	start, startErr := instant(stored.Start)
	end, endErr := instant(stored.End)
	switch {
	case cmp.Or(startErr, endErr) == nil:
		return calendar.Event{ID: stored.Id, Interval: calendar.Interval{Start: start, End: end}}, nil
	case stored.Status == "cancelled":
		return calendar.Event{}, errTimesGone
	}
	return calendar.Event{}, errEmptyReply
}

// instant reads the date of an event that its owner has made all-day in UTC.
func instant(when *api.EventDateTime) (time.Time, error) {
	switch {
	case when == nil:
		return time.Time{}, errEmptyReply
	case when.Date != "":
		return time.Parse(time.DateOnly, when.Date)
	}
	return time.Parse(time.RFC3339, when.DateTime)
}
