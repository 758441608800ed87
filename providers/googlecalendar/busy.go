package googlecalendar

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	api "google.golang.org/api/calendar/v3"

	"github.com/assent/assent/providers/calendar"
)

// Busy implements [calendar.Calendar] with one free-busy query, so no title is ever fetched.
// Google decides what is busy, and reads all-day events in each calendar's own zone.
func (c *Calendar) Busy(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error) {
	if err := cmp.Or(calendar.CheckWindow(window, zone), checkLength(window)); err != nil {
		return calendar.Availability{}, err
	}
	answer, err := c.service.Freebusy.Query(c.freeBusyRequest(window)).Context(ctx).Do()
	if err != nil {
		return calendar.Availability{}, c.explain(err)
	}
	var found calendar.Availability
	for _, id := range c.read {
		busy, cause := busyIn(answer, id, zone)
		found.Busy = append(found.Busy, busy...)
		if cause != "" {
			found.Problems = append(found.Problems, calendar.Problem{Cause: cause, Source: id})
		}
	}
	found.Busy = calendar.Clip(calendar.Interval{Start: window.Start.In(zone), End: window.End.In(zone)}, calendar.Merge(found.Busy))
	return found, nil
}

func checkLength(window calendar.Interval) error {
	if window.End.Sub(window.Start) > MaxWindow {
		return lastingError{fmt.Errorf("Google cannot check more than %d days at once; use a shorter time", MaxWindow/(24*time.Hour))}
	}
	return nil
}

func (c *Calendar) freeBusyRequest(window calendar.Interval) *api.FreeBusyRequest {
	request := &api.FreeBusyRequest{TimeMin: timestamp(window.Start), TimeMax: timestamp(window.End.Add(time.Second - 1))}
	for _, id := range c.read {
		request.Items = append(request.Items, &api.FreeBusyRequestItem{Id: id})
	}
	return request
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// busyIn returns one calendar's busy time, and a cause if that may not be all of it.
func busyIn(answer *api.FreeBusyResponse, id string, zone *time.Location) (busy []calendar.Interval, cause string) {
	entry, answered := entryFor(answer, id)
	if !answered {
		return nil, "Google's answer leaves out a calendar; check that each id is a calendar's and not a group's"
	}
	for _, period := range entry.Busy {
		period = cmp.Or(period, &api.TimePeriod{})
		start, startErr := time.Parse(time.RFC3339, period.Start)
		end, endErr := time.Parse(time.RFC3339, period.End)
		if cmp.Or(startErr, endErr) != nil || end.Before(start) {
			cause = "Google gave a busy time that cannot be understood; try again"
			continue
		}
		busy = append(busy, calendar.Interval{Start: start.In(zone), End: end.In(zone)})
	}
	if len(entry.Errors) > 0 {
		cause = failureCause(cmp.Or(entry.Errors[0], &api.Error{}).Reason)
	}
	return busy, cause
}

func entryFor(answer *api.FreeBusyResponse, id string) (api.FreeBusyCalendar, bool) {
	for key, entry := range cmp.Or(answer, &api.FreeBusyResponse{}).Calendars {
		if strings.EqualFold(key, id) {
			return entry, true
		}
	}
	return api.FreeBusyCalendar{}, false
}

func failureCause(reason string) string {
	if reason == "notFound" {
		return "Google finds no such calendar for this account; check its id, or run `assent login google` as its owner"
	}
	return fmt.Sprintf("Google could not read a calendar (%s); try again", code(reason))
}
