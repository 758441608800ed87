package caldav

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
	"github.com/assent/assent/providers/internal/booking"
)

// Find implements [calendar.Calendar]. It returns the event as it now stands. One that the owner
// has deleted, or moved to another calendar, is not found.
func (c *Calendar) Find(ctx context.Context, operationID string) (calendar.Event, error) {
	if err := booking.CheckOperationID(operationID); err != nil {
		return calendar.Event{}, err
	}
	at, err := c.locate(ctx)
	if err != nil {
		return calendar.Event{}, err
	}
	header := http.Header{"Cache-Control": {"no-cache"}}
	answer, err := c.send(ctx, request{method: http.MethodGet, url: at.JoinPath(operationID + ".ics"), header: header})
	switch {
	case hasStatus(err, http.StatusNotFound, http.StatusGone):
		return c.search(ctx, operationID)
	case err != nil:
		return calendar.Event{}, err
	}
	document, err := ics.Parse(ctx, answer.url.String(), bytes.NewReader(answer.body), c.parsing)
	if err != nil {
		return calendar.Event{}, err
	}
	if event, found := document.Event(operationID); found {
		return event, nil
	}
	return calendar.Event{}, fmt.Errorf("%s should hold the event but holds something else; look at it in the calendar", answer.url)
}

// search goes by UID, since a server or another client may have renamed the resource. It also
// tells a missing event from a missing calendar.
func (c *Calendar) search(ctx context.Context, id string) (calendar.Event, error) {
	found, err := c.query(ctx, `<C:prop-filter name="UID"><C:text-match collation="i;octet">`+id+`</C:text-match></C:prop-filter>`)
	if err != nil && !hasStatus(err, searchUnsupported...) {
		return calendar.Event{}, err
	}
	for _, document := range found.documents {
		if event, has := document.Event(id); has {
			return event, nil
		}
	}
	if len(found.gaps) > 0 {
		return calendar.Event{}, errors.New("the server's search for the event was incomplete; try again")
	}
	return calendar.Event{}, calendar.ErrNotFound
}

// searchUnsupported are the answers of a server that cannot filter by UID. There, the event's own
// URL has the last word.
var searchUnsupported = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusPreconditionFailed, http.StatusNotImplemented}
