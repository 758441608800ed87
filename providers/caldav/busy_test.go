package caldav_test

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/caldav"
	"github.com/assent/assent/providers/calendar"
)

func TestPartialAnswerIsNeverFree(t *testing.T) {
	for name, c := range map[string]struct {
		report http.HandlerFunc
		cause  string
	}{
		"507 entry":        {listing(failedEntry("/cal/", "507 Insufficient Storage")), "too many"},
		"507 reply":        {answer(http.StatusInsufficientStorage, ""), "too many"},
		"too many matches": {answer(http.StatusForbidden, `<error xmlns="DAV:"><number-of-matches-within-limits/></error>`), "too many"},
		"failed calendar":  {listing(failedEntry("/cal/", "500 Internal Server Error")), "could not deliver"},
		"failed entry":     {listing(failedEntry("private.ics", "404 Not Found")), "could not deliver"},
		"withheld data":    {listing(entryWith("private.ics", "403 Forbidden", data(""))), "could not deliver"},
		"missing data":     {listing(entry("private.ics", `<getetag>"1"</getetag>`)), "without its content"},
		"broken data":      {listing(entry("private.ics", data("BEGIN:VCALENDAR"))), "cut short"},
		"error element":    {listing(`<error/>`), "reports a fault"},
		"cut-off XML":      {answer(http.StatusMultiStatus, `<multistatus xmlns="DAV:">`), "cut short"},
		"a portal's page":  {answer(http.StatusOK, "<html/>"), "not CalDAV"},
		"oversized":        {listing(strings.Repeat(" ", caldav.MaxReplyBytes)), "larger than 32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			source := fake{report: c.report, put: func(http.ResponseWriter, *http.Request) { t.Error("the event was sent") }}.open(t)
			got, err := source.Busy(t.Context(), hours(0, 24), time.UTC)
			if err != nil || got.Complete() || !strings.Contains(got.Problems[0].Cause, c.cause) || strings.Contains(got.Problems[0].Cause, "private") {
				t.Errorf("Busy = %v, %v; want a problem that says %q and names no event", got, err, c.cause)
			}
			if _, err := source.Create(t.Context(), operation(1), walk); !errors.Is(err, calendar.ErrForbidden) {
				t.Errorf("Create: %v, want ErrForbidden", err)
			}
		})
	}
}

func TestResultsOutsideTheWindowAreDropped(t *testing.T) {
	old := entry("old.ics", data(resource("old", "DTSTART:20200101T120000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=3")))
	checkBusy(t, fake{report: listing(old, walkEntry)}.open(t), walk.Interval)
}

func TestQueryIsWidenedInUTC(t *testing.T) {
	dubai := time.FixedZone("Dubai", 4*3600)
	c := fake{report: func(w http.ResponseWriter, r *http.Request) {
		query, _ := io.ReadAll(r.Body)
		if !strings.Contains(string(query), `start="20271006T090000Z" end="20271111T120000Z"`) || strings.Contains(string(query), "expand") {
			t.Errorf("query = %s", query)
		}
		listing()(w, r)
	}}.open(t)
	_, err := c.Busy(t.Context(), calendar.Interval{Start: walk.Start.In(dubai), End: walk.End.In(dubai)}, dubai)
	must(t, err)
}
