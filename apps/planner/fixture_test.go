package planner_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// secret is in the title and the file name of every event.
const secret = "Oncology"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func instant(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

// sunday returns a time on the reference day in Dubai.
func sunday(clock string) string { return "2026-07-19T" + clock + ":00+04:00" }

// unusedModel fills Config.Model; these tests call the tools themselves.
type unusedModel struct{ agent.Model }

func (unusedModel) Name() string { return "unused" }

// world is the reference flow's user, calendar and forecast, on the real providers.
type world struct {
	t      testing.TB
	config planner.Config
	user   agent.User
	now    time.Time
	dir    string
	// calendar starts as the folder in dir.
	calendar calendar.Calendar
	// chance is the forecast for the hour that starts at a time; nil is null.
	chance         func(time.Time) *int
	forecastStatus int
	requests       atomic.Int32
	log            bytes.Buffer
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, now: instant("2026-07-18T09:30:00+04:00"), dir: t.TempDir(), forecastStatus: http.StatusOK}
	w.user = agent.User{ID: "owner", Profile: agent.Profile{"timezone": "Asia/Dubai", "latitude": "25.2048", "longitude": "55.2708"}}
	w.calendar = must(icsfolder.Open(w.dir, icsfolder.Options{}))
	w.addEvent(sunday("16:30"), sunday("17:15"))
	w.addEvent(sunday("18:00"), sunday("18:30"))
	w.setChances(new(10), map[string]*int{sunday("17:00"): new(70)})
	server := httptest.NewServer(http.HandlerFunc(w.serveForecast))
	t.Cleanup(server.Close)
	now := func() time.Time { return w.now }
	w.config = planner.Config{
		Model:    unusedModel{},
		Calendar: func(context.Context, agent.User) (calendar.Calendar, error) { return w.calendar, nil },
		Forecast: must(openmeteo.New(openmeteo.Config{URL: server.URL, Now: now})),
		Logger:   slog.New(slog.NewTextHandler(&w.log, nil)),
		Now:      now,
	}
	return w
}

func (w *world) setChances(usual *int, byStart map[string]*int) {
	w.chance = func(start time.Time) *int {
		for text, chance := range byStart {
			if instant(text).Equal(start) {
				return chance
			}
		}
		return usual
	}
}

func (w *world) serveForecast(response http.ResponseWriter, _ *http.Request) {
	w.requests.Add(1)
	var times []int64
	var chances []*int
	for hour := range 16 * 24 {
		at := w.now.Truncate(24 * time.Hour).Add(time.Duration(hour) * time.Hour)
		times, chances = append(times, at.Unix()), append(chances, w.chance(at.Add(-time.Hour)))
	}
	response.WriteHeader(w.forecastStatus)
	_, _ = fmt.Fprintf(response, `{"hourly":{"time":%s,"precipitation_probability":%s}}`, must(json.Marshal(times)), must(json.Marshal(chances)))
}

func (w *world) addEvent(start, end string, lines ...string) {
	const layout = "20060102T150405Z"
	id := instant(start).UTC().Format(layout)
	w.writeFile(secret+id+".ics", strings.Join(append(append([]string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", "UID:" + id, "SUMMARY:" + secret,
		"DTSTART:" + id, "DTEND:" + instant(end).UTC().Format(layout),
	}, lines...), "END:VEVENT", "END:VCALENDAR", ""), "\r\n"))
}

func (w *world) breakCalendar() {
	w.writeFile(secret+".ics", "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:"+secret+"\r\nDTSTART:soon\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
}

func (w *world) writeFile(name, content string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

func handlerOf(config planner.Config, tool string) *agent.Handler {
	compiled := must(must(planner.New(config)).Compile())
	handler, failure := compiled.Handler(tool, compiled.Settings(agent.User{}).Tool(tool).Kind)
	if failure != nil {
		panic(failure)
	}
	return handler
}

func bind(handler *agent.Handler, user agent.User, arguments string) (json.RawMessage, error) {
	bound, failure := handler.Parameters.Bind(arguments, user)
	if failure != nil {
		return nil, failure
	}
	return bound.Arguments, nil
}

// read runs a read as the model would call it, and checks that no title comes back.
func (w *world) read(tool, arguments string) (json.RawMessage, error) {
	w.t.Helper()
	handler := handlerOf(w.config, tool)
	bound, err := bind(handler, w.user, arguments)
	if err != nil {
		return nil, err
	}
	output, err := handler.Read(w.t.Context(), w.user, bound)
	w.keepsSecret(string(output), err)
	return output, err
}

func (w *world) keepsSecret(output string, err error) {
	w.t.Helper()
	if text := fmt.Sprint(output, err); strings.Contains(text, secret) {
		w.t.Errorf("a title escaped: %s", text)
	}
}

func decode[T any](output json.RawMessage) (result T) {
	if err := json.Unmarshal(output, &result); err != nil {
		panic(err)
	}
	return result
}

func window(start, end string, minutes int) string {
	return fmt.Sprintf(`{"starts_at":%q,"ends_at":%q,"duration_minutes":%d}`, start, end, minutes)
}

func (w *world) list(start, end string, minutes int) planner.Schedule {
	w.t.Helper()
	return decode[planner.Schedule](must(w.read(planner.ListTool, window(start, end, minutes))))
}

func (w *world) listReference() planner.Schedule {
	w.t.Helper()
	return w.list(sunday("16:00"), sunday("20:00"), 30)
}

func starts(spans []planner.Span, layout string) string {
	var texts []string
	for _, span := range spans {
		texts = append(texts, span.StartsAt.Format(layout))
	}
	return strings.Join(texts, " ")
}

func wantCandidates(t testing.TB, schedule planner.Schedule, want string) {
	t.Helper()
	if got := starts(schedule.Candidates, "15:04"); got != want {
		t.Errorf("the candidates are %q, want %q", got, want)
	}
}

func wantRefusal(t testing.TB, err error, code schemas.Code, phrase string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %s with %q", err, code, phrase)
	}
}

// wantFault checks for an error that promises nothing about the outcome.
func wantFault(t testing.TB, err error) {
	t.Helper()
	if _, refused := errors.AsType[*agent.Refusal](err); err == nil || refused || errors.Is(err, agent.ErrAbsent) {
		t.Errorf("got %v, want a plain error", err)
	}
}

// faulty is a calendar whose chosen methods fail.
type faulty struct {
	calendar.Calendar
	busy, writable, create, find error
}

func (f faulty) Busy(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error) {
	read, err := f.Calendar.Busy(ctx, window, zone)
	return read, errors.Join(err, f.busy)
}

func (f faulty) CheckWritable(context.Context) error { return f.writable }

func (f faulty) Create(context.Context, string, calendar.NewEvent) (calendar.Event, error) {
	return calendar.Event{}, f.create
}

func (f faulty) Find(context.Context, string) (calendar.Event, error) {
	return calendar.Event{}, f.find
}

type forecastFunc func(context.Context) ([]openmeteo.Hour, error)

func (f forecastFunc) Rain(ctx context.Context, _ openmeteo.Place, _, _ time.Time) ([]openmeteo.Hour, error) {
	return f(ctx)
}

func (forecastFunc) Attribution() string { return "a test" }

// busyFunc is a calendar that can only be read.
type busyFunc struct {
	calendar.Calendar
	read func(window calendar.Interval) []calendar.Interval
}

func (b busyFunc) Busy(_ context.Context, window calendar.Interval, _ *time.Location) (calendar.Availability, error) {
	return calendar.Availability{Busy: calendar.Clip(window, calendar.Merge(b.read(window)))}, nil
}
