package googlecalendar_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/assent/assent/providers/googlecalendar"
)

// accounts is Google's token endpoint, and the user's browser.
type accounts struct {
	t          *testing.T
	clientFile string
	asked      url.Values
	issued     map[string]string
	refresh    http.HandlerFunc
	refreshes  int
}

func newAccounts(t *testing.T) *accounts {
	identity, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"email": me}).SignedString([]byte("key"))
	must(t, err)
	a := &accounts{
		t:       t,
		issued:  map[string]string{"access_token": "secret-first", "refresh_token": "secret-refresh", "id_token": identity},
		refresh: reply(http.StatusOK, `{"access_token":"`+tokenPrefix+me+`","expires_in":3600}`),
	}
	server := httptest.NewServer(a)
	t.Cleanup(server.Close)
	a.clientFile = file(t, fmt.Sprintf(`{"installed":{"client_id":"id","client_secret":"secret-client","auth_uri":"%s/auth","token_uri":"%[1]s/token"}}`, server.URL))
	return a
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.json")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (a *accounts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	proven := oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == a.asked.Get("code_challenge")
	switch {
	case r.FormValue("client_secret") != "secret-client":
		reply(http.StatusUnauthorized, `{"error":"invalid_client"}`)(w, r)
	case r.FormValue("refresh_token") == "secret-refresh":
		a.refreshes++
		a.refresh(w, r)
	case proven && r.FormValue("code") == "right" && r.FormValue("redirect_uri") == a.asked.Get("redirect_uri"):
		text, _ := json.Marshal(a.issued)
		reply(http.StatusOK, string(text))(w, r)
	default:
		reply(http.StatusBadRequest, `{"error":"invalid_grant"}`)(w, r)
	}
}

// login has the browser come back with each query in turn, STATE standing for the real state.
func (a *accounts) login(queries ...string) (googlecalendar.Grant, error) {
	return googlecalendar.Login(a.t.Context(), googlecalendar.LoginConfig{ClientFile: a.clientFile, ShowURL: func(shown string) {
		link, err := url.Parse(shown)
		must(a.t, err)
		a.asked = link.Query()
		for _, query := range queries {
			must(a.t, a.comeBack(strings.Replace(query, "STATE", a.asked.Get("state"), 1)))
		}
	}})
}

func (a *accounts) comeBack(query string) error {
	request, err := http.NewRequestWithContext(a.t.Context(), http.MethodGet, a.asked.Get("redirect_uri")+"?"+query, nil)
	must(a.t, err)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

const approved = "state=STATE&code=right"

func TestLoginToFirstEvent(t *testing.T) {
	a := newAccounts(t)
	grant, err := a.login("code=forged", "state=stale&code=forged", approved)
	must(t, err)
	const prefix = "https://www.googleapis.com/auth/calendar.events."
	if a.asked.Get("scope") != prefix+"freebusy "+prefix+"owned openid email" || a.asked.Get("access_type") != "offline" ||
		a.asked.Get("code_challenge_method") != "S256" || !strings.HasPrefix(a.asked.Get("redirect_uri"), "http://127.0.0.1:") {
		t.Errorf("asked for %v", a.asked)
	}
	if printed := fmt.Sprintf("%v %+v %#v", grant, grant, grant); strings.Contains(printed, "secret") {
		t.Errorf("the grant prints as %s", printed)
	}
	path := filepath.Join(t.TempDir(), "new", "google.json")
	must(t, grant.Save(path))
	loaded, err := googlecalendar.LoadGrant(path)
	must(t, err)
	g := newGoogle(t)
	createWalk(t, g.open(googlecalendar.Config{Account: loaded.Account(), TokenSource: loaded.TokenSource(nil)}))
	if a.refreshes != 1 || g.events[me+" "+operation].Summary != "Walk" {
		t.Errorf("%d refreshes and events %v, want 1 and the walk", a.refreshes, g.events)
	}
}

func TestLoginThatFallsShortGivesNoGrant(t *testing.T) {
	for want, c := range map[string]struct{ query, field, value string }{
		"access_denied":    {query: "state=STATE&error=access_denied"},
		"invalid_grant":    {query: "state=STATE&code=wrong"},
		"tick every box":   {approved, "scope", "openid email " + googlecalendar.Scopes(false)[0]},
		"no lasting grant": {approved, "refresh_token", ""},
		"which account":    {approved, "id_token", ""},
	} {
		a := newAccounts(t)
		a.issued[c.field] = c.value
		_, err := a.login(c.query)
		checkError(t, err, want)
	}
}

func TestLoginTimesOut(t *testing.T) {
	_, err := googlecalendar.Login(t.Context(), googlecalendar.LoginConfig{
		ClientFile: newAccounts(t).clientFile, ShowURL: func(string) {}, Timeout: time.Millisecond,
	})
	checkError(t, err, "not finished within 1ms")
}

func TestWrongClientFileNamesTheFix(t *testing.T) {
	for want, path := range map[string]string{
		"Desktop app":       filepath.Join(t.TempDir(), "missing.json"),
		"not a JSON file":   file(t, "secret-client"),
		"at most 64 KiB":    file(t, strings.Repeat(" ", googlecalendar.MaxFileBytes)+"{}"),
		"not that of a des": file(t, `{"web":{"client_id":"id"}}`),
		"token_uri: plain":  file(t, `{"installed":{"client_id":"id","auth_uri":"http://127.0.0.1:1/","token_uri":"http://example.com/"}}`),
	} {
		_, err := googlecalendar.Login(t.Context(), googlecalendar.LoginConfig{ClientFile: path, ShowURL: func(string) { t.Fatal("the sign-in began") }})
		checkError(t, err, want)
	}
}

func TestOnlyADeadGrantAsksForSignIn(t *testing.T) {
	a := newAccounts(t)
	grant, err := a.login(approved)
	must(t, err)
	check := func() error {
		return newGoogle(t).open(googlecalendar.Config{TokenSource: grant.TokenSource(nil)}).CheckWritable(t.Context())
	}
	a.refresh = reply(http.StatusBadRequest, `{"error":"invalid_grant","error_description":"secret-refresh is revoked"}`)
	checkError(t, check(), "run `assent login google`")
	a.refresh = reply(http.StatusServiceUnavailable, "secret-refresh")
	checkError(t, check(), "try again")
}

func TestGrantFileIsOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	grant, err := newAccounts(t).login(approved)
	must(t, err)
	path := file(t, "an earlier grant")
	must(t, os.Chmod(path, 0o644))
	must(t, grant.Save(path))
	left, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || len(left) != 1 {
		t.Errorf("saved %v, %v among %v; want one file with mode 600", info, err, left)
	}
	must(t, os.Chmod(path, 0o640))
	_, err = googlecalendar.LoadGrant(path)
	checkError(t, err, "chmod 600")
}

func TestMissingOrDamagedGrantAsksForSignIn(t *testing.T) {
	for _, path := range []string{filepath.Join(t.TempDir(), "missing.json"), file(t, `{"refresh_token":`), file(t, "{}")} {
		if _, err := googlecalendar.LoadGrant(path); !errors.Is(err, googlecalendar.ErrSignIn) {
			t.Errorf("LoadGrant: %v, want ErrSignIn", err)
		}
	}
}
