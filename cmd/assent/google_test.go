package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"
)

// fakeGoogle signs anyone in as me@example.com. That calendar is busy from 09:00, and the team's from 10:00.
func fakeGoogle(t *testing.T) string {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /auth", func(w http.ResponseWriter, r *http.Request) {
		back := url.Values{"code": {"the-code"}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+back.Encode(), http.StatusFound)
	})
	routes.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("code") != "the-code" && r.FormValue("refresh_token") != "refresh-s3cret" {
			t.Errorf("a token was asked for with %v", r.Form)
		}
		encode := base64.RawURLEncoding.EncodeToString
		identity := encode([]byte(`{"alg":"RS256"}`)) + "." + encode([]byte(`{"email":"me@example.com"}`)) + "."
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"access-s3cret","token_type":"Bearer","expires_in":3600,"refresh_token":"refresh-s3cret","id_token":%q}`, identity)
	})
	routes.HandleFunc("POST /calendar/freeBusy", func(w http.ResponseWriter, r *http.Request) {
		var query struct{ Items []struct{ ID string } }
		if json.NewDecoder(r.Body).Decode(&query) != nil || len(query.Items) != 1 || r.Header.Get("Authorization") != "Bearer access-s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		hour := map[string]string{"me@example.com": "09", "team@example.com": "10"}[query.Items[0].ID]
		fmt.Fprintf(w, `{"calendars":{%q:{"busy":[{"start":"2020-01-01T%s:00:00Z","end":"2020-01-01T11:00:00Z"}]}}}`, query.Items[0].ID, hour)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

func TestGoogleSignInAndRead(t *testing.T) {
	t.Parallel()
	google := fakeGoogle(t)
	u := newUser(t).with("ASSENT_GOOGLE_ENDPOINT="+google+"/calendar/", "ASSENT_TIMEZONE=UTC")
	u.write("client.json", fmt.Sprintf(`{"installed":{"client_id":"id","client_secret":"client-s3cret","auth_uri":"%s/auth","token_uri":"%[1]s/token"}}`, google))
	read := func(calendar string) result {
		return u.run("", "call", "list_calendar_events", someWindow, "--calendar", calendar).prints(0, "s3cret")
	}
	read("google").exits(1, "run `assent login google`")
	u.run("", "login", "google").exits(1, "give --client FILE")

	login := u.start("login", "google", "--client", "client.json")
	login.expect("state=")
	printed, _ := login.stdout.read()
	visit, err := http.NewRequestWithContext(t.Context(), http.MethodGet, regexp.MustCompile(`http://\S+`).FindString(printed), http.NoBody)
	must(t, err)
	page, err := http.DefaultClient.Do(visit)
	must(t, err)
	must(t, page.Body.Close())
	login.finish().succeeds("Signed in as me@example.com").prints(0, "s3cret")

	read("google").succeeds("2020-01-01T09:00:00Z", `"range_complete": true`)
	read("google:team@example.com").succeeds("2020-01-01T10:00:00Z", `"range_complete": true`)
	read("google:team").exits(1, "not a Google calendar id")
	u.run("", "chat", "--calendar", "google", "--model", "any").succeeds("google:me@example.com").prints(0, "s3cret")
}
