package openmeteo_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/providers/openmeteo"
)

var (
	now   = time.Date(2026, 7, 18, 5, 30, 0, 0, time.UTC)
	noon  = time.Date(2026, 7, 19, 12, 0, 0, 0, time.UTC)
	dubai = openmeteo.Place{Latitude: 25.2048, Longitude: 55.2708}
)

// forecast has rows for 12:00 to 16:00 GMT on the day of noon.
var forecast = fmt.Sprintf(`{"utc_offset_seconds":0,"hourly":{"time":[%d,%d,%d,%d,%d],
	"precipitation_probability":[99,10,70,null,-1],"precipitation":[9,0,1.4,null,0]}}`,
	noon.Unix(), noon.Unix()+3600, noon.Unix()+7200, noon.Unix()+10800, noon.Unix()+14400)

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func newClient(t testing.TB, config openmeteo.Config) *openmeteo.Client {
	t.Helper()
	if config.Now == nil {
		config.Now = func() time.Time { return now }
	}
	client, err := openmeteo.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// serve returns a client of a local server, and the count of its requests.
func serve(t testing.TB, config openmeteo.Config, handler http.HandlerFunc) (*openmeteo.Client, *atomic.Int32) {
	t.Helper()
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	config.URL = server.URL + "/custom/path?models=best_match"
	return newClient(t, config), requests
}

func ask(ctx context.Context, client *openmeteo.Client, place openmeteo.Place) error {
	_, err := client.Rain(ctx, place, noon, noon.Add(time.Hour))
	return err
}

func describe(hours []openmeteo.Hour) (lines []string) {
	figure := func(value *float64) string {
		if value == nil {
			return "?"
		}
		return fmt.Sprint(*value)
	}
	for _, hour := range hours {
		lines = append(lines, hour.Start.Format("15:04 ")+figure(hour.Chance)+" "+figure(hour.Millimetres))
	}
	return lines
}

func TestRowsDescribeThePrecedingHourAndNullsStayUnknown(t *testing.T) {
	client, _ := serve(t, openmeteo.Config{}, reply(200, forecast))
	start := noon.Add(30 * time.Minute).In(time.FixedZone("Kolkata", 19800))
	for range 2 {
		hours, err := client.Rain(t.Context(), dubai, start, start.Add(4*time.Hour))
		want := []string{"12:00 10 0", "13:00 70 1.4", "14:00 ? ?", "15:00 ? 0", "16:00 ? ?"}
		if got := describe(hours); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
		*hours[0].Chance = 55 // The next caller must not see this.
	}
}

func TestRequest(t *testing.T) {
	asked := make(chan string, 1)
	client, _ := serve(t, openmeteo.Config{APIKey: "k3y"}, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.String()
		reply(200, forecast)(w, r)
	})
	if err := ask(t.Context(), client, dubai); err != nil {
		t.Fatal(err)
	}
	want := "/custom/path?apikey=k3y&forecast_days=16&hourly=precipitation%2Cprecipitation_probability" +
		"&latitude=25.2&longitude=55.27&models=best_match&timeformat=unixtime&timezone=GMT"
	if got := <-asked; got != want {
		t.Errorf("asked %s, want %s", got, want)
	}
}

// transport answers in memory.
type transport http.HandlerFunc

func (handle transport) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	handle(recorder, r)
	return recorder.Result(), r.Context().Err()
}

func TestAKeyChoosesTheCommercialHost(t *testing.T) {
	for key, want := range map[string]string{"": "api.open-meteo.com", "k3y": "customer-api.open-meteo.com"} {
		var host string
		client := newClient(t, openmeteo.Config{APIKey: key, Transport: transport(func(w http.ResponseWriter, r *http.Request) {
			host = r.URL.Host
			reply(200, forecast)(w, r)
		})})
		if err := ask(t.Context(), client, dubai); err != nil || host != want {
			t.Errorf("key %q: asked %s (%v), want %s", key, host, err, want)
		}
	}
}

