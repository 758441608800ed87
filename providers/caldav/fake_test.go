package caldav_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assent/assent/providers/caldav"
)

const (
	calendarKind = `<resourcetype><collection/><c:calendar/></resourcetype>`
	plainKind    = `<resourcetype><collection/></resourcetype>`
)

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func listing(entries ...string) http.HandlerFunc {
	return answer(http.StatusMultiStatus,
		`<multistatus xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">`+strings.Join(entries, "")+`</multistatus>`)
}

func entryWith(href, status, properties string) string {
	return `<response><href>` + href + `</href><propstat><prop>` + properties + `</prop><status>HTTP/1.1 ` + status + `</status></propstat></response>`
}

func entry(href, properties string) string { return entryWith(href, "200 OK", properties) }

func failedEntry(href, status string) string {
	return `<response><href>` + href + `</href><status>HTTP/1.1 ` + status + `</status></response>`
}

func data(text string) string { return `<c:calendar-data>` + text + `</c:calendar-data>` }

var walkEntry = entry("walk.ics", data(resource("walk", walkTimes)))

func redirect(status int, to string) http.HandlerFunc {
	return http.RedirectHandler(to, status).ServeHTTP
}

// fake is an empty, writable calendar, except where a handler is set.
type fake struct{ propfind, report, search, get, put http.HandlerFunc }

func (f fake) open(t *testing.T) *caldav.Calendar {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		handlers := map[string][2]http.HandlerFunc{
			"PROPFIND": {f.propfind, listing(entry("/cal/", calendarKind))},
			"REPORT":   {f.report, listing()},
			"search":   {f.search, listing()},
			"GET":      {f.get, http.NotFound},
			"PUT":      {f.put, answer(http.StatusCreated, "")},
		}
		handler := handlers[r.Method]
		if strings.Contains(string(body), "prop-filter") {
			handler = handlers["search"]
		}
		if handler[0] == nil {
			handler[0] = handler[1]
		}
		handler[0](w, r)
	}))
	t.Cleanup(server.Close)
	return open(t, caldav.Config{URL: server.URL + "/cal/", Username: "me", Password: password})
}

// web answers requests for any host in memory, by "METHOD URL". Nothing reaches a socket.
type web struct {
	t     *testing.T
	pages map[string]http.HandlerFunc
}

func (w web) RoundTrip(r *http.Request) (*http.Response, error) {
	page, known := w.pages[r.Method+" "+r.URL.String()]
	if user, given, _ := r.BasicAuth(); !known || user != "me" || given != password {
		w.t.Errorf("unexpected request: %s %s as %q", r.Method, r.URL, user)
		page = http.NotFound
	}
	recorder := httptest.NewRecorder()
	page(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

func openOn(t *testing.T, url string, pages map[string]http.HandlerFunc) *caldav.Calendar {
	return open(t, caldav.Config{URL: url, Username: "me", Password: password, HTTPClient: &http.Client{Transport: web{t, pages}}})
}
