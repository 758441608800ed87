package caldav

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
	"github.com/assent/assent/providers/internal/booking"
)

// CheckWritable implements [calendar.Calendar] by asking for the user's privileges. A server that
// does not tell is given the benefit of the doubt, until Create.
func (c *Calendar) CheckWritable(ctx context.Context) error {
	at, err := c.locate(ctx)
	if err != nil {
		return refusalIfLasting(err)
	}
	listing, err := c.ask(ctx, propfind(at, "0", `<D:current-user-privilege-set/>`))
	if err != nil {
		return refusalIfLasting(err)
	}
	for _, e := range listing.Entries {
		if rights := e.found().Rights; rights != nil && !slices.ContainsFunc(rights.Granted, allowsAdding) {
			return booking.Refusal(errors.New("this user may only read the calendar; choose another, or ask its owner for write access"))
		}
	}
	return nil
}

func allowsAdding(privilege children) bool {
	return privilege.has(davSpace, "all") || privilege.has(davSpace, "write") || privilege.has(davSpace, "bind")
}

// Create implements [calendar.Calendar]. The operation id is 32 lower-case hexadecimal characters,
// and becomes the event's UID and the last part of its URL.
//
// An event that overlaps busy time is refused with [calendar.ErrConflict]. Only creates within
// this process exclude each other. The server keeps no trace of a deleted event, so a repeat
// after the owner has deleted it adds it again.
func (c *Calendar) Create(ctx context.Context, operationID string, event calendar.NewEvent) (calendar.Event, error) {
	at, err := c.locate(ctx)
	if err != nil {
		return calendar.Event{}, refusalIfLasting(err)
	}
	find := func(ctx context.Context, id string) (calendar.Event, error) {
		first, err := c.Find(ctx, id)
		return first, refusalIfLasting(err)
	}
	return booking.Server{Key: origin(at) + at.Path, Find: find, Busy: c.Busy, Insert: c.put}.Create(ctx, operationID, event)
}

// put goes by the status alone. The ETag may be weak, unquoted or absent, and is never needed.
func (c *Calendar) put(ctx context.Context, id string, event calendar.NewEvent) error {
	text, err := ics.Encode(id, event, time.Now())
	if err != nil {
		return booking.Refusal(err)
	}
	at := c.discovered.Load().JoinPath(id + ".ics")
	header := http.Header{"If-None-Match": {"*"}, "Content-Type": {"text/calendar; charset=utf-8"}}
	answer, err := c.send(ctx, request{method: http.MethodPut, url: at, header: header, body: text})
	switch {
	case err == nil && (answer.status == http.StatusCreated || answer.status == http.StatusNoContent):
		return nil
	case err == nil:
		return fmt.Errorf("the calendar server answered PUT with %d, which does not say that the event is stored; try again", answer.status)
	case answer.status == http.StatusPreconditionFailed || answer.mentions("no-uid-conflict") || answer.mentions("uid already exists"):
		return errors.New("the server already has this event, but not in this calendar; look in the account's other calendars and its trash")
	case slices.Contains(rejections, answer.status) && *answer.url == *at: // Before a redirect, it may have been stored.
		return booking.Refusal(err)
	}
	return err
}

// rejections are the answers to a PUT that stored nothing and would store nothing if repeated.
var rejections = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusInsufficientStorage,
}
