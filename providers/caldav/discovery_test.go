package caldav_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/caldav"
	"github.com/assent/assent/providers/calendar"
)

func principal(href string) http.HandlerFunc {
	return listing(entry("/", `<current-user-principal><href>`+href+`</href></current-user-principal>`))
}

func home(href string) http.HandlerFunc {
	return listing(entry("/", `<c:calendar-home-set><href>`+href+`</href></c:calendar-home-set>`))
}

func TestICloudKeepsCalendarsOnANumberedHost(t *testing.T) {
	const numbered = "https://p42-caldav.example.com:443/1/calendars/"
	checkBusy(t, openOn(t, "https://caldav.example.com", map[string]http.HandlerFunc{
		"PROPFIND https://caldav.example.com/.well-known/caldav": http.NotFound,
		"PROPFIND https://caldav.example.com":                    principal("/1/principal/"),
		"PROPFIND https://caldav.example.com/1/principal/":       home(numbered),
		"PROPFIND " + numbered: listing(
			entry("/1/calendars/", plainKind),
			entry("/1/calendars/inbox/", `<resourcetype><collection/><c:schedule-inbox/></resourcetype>`),
			entry("/1/calendars/tasks/", calendarKind+`<c:supported-calendar-component-set><c:comp name="VTODO"/></c:supported-calendar-component-set>`),
			entry("/1/calendars/home/", calendarKind)),
		"REPORT " + numbered + "home/": listing(entryWith("/1/calendars/home/", "404 Not Found", data("")), walkEntry),
	}), walk.Interval)
}

func TestNextcloudRedirectsKeepTheirMethod(t *testing.T) {
	const dav = "https://cloud.example.com/remote.php/dav/"
	for _, status := range []int{301, 302, 303, 307, 308} {
		checkBusy(t, openOn(t, "https://cloud.example.com/", map[string]http.HandlerFunc{
			"PROPFIND https://cloud.example.com/.well-known/caldav": redirect(status, "/remote.php/dav/"),
			"PROPFIND " + dav:                    principal("principals/me/"),
			"PROPFIND " + dav + "principals/me/": home("/remote.php/dav/calendars/me/"),
			"PROPFIND " + dav + "calendars/me/": listing(entry("personal/", calendarKind),
				entry("old/", `<resourcetype><collection/><deleted-calendar xmlns="http://nextcloud.com/ns"/></resourcetype>`)),
			"REPORT " + dav + "calendars/me/personal/": redirect(status, "../moved/"),
			"REPORT " + dav + "calendars/me/moved/":    listing(walkEntry),
		}), walk.Interval)
	}
}

func TestPasswordStaysInItsDomain(t *testing.T) {
	for _, c := range [][2]string{
		{"https://dav.example.com/a/", "https://dav.example.org/a/"},
		{"https://dav.example.com/a/", "http://dav.example.com/a/"},
		{"https://one.co.test/a/", "https://one.co.example/a/"},
		{"https://one.github.io/a/", "https://two.github.io/a/"},
		{"https://127.0.0.1/a/", "https://127.1.0.1/a/"},
		{"http://127.0.0.1:1/a/", "http://127.0.0.1:2/a/"},
	} {
		from, to := c[0], c[1]
		for _, page := range []http.HandlerFunc{redirect(http.StatusFound, to), principal(to), home(to), home("list/")} {
			err := openOn(t, from, map[string]http.HandlerFunc{
				"PROPFIND " + from: page, "PROPFIND " + from + "list/": listing(entry(to, calendarKind)),
			}).CheckWritable(t.Context())
			checkError(t, err, "not trusted with the password")
		}
	}
}

func TestOnlyDiscoveryMayChangeHost(t *testing.T) {
	_, err := openOn(t, "https://a.example.com/cal/", map[string]http.HandlerFunc{
		"PROPFIND https://a.example.com/cal/": listing(entry("/cal/", calendarKind)),
		"REPORT https://a.example.com/cal/":   redirect(http.StatusFound, "https://b.example.com/cal/"),
	}).Busy(t.Context(), hours(0, 24), time.UTC)
	checkError(t, err, "https://b.example.com", "not trusted")
}

func TestDiscoveryNeverGuesses(t *testing.T) {
	for want, page := range map[string]http.HandlerFunc{
		"only some":               listing(entry("a/", calendarKind), failedEntry("/home/", "507 Insufficient Storage")),
		"listed only some":        listing(entry("a/", calendarKind), entryWith("b/", "403 Forbidden", `<resourcetype/>`)),
		"has 2 calendars":         listing(entry("a/", calendarKind), entry("b/", calendarKind)),
		"no calendar for events":  listing(entry("/home/", plainKind)),
		"not CalDAV":              answer(http.StatusOK, "<html>Sign in</html>"),
		"more than 5 times":       redirect(http.StatusFound, "/home/"),
		"user name and password ": answer(http.StatusUnauthorized, "bad password "+password),
	} {
		_, err := openOn(t, "https://example.com/me/", map[string]http.HandlerFunc{
			"PROPFIND https://example.com/me/": home("/home/"), "PROPFIND https://example.com/home/": page,
		}).Find(t.Context(), operation(1))
		if checkError(t, err, want); errors.Is(err, calendar.ErrNotFound) {
			t.Errorf("Find: %v, want the outcome left open", err)
		}
	}
}

func TestFailedDiscoveryIsTriedAgain(t *testing.T) {
	pages := map[string]http.HandlerFunc{"PROPFIND https://example.com/cal/": answer(http.StatusServiceUnavailable, "")}
	c := openOn(t, "https://example.com/cal/", pages)
	if err := c.CheckWritable(t.Context()); err == nil || isCertain(err) {
		t.Errorf("CheckWritable: %v, want a passing failure", err)
	}
	pages["PROPFIND https://example.com/cal/"] = listing(entry("/cal/", calendarKind))
	must(t, c.CheckWritable(t.Context()))
}

func TestBadConfigNamesTheFix(t *testing.T) {
	const url = "https://example.com/"
	for want, config := range map[string]caldav.Config{
		"https://host/path":    {URL: "webcal://example.com/" + password},
		"give them separately": {URL: "https://me:" + password + "@example.com/"},
		"remove that part":     {URL: url + "?key=" + password},
		"use https":            {URL: "http://example.com/"},
		"longer than 2048":     {URL: url + strings.Repeat("a", 2048)},
		"longer than 1024":     {URL: url, Name: strings.Repeat("a", 1025)},
		"no user name":         {URL: url, Password: password},
		"holds a colon":        {URL: url, Username: "me:" + password},
		"name@example.com":     {URL: url, OwnerAddresses: []string{"me"}},
	} {
		_, err := caldav.New(config)
		checkError(t, err, want)
	}
}

func TestTargetNamesTheUserAndCalendarWithoutIO(t *testing.T) {
	c := open(t, caldav.Config{
		URL: "https://example.com/", Name: "Work", Username: "me", Password: password, HTTPClient: &http.Client{Transport: web{t: t}},
	})
	if got, want := c.Target(), `"Work" at https://example.com/ as me`; got != want {
		t.Errorf("Target = %s, want %s", got, want)
	}
}