func TestHorizon(t *testing.T) {
	client, requests := serve(t, openmeteo.Config{}, reply(200, forecast))
	horizon := time.Date(2026, 8, 2, 23, 0, 0, 0, time.UTC)
	if _, err := client.Rain(t.Context(), dubai, horizon, horizon.Add(time.Hour)); !errors.Is(err, openmeteo.ErrBeyondHorizon) {
		t.Errorf("at the horizon: %v", err)
	}
	if _, err := client.Rain(t.Context(), dubai, now.Add(-time.Hour), now); !errors.Is(err, openmeteo.ErrPast) {
		t.Errorf("in the past: %v", err)
	}
	for _, place := range []openmeteo.Place{{Latitude: 91}, {Longitude: -181}, {Latitude: math.NaN()}} {
		if err := ask(t.Context(), client, place); err == nil || !strings.Contains(err.Error(), "not a place") {
			t.Errorf("%v: %v", place, err)
		}
	}
	if requests.Load() != 0 {
		t.Errorf("made %d requests, want none", requests.Load())
	}
	hours, err := client.Rain(t.Context(), dubai, now.AddDate(-1, 0, 0), now.AddDate(1, 0, 0))
	if err != nil || !hours[0].Start.Equal(now.Truncate(time.Hour)) || !hours[len(hours)-1].Start.Equal(horizon.Add(-time.Hour)) {
		t.Errorf("two years gave %v, %v; want the current hour to the horizon", describe(hours), err)
	}
}

func TestFailuresNameTheirCauseButNeverTheKey(t *testing.T) {
	const key = "s3cret/key"
	echo := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			reply(status, fmt.Sprintf(`{"error":true,"reason":"bad %s in %s"}`, key, r.URL.RawQuery))(w, r)
		}
	}
	for cause, handler := range map[string]http.HandlerFunc{
		"HTTP 400: bad [key] in apikey=[key]": echo(400),
		"limit is used up; wait":              echo(429),
		"HTTP 200: bad":                       echo(200),
		"try again later (HTTP 503":           reply(503, "<html>overloaded</html>"),
		"not a forecast (invalid":             reply(200, `{"hourly":{"time":[1784462400,Unexpected error while streaming data`),
		"not a forecast (json":                reply(200, `{"hourly":{"time":["2026-07-19T12:00"],"precipitation_probability":[0]}}`),
		"figures are missing":                 reply(200, `{}`),
		"do not match":                        reply(200, `{"hourly":{"time":[3600,7200],"precipitation_probability":[0]}}`),
		"not in GMT":                          reply(200, `{"utc_offset_seconds":14400,"hourly":{"time":[3600],"precipitation_probability":[0]}}`),
		"not whole hours":                     reply(200, `{"hourly":{"time":[1800],"precipitation_probability":[0]}}`),
		"larger than":                         reply(200, forecast+strings.Repeat(" ", 2<<20)),
		"could not be reached":                func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"HTTP 302":                            func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"cut short": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Length", "99999")
			reply(200, forecast)(w, r)
		},
	} {
		client, _ := serve(t, openmeteo.Config{APIKey: key}, handler)
		err := ask(t.Context(), client, dubai)
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q and no key", err, cause)
		}
		if errors.Is(err, openmeteo.ErrRateLimited) != strings.Contains(cause, "limit") {
			t.Errorf("%v: wrong match with ErrRateLimited", err)
		}
	}
}

func TestBadConfig(t *testing.T) {
	for _, config := range []openmeteo.Config{
		{URL: "127.0.0.1/v1/forecast?apikey=s3cret"}, {URL: "ftp://127.0.0.1"}, {URL: "http://%zz?apikey=s3cret"}, {Timeout: -1}, {CacheFor: -1},
	} {
		if _, err := openmeteo.New(config); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}

func BenchmarkCachedDay(b *testing.B) {
	client, _ := serve(b, openmeteo.Config{}, reply(200, forecast))
	for b.Loop() {
		if _, err := client.Rain(b.Context(), dubai, noon, noon.Add(24*time.Hour)); err != nil {
			b.Fatal(err)
		}
	}
}
