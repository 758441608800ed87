package openmeteo_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/providers/openmeteo"
)

const parises = `{"results":[
{"id":1,"name":"Paris","latitude":48.85341,"longitude":2.3488,"timezone":"Europe/Paris","admin1":"Île-de-France","country":"France","country_code":"FR"},
{"id":2,"name":"Paris","latitude":33.66094,"longitude":-95.55551,"timezone":"America/Chicago","admin1":"Texas","country":"United States","country_code":"US"},
{"id":3,"name":"Paris\n\u202eIsland","latitude":0,"longitude":1,"timezone":"UTC"},
{"id":4,"name":"No zone","latitude":1,"longitude":1},
{"id":5,"name":"Unknown zone","latitude":1,"longitude":1,"timezone":"Mars/Olympus"},
{"id":6,"name":"No latitude","longitude":1,"timezone":"UTC"},
{"id":7,"name":"Off the map","latitude":91,"longitude":1,"timezone":"UTC"}]}`

func searchIn(t *testing.T, status int, body, search string) ([]openmeteo.Match, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Get("name") != "Paris" || query.Get("apikey") != "s3cret" {
			t.Errorf("asked for %s", r.URL)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	geocoder, err := openmeteo.NewGeocoder(openmeteo.GeocoderConfig{URL: server.URL, APIKey: "s3cret"})
	if err != nil {
		t.Fatal(err)
	}
	return geocoder.Search(t.Context(), search)
}

func TestSearchKeepsTheUsablePlacesInTheArea(t *testing.T) {
	all := []openmeteo.Match{
		{ID: 1, Name: "Paris, Île-de-France, France", Place: openmeteo.Place{Latitude: 48.85341, Longitude: 2.3488}, Timezone: "Europe/Paris"},
		{ID: 2, Name: "Paris, Texas, United States", Place: openmeteo.Place{Latitude: 33.66094, Longitude: -95.55551}, Timezone: "America/Chicago"},
		{ID: 3, Name: "Paris Island", Place: openmeteo.Place{Longitude: 1}, Timezone: "UTC"},
	}
	for search, want := range map[string][]openmeteo.Match{
		" Paris, ": all, "Paris,fr": all[:1], "Paris, texas, United  States": all[1:2], "Paris, Texas, France": nil,
	} {
		if got, err := searchIn(t, http.StatusOK, parises, search); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v (%v), want %v", search, got, err, want)
		}
	}
	if got, err := searchIn(t, http.StatusOK, `{"generationtime_ms":0.4}`, "Paris"); err != nil || got != nil {
		t.Errorf("no results gives %v, %v", got, err)
	}
	many := `{"results":[` + strings.Repeat(`{"id":1,"name":"P","latitude":1,"longitude":1,"timezone":"UTC"},`, 20) + `{}]}`
	if got, err := searchIn(t, http.StatusOK, many, "Paris"); err != nil || len(got) != openmeteo.MaxMatches {
		t.Errorf("20 results give %d, %v", len(got), err)
	}
}

func TestSearchFailuresNameTheCauseAndNotTheKey(t *testing.T) {
	for _, c := range []struct {
		status             int
		body, search, want string
	}{
		{400, `{"error":true,"reason":"bad key s3cret"}`, "Paris", "check the geocoding URL and key (HTTP 400: bad key [key])"},
		{429, "", "Paris", "request limit is used up"},
		{200, "<html>", "Paris", "not a list of places"},
		{200, parises, "P", "2 to 100 characters"},
		{200, parises, "48.8, 2.3", "not a place's name"},
		{200, parises, strings.Repeat("é", 101), "2 to 100 characters"},
	} {
		if _, err := searchIn(t, c.status, c.body, c.search); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
