package googlecalendar_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"
	api "google.golang.org/api/calendar/v3"

	"github.com/assent/assent/providers/googlecalendar"
)

// Every token holds the word secret, so that a test can look for any of them in an error.
const (
	me          = "me@example.com"
	tokenPrefix = "secret-of-"
)

const (
	freeBusyRoute = "POST /calendar/v3/freeBusy"
	listRoute     = "GET /calendar/v3/calendars/{calendar}/events"
	insertRoute   = "POST /calendar/v3/calendars/{calendar}/events"
	getRoute      = "GET /calendar/v3/calendars/{calendar}/events/{event}"
)

// google follows the Calendar API's discovery document. An account owns the calendar of its own
// address, and has whatever role the test gives it on others.
type google struct {
	t   *testing.T
	url string
	mu  sync.Mutex
	// roles is by "ACCOUNT CALENDAR", events by "CALENDAR ID", and instead by route.
	roles   map[string]string
	events  map[string]*api.Event
	instead map[string]http.HandlerFunc
}

func newGoogle(t *testing.T) *google {
	g := &google{t: t, roles: map[string]string{}, events: map[string]*api.Event{}, instead: map[string]http.HandlerFunc{}}
	mux := http.NewServeMux()
	for route, usual := range map[string]http.HandlerFunc{freeBusyRoute: g.freeBusy, listRoute: g.list, insertRoute: g.insert, getRoute: g.get} {
		mux.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			g.mu.Lock()
			defer g.mu.Unlock()
			if handler := g.instead[route]; handler != nil {
				handler(w, r)
				return
			}
			usual(w, r)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.url = server.URL + "/calendar/v3"
	return g
}

func tokensOf(account string) oauth2.TokenSource {
	return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: tokenPrefix + account})
}

// open fills in the endpoint, and by default signs in as me.
func (g *google) open(config googlecalendar.Config) *googlecalendar.Calendar {
	config.Endpoint = g.url
	if config.Account == "" {
		config.Account = me
	}
	if config.TokenSource == nil {
		config.TokenSource = tokensOf(config.Account)
	}
	c, err := googlecalendar.New(g.t.Context(), config)
	must(g.t, err)
	return c
}

func (g *google) mine() *googlecalendar.Calendar { return g.open(googlecalendar.Config{}) }

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func failure(status int, domain, reason string) http.HandlerFunc {
	return reply(status, fmt.Sprintf(`{"error":{"code":%d,"message":"secret-echo","errors":[{"domain":%q,"reason":%q}]}}`, status, domain, reason))
}

var notFound = failure(http.StatusNotFound, "global", "notFound")

// reach returns the calendar that the caller means by the id, and their role on it.
func (g *google) reach(r *http.Request, id string) (calendar, role string) {
	account := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "+tokenPrefix)
	if id == "primary" || id == account {
		return account, "owner"
	}
	return id, g.roles[account+" "+id]
}

func (g *google) list(w http.ResponseWriter, r *http.Request) {
	if _, role := g.reach(r, r.PathValue("calendar")); role != "" {
		_ = json.NewEncoder(w).Encode(api.Events{AccessRole: role})
		return
	}
	notFound(w, r)
}

func (g *google) get(w http.ResponseWriter, r *http.Request) {
	calendar, role := g.reach(r, r.PathValue("calendar"))
	if event := g.events[calendar+" "+r.PathValue("event")]; event != nil && role != "" && role != "freeBusyReader" {
		_ = json.NewEncoder(w).Encode(event)
		return
	}
	notFound(w, r)
}

var eventID = regexp.MustCompile(`^[0-9a-v]{5,}$`)

func (g *google) insert(w http.ResponseWriter, r *http.Request) {
	var event api.Event
	err := json.NewDecoder(r.Body).Decode(&event)
	if len(event.Attendees) > 0 || r.URL.Query().Has("sendUpdates") || r.URL.Query().Has("sendNotifications") {
		g.t.Errorf("the insert has guests or notifications: %s", r.URL)
	}
	switch calendar, role := g.reach(r, r.PathValue("calendar")); {
	case err != nil || !eventID.MatchString(event.Id) || event.ICalUID != "":
		failure(http.StatusBadRequest, "global", "invalid")(w, r)
	case role != "owner" && role != "writer":
		failure(http.StatusForbidden, "calendar", "requiredAccessLevel")(w, r)
	case g.events[calendar+" "+event.Id] != nil:
		failure(http.StatusConflict, "global", "duplicate")(w, r)
	default:
		g.events[calendar+" "+event.Id] = &event
		_ = json.NewEncoder(w).Encode(event)
	}
}

func (g *google) freeBusy(w http.ResponseWriter, r *http.Request) {
	var query api.FreeBusyRequest
	if err := json.NewDecoder(r.Body).Decode(&query); err != nil {
		g.t.Error(err)
	}
	answer := api.FreeBusyResponse{Calendars: map[string]api.FreeBusyCalendar{}}
	for _, item := range query.Items {
		answer.Calendars[item.Id] = api.FreeBusyCalendar{Errors: []*api.Error{{Domain: "global", Reason: "notFound"}}}
		if calendar, role := g.reach(r, item.Id); role != "" {
			answer.Calendars[item.Id] = g.busyOn(calendar, g.time(query.TimeMin), g.time(query.TimeMax))
		}
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (g *google) busyOn(calendar string, from, to time.Time) (found api.FreeBusyCalendar) {
	for key, event := range g.events {
		if strings.HasPrefix(key, calendar+" ") && event.Status != "cancelled" &&
			g.time(event.Start.DateTime).Before(to) && g.time(event.End.DateTime).After(from) {
			found.Busy = append(found.Busy, &api.TimePeriod{Start: event.Start.DateTime, End: event.End.DateTime})
		}
	}
	return found
}

func (g *google) time(text string) time.Time {
	parsed, err := time.Parse(time.RFC3339, text)
	if err != nil {
		g.t.Error(err)
	}
	return parsed
}
