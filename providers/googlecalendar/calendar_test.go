package googlecalendar_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"
	api "google.golang.org/api/calendar/v3"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/calendartest"
	"github.com/assent/assent/providers/googlecalendar"
)

const (
	operation = "0123456789abcdef0123456789abcdef"
	team      = "team@group.example.com"
)

var (
	nine = time.Date(2027, time.May, 3, 9, 0, 0, 0, time.UTC)
	walk = calendar.NewEvent{Title: "Walk", Interval: calendar.Interval{Start: nine, End: nine.Add(time.Hour)}, Zone: time.UTC}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret-") {
		t.Errorf("error = %v, want one that says %q and holds no token", err, want)
	}
}

func createWalk(t *testing.T, c calendar.Calendar) {
	t.Helper()
	if got, err := c.Create(t.Context(), operation, walk); err != nil || got != (calendar.Event{ID: operation, Interval: walk.Interval}) {
		t.Fatalf("Create = %v, %v; want the walk", got, err)
	}
}

func TestContract(t *testing.T) {
	calendartest.Run(t, calendartest.Provider{
		New: func(t *testing.T) calendar.Calendar { return newGoogle(t).mine() },
		NewUnwritable: func(t *testing.T) calendar.Calendar {
			g := newGoogle(t)
			g.roles[me+" "+team] = "reader"
			return g.open(googlecalendar.Config{CalendarID: team})
		},
		RefusesOverlaps: true,
	})
}

func TestChangedLoginIsNotTheApprovedCalendar(t *testing.T) {
	const other = "other@example.com"
	g := newGoogle(t)
	createWalk(t, g.mine())
	if mine, theirs := g.mine().Target(), g.open(googlecalendar.Config{Account: other}).Target(); mine != "google:"+me || theirs != "google:"+other {
		t.Errorf("targets = %s and %s, want each account's own", mine, theirs)
	}
	for _, role := range []string{"", "freeBusyReader"} {
		g.roles[other+" "+me] = role
		swapped := g.open(googlecalendar.Config{Account: me, TokenSource: tokensOf(other)})
		_, err := swapped.Find(t.Context(), operation)
		checkError(t, err, "as its owner")
		if _, err := swapped.Create(t.Context(), operation, walk); !errors.Is(err, calendar.ErrForbidden) || len(g.events) != 1 {
			t.Errorf("Create: %v with %d events; want ErrForbidden and 1", err, len(g.events))
		}
	}
}

func TestFurtherCalendarsAreBusy(t *testing.T) {
	g := newGoogle(t)
	createWalk(t, g.open(googlecalendar.Config{Account: team}))
	g.roles[me+" "+team] = "freeBusyReader"
	c := g.open(googlecalendar.Config{AlsoBusy: []string{"primary", team, "gone@example.com"}})
	got, err := c.Busy(t.Context(), walk.Interval, time.UTC)
	if err != nil || !slices.Equal(got.Busy, []calendar.Interval{walk.Interval}) || len(got.Problems) != 1 || got.Problems[0].Source != "gone@example.com" {
		t.Errorf("Busy = %v, %v; want the walk, and a problem with the missing calendar", got, err)
	}
	if _, err := c.Create(t.Context(), operation, walk); !errors.Is(err, calendar.ErrConflict) {
		t.Errorf("Create: %v, want ErrConflict", err)
	}
}

func TestFailureInsideASuccessIsNeverFree(t *testing.T) {
	mine := func(entry string) string { return `{"calendars":{"` + me + `":` + entry + `}}` }
	for body, cause := range map[string]string{
		mine(`{"errors":[{"reason":"notFound"}]}`):      "no such calendar",
		mine(`{"errors":[{"reason":"internalError"}]}`): "internalError",
		mine(`{"errors":[{"reason":"newReason"}]}`):     "newReason",
		mine(`{"errors":[null]}`):                       "no reason given",
		mine(`{"busy":[{"start":"soon"},null]}`):        "cannot be understood",
		`{}`:                                            "leaves out",
		`null`:                                          "",
	} {
		g := newGoogle(t)
		g.instead[freeBusyRoute] = reply(http.StatusOK, body)
		if got, err := g.mine().Busy(t.Context(), walk.Interval, time.UTC); err != nil || got.Complete() || !strings.Contains(got.Problems[0].Cause, cause) {
			t.Errorf("%s: Busy = %v, %v; want a problem that says %q", body, got, err, cause)
		}
		if _, err := g.mine().Create(t.Context(), operation, walk); !errors.Is(err, calendar.ErrForbidden) || len(g.events) > 0 {
			t.Errorf("%s: Create: %v, want ErrForbidden and no event", body, err)
		}
	}
}

