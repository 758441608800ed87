package caldav

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

// A query is wider than its window, since a server's filter cannot be relied on.
const (
	// lookAhead covers a server that reads all-day and floating times in another zone than the
	// owner's. Zones are up to 26 hours apart.
	lookAhead = 26 * time.Hour
	// lookBack also covers Radicale, which takes a DURATION of whole days for one second, and
	// ignores a move of all later occurrences.
	lookBack = 35 * 24 * time.Hour
)

const causeCutOff = "the server left out some events because there are too many; read a shorter window"

// Busy implements [calendar.Calendar]. A server that cannot be reached or refuses the query is an
// error; one that answers in part is a problem.
func (c *Calendar) Busy(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error) {
	if err := calendar.CheckWindow(window, zone); err != nil {
		return calendar.Availability{}, err
	}
	const layout = "20060102T150405Z"
	from, to := window.Start.Add(-lookBack).UTC(), window.End.Add(lookAhead).UTC()
	found, err := c.query(ctx, fmt.Sprintf(`<C:time-range start="%s" end="%s"/>`, from.Format(layout), to.Format(layout)))
	if err != nil {
		return calendar.Availability{}, err
	}
	return ics.Busy(ctx, window, zone, append(found.gaps, found.documents...)...)
}

// results is the answer to a query. Its gaps stand in for what the server did not deliver.
type results struct{ documents, gaps []*ics.Document }

func nothingBut(at *url.URL, cause string) results {
	return results{gaps: []*ics.Document{ics.Unreadable(at.String(), cause)}}
}

// query returns the resources that have an event which passes the filter.
func (c *Calendar) query(ctx context.Context, filter string) (results, error) {
	at, err := c.locate(ctx)
	if err != nil {
		return results{}, err
	}
	answer, err := c.send(ctx, xmlRequest("REPORT", at, "1", `<C:calendar-query `+namespaces+`><D:prop><C:calendar-data/></D:prop>`+
		`<C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">`+filter+`</C:comp-filter></C:comp-filter></C:filter></C:calendar-query>`))
	switch {
	case errors.Is(err, errTooLarge):
		return nothingBut(at, errTooLarge.Error()), nil
	case err != nil && (answer.status == http.StatusInsufficientStorage || answer.mentions("number-of-matches-within-limits")):
		return nothingBut(at, causeCutOff), nil
	case err != nil:
		return results{}, err
	}
	listing, err := answer.multistatus()
	if err != nil {
		return nothingBut(at, err.Error()), nil
	}
	return c.parseEntries(ctx, listing)
}

func (c *Calendar) parseEntries(ctx context.Context, listing multistatus) (results, error) {
	var found results
	if listing.Error != nil {
		found = nothingBut(listing.base, "the server reports a fault in its answer; try again")
	}
	for _, e := range listing.Entries {
		text := strings.TrimSpace(e.found().Data)
		if cause := missingCause(e, text != "" || listing.isItself(e)); cause != "" {
			found.gaps = append(found.gaps, ics.Unreadable(e.Href, cause))
		} else if text != "" {
			document, err := ics.Parse(ctx, e.Href, strings.NewReader(text), c.parsing)
			if err != nil {
				return results{}, err
			}
			found.documents = append(found.documents, document)
		}
	}
	return found, nil
}

// missingCause says what an entry fails to deliver. iCloud lists the calendar itself, which has
// no data and so lacks none.
func missingCause(e entry, hasAllData bool) string {
	failed, cutOff := e.failed(), strings.Contains(e.Status, " 507")
	for _, group := range e.Groups {
		cutOff = cutOff || strings.Contains(group.Status, " 507")
		failed = failed || !isSuccess(group.Status) && !strings.Contains(group.Status, " 404")
	}
	switch {
	case cutOff:
		return causeCutOff
	case failed:
		return "the server could not deliver an event; try again, and check this user's rights to the calendar"
	case !hasAllData:
		return "the server listed an event without its content; check this user's rights to the calendar"
	}
	return ""
}
