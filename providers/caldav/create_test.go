package caldav_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/providers/calendar"
)

func TestAnyETagWillDo(t *testing.T) {
	for _, tag := range []string{`W/"1"`, "unquoted", ""} {
		checkCreated(t, fake{put: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("ETag", tag)
			w.WriteHeader(http.StatusCreated)
		}}.open(t), walk)
	}
}

func TestOnlyACertainFailureIsARefusal(t *testing.T) {
	for name, c := range map[string]struct {
		put     http.HandlerFunc
		refused bool
	}{
		"forbidden":           {answer(http.StatusForbidden, ""), true},
		"over quota":          {answer(http.StatusInsufficientStorage, ""), true},
		"exists but unseen":   {answer(http.StatusPreconditionFailed, ""), false},
		"conflict":            {answer(http.StatusConflict, ""), false},
		"in another calendar": {answer(http.StatusForbidden, `<error><no-uid-conflict/></error>`), false},
		"in the trash":        {answer(http.StatusBadRequest, "Calendar object with uid already exists"), false},
		"throttled":           {answer(http.StatusTooManyRequests, ""), false},
		"gateway timeout":     {answer(http.StatusGatewayTimeout, ""), false},
		"a portal's page":     {answer(http.StatusOK, "<html/>"), false},
		"forbidden after a redirect": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/done" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			redirect(http.StatusSeeOther, "/done")(w, r)
		}, false},
	} {
		_, err := fake{put: c.put}.open(t).Create(t.Context(), operation(1), walk)
		if err == nil || isCertain(err) != c.refused || errors.Is(err, calendar.ErrForbidden) != c.refused {
			t.Errorf("%s: Create: %v; want an error, and ErrForbidden: %t", name, err, c.refused)
		}
	}
}

func TestOwnLateEventIsNoConflict(t *testing.T) {
	var landed atomic.Bool
	own := resource(operation(1), walkTimes)
	checkCreated(t, fake{
		report: func(w http.ResponseWriter, r *http.Request) {
			landed.Store(true)
			listing(entry("own.ics", data(own)))(w, r)
		},
		get: func(w http.ResponseWriter, r *http.Request) {
			if landed.Load() {
				answer(http.StatusOK, own)(w, r)
				return
			}
			http.NotFound(w, r)
		},
	}.open(t), walk)
}

func TestAbsenceNeedsEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		server fake
		absent bool
	}{
		"no search by UID":  {fake{search: answer(http.StatusPreconditionFailed, "")}, true},
		"filter ignored":    {fake{search: listing(walkEntry)}, true},
		"incomplete search": {fake{search: listing(failedEntry("/cal/", "507 Insufficient Storage"))}, false},
		"failed search":     {fake{search: answer(http.StatusInternalServerError, "")}, false},
		"forbidden":         {fake{get: answer(http.StatusForbidden, "")}, false},
	} {
		if _, err := c.server.open(t).Find(t.Context(), operation(1)); err == nil || errors.Is(err, calendar.ErrNotFound) != c.absent {
			t.Errorf("%s: Find: %v; want an error, and ErrNotFound: %t", name, err, c.absent)
		}
	}
}

func TestOperationIDCannotNameAnotherResource(t *testing.T) {
	c := fake{get: func(http.ResponseWriter, *http.Request) { t.Error("the id was sent") }}.open(t)
	for _, id := range []string{"", "../other", strings.Repeat("A", 32)} {
		_, err := c.Create(t.Context(), id, walk)
		checkError(t, err, "32 lower-case", calendar.ErrForbidden.Error())
		_, err = c.Find(t.Context(), id)
		checkError(t, err, "32 lower-case")
	}
}