func TestLimitsOfARead(t *testing.T) {
	g := newGoogle(t)
	_, err := g.mine().Busy(t.Context(), calendar.Interval{Start: nine, End: nine.Add(googlecalendar.MaxWindow + 1)}, time.UTC)
	checkError(t, err, "80 days")
	g.instead[freeBusyRoute] = reply(http.StatusOK, strings.Repeat(" ", googlecalendar.MaxReplyBytes)+"{}")
	_, err = g.mine().Busy(t.Context(), walk.Interval, time.UTC)
	checkError(t, err, "larger than 8 MiB")
}

func TestEventIsFetchedAfterAFailedInsert(t *testing.T) {
	for name, outcome := range map[string]http.HandlerFunc{
		"lost reply":   func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"duplicate id": failure(http.StatusConflict, "global", "duplicate"),
	} {
		t.Run(name, func(t *testing.T) {
			g := newGoogle(t)
			g.instead[insertRoute] = func(w http.ResponseWriter, r *http.Request) {
				g.insert(httptest.NewRecorder(), r)
				outcome(w, r)
			}
			createWalk(t, g.mine())
		})
	}
}

func TestDeletedEventIsNotBroughtBack(t *testing.T) {
	g := newGoogle(t)
	createWalk(t, g.mine())
	g.instead[insertRoute] = func(http.ResponseWriter, *http.Request) { t.Error("the event was sent again") }
	g.events[me+" "+operation].Status = "cancelled"
	createWalk(t, g.mine())
	g.events[me+" "+operation] = &api.Event{Id: operation, Status: "cancelled"}
	createWalk(t, g.mine())
	_, err := g.mine().Find(t.Context(), operation)
	checkError(t, err, "has since been deleted")
}

func TestOnlyALastingFailureIsARefusal(t *testing.T) {
	for _, c := range []struct {
		insert  http.HandlerFunc
		says    string
		refused bool
	}{
		{failure(403, "usageLimits", "rateLimitExceeded"), "limiting", false},
		{failure(403, "usageLimits", "newReason"), "limiting", false},
		{failure(403, "global", "userRateLimitExceeded"), "limiting", false},
		{failure(429, "global", "newReason"), "limiting", false},
		{failure(409, "global", "duplicate"), "already has", false},
		{failure(503, "global", "backendError"), "try again", false},
		{reply(502, tokenPrefix+me), "502", false},
		{reply(200, "{}"), "lacks", false},
		{http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, "307", false},
		{failure(403, "usageLimits", "accessNotConfigured"), "enable the Google Calendar API", true},
		{failure(403, "calendar", "requiredAccessLevel"), "this account's access", true},
		{failure(403, "global", "insufficientPermissions"), "run `assent login google`", true},
		{failure(401, "global", "authError"), "run `assent login google`", true},
		{failure(400, "global", tokenPrefix+me), "no reason given", true},
	} {
		g := newGoogle(t)
		g.instead[insertRoute] = c.insert
		_, err := g.mine().Create(t.Context(), operation, walk)
		if checkError(t, err, c.says); errors.Is(err, calendar.ErrForbidden) != c.refused || errors.Is(err, calendar.ErrConflict) {
			t.Errorf("Create: %v; want ErrForbidden: %t", err, c.refused)
		}
	}
}

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

func TestTokenSourceCannotLeakOrHang(t *testing.T) {
	g := newGoogle(t)
	leaking := tokenFunc(func() (*oauth2.Token, error) { return nil, errors.New("cannot use " + tokenPrefix + me) })
	checkError(t, g.open(googlecalendar.Config{TokenSource: leaking}).CheckWritable(t.Context()), "token source failed")

	ctx, cancel := context.WithCancel(t.Context())
	hanging := tokenFunc(func() (*oauth2.Token, error) {
		cancel()
		<-t.Context().Done()
		return nil, t.Context().Err()
	})
	if err := g.open(googlecalendar.Config{TokenSource: hanging}).CheckWritable(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("CheckWritable: %v, want context.Canceled", err)
	}
}

func TestBadConfigNamesTheFix(t *testing.T) {
	const loopback = "http://127.0.0.1:1/"
	unused := tokenFunc(func() (*oauth2.Token, error) { panic("New asked for a token") })
	for want, config := range map[string]googlecalendar.Config{
		"TokenSource is not set": {Account: me, Endpoint: loopback},
		"Account is not set":     {TokenSource: unused, Endpoint: loopback},
		"not a Google calendar":  {TokenSource: unused, CalendarID: "Work", Endpoint: loopback},
		"at most 49":             {TokenSource: unused, Account: me, AlsoBusy: slices.Repeat([]string{team}, 50), Endpoint: loopback},
		"use https":              {TokenSource: unused, Account: me, Endpoint: "http://example.com/"},
	} {
		_, err := googlecalendar.New(t.Context(), config)
		checkError(t, err, want)
	}
}

func BenchmarkNew(b *testing.B) {
	config := googlecalendar.Config{TokenSource: tokensOf(me), Account: me, Endpoint: "http://127.0.0.1:1/"}
	for b.Loop() {
		if _, err := googlecalendar.New(b.Context(), config); err != nil {
			b.Fatal(err)
		}
	}
}
