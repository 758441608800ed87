package concierge_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t testing.TB, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func codeOf[T any](_ T, err error) string {
	if refusal, ok := errors.AsType[*agent.Refusal](err); ok {
		return string(refusal.Reason.Code)
	}
	return fmt.Sprint(err)
}

// friday is two days before New York's clocks go back.
var friday = time.Date(2026, 10, 30, 13, 45, 0, 0, time.UTC)

func salon() concierge.Provider {
	return concierge.Provider{
		ID: "salon", Name: "The Salon", Timezone: "America/New_York", Minutes: map[concierge.Service]int{concierge.Haircut: 45},
		Hours: []string{"Fri-Mon 9:00-11:00", "sat 14:00-15:00"}, Closed: []string{"2026-11-02"},
	}
}

type fixedWeather openmeteo.Weather

func (w fixedWeather) Weather(context.Context, openmeteo.Place) (openmeteo.Weather, error) {
	return openmeteo.Weather(w), nil
}

func (fixedWeather) Attribution() string { return "A test" }

// desk is the concierge's tools, as one user calls them.
type desk struct {
	t                   testing.TB
	weather, list, book agent.Tool
	user                agent.User
}

func newDesk(t testing.TB) desk { return deskOn(t, filepath.Join(t.TempDir(), "diary.db")) }

func deskOn(t testing.TB, path string) desk {
	other := salon()
	other.ID = "other"
	standIns, diary := must(demo.Start(demo.Options{})), must(concierge.NewDiary(path, []concierge.Provider{salon(), other}))
	t.Cleanup(func() { _, _ = standIns.Close(), diary.Close() })
	tools := must(concierge.New(concierge.Config{
		Model: assenttest.Script(), Diary: diary, Now: func() time.Time { return friday },
		Geocoder: must(openmeteo.NewGeocoder(openmeteo.GeocoderConfig{URL: standIns.GeocodingURL()})),
		Forecast: fixedWeather{Celsius: new(-40.0), WindKmh: new(100.0), Days: []openmeteo.Day{{Date: "2026-10-30", HighCelsius: new(100.0), Sky: "fog"}}},
	})).Tools
	return desk{t: t, weather: tools[0], list: tools[1], book: tools[2], user: agent.User{ID: "first"}}
}

func (d desk) as(id string) desk {
	d.user.ID = id
	return d
}

func (d desk) bind(tool agent.Tool, arguments string) (*agent.Handler, json.RawMessage) {
	handler := must(tool.Handler())
	bound, invalid := handler.Parameters.Bind(arguments, d.user)
	if invalid != nil {
		d.t.Fatal(invalid)
	}
	return handler, bound.Arguments
}

func read[T any](d desk, tool agent.Tool, arguments string) (result T, err error) {
	handler, bound := d.bind(tool, arguments)
	output, err := handler.Read(d.t.Context(), d.user, bound)
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	return result, err
}

func (d desk) bookings() []concierge.Booking {
	return must(read[concierge.Listing](d, d.list, `{}`)).Bookings
}

func (d desk) openTimes(date string) (times []string) {
	for _, start := range must(read[concierge.Listing](d, d.list, `{"service_type":"haircut","date":"`+date+`"}`)).Providers[0].OpenTimes {
		times = append(times, start.Format("15:04Z07"))
	}
	return times
}

func call(action, start, more string) string {
	if start != "" {
		more += `,"requested_time":"` + start + `"`
	}
	return `{"action":"` + action + `","service_type":"haircut","provider_id":"salon"` + more + `}`
}

// propose returns a function that executes the proposal, with no recheck by the runtime.
func (d desk) propose(arguments string) (func() (agent.Done, error), error) {
	handler, bound := d.bind(d.book, arguments)
	draft, err := handler.Propose(d.t.Context(), d.user, bound)
	return func() (agent.Done, error) {
		return handler.Execute(d.t.Context(), agent.Operation{ID: rand.Text(), User: d.user, Draft: draft}, bound)
	}, err
}

func (d desk) do(arguments string) string { return must(must(d.propose(arguments))()).Receipt }

const nine, halfPastNine = "2026-10-31T09:00:00-04:00", "2026-10-31T09:30:00-04:00"

func TestBookingIsSafeToRetry(t *testing.T) {
	d := newDesk(t)
	err := assenttest.CheckWrite(t.Context(), assenttest.WriteCase{
		Tool: d.book, User: d.user,
		Arguments: `{"action":"book","service_type":"haircut","provider_id":"salon","requested_time":"2026-10-31T09:00:00-04:00"}`,
		Effects:   func() int { return len(d.bookings()) },
	})
	equal(t, "book", err, "<nil>")

	moved := func() int { return d.bookings()[0].StartsAt.Minute() / 30 }
	equal(t, "reschedule", assenttest.CheckWrite(t.Context(), assenttest.WriteCase{Tool: d.book, User: d.user, Arguments: call("reschedule", halfPastNine, ""), Effects: moved}), "<nil>")
	gone := func() int { return -len(d.bookings()) }
	equal(t, "cancel", assenttest.CheckWrite(t.Context(), assenttest.WriteCase{Tool: d.book, User: d.user, Arguments: call("cancel", "", ""), Effects: gone}), "<nil>")
}

func TestOpeningHours(t *testing.T) {
	d := newDesk(t)
	equal(t, "the rest of today", d.openTimes("2026-10-30"), "[10:00-04]")
	equal(t, "two spans", d.openTimes("2026-10-31"), "[09:00-04 09:30-04 10:00-04 14:00-04]")
	equal(t, "after the clocks change", d.openTimes("2026-11-01"), "[09:00-05 09:30-05 10:00-05]")
	equal(t, "a holiday and a day off", append(d.openTimes("2026-11-02"), d.openTimes("2026-11-03")...), "[]")
	for start, want := range map[string]string{
		"2026-10-31T10:15:00-04:00": "<nil>", "2026-11-01T03:00:00+14:00": "<nil>",
		"2026-10-31T10:16:00-04:00": "not_open", "2026-11-01T09:00:00-04:00": "not_open", "2026-11-02T09:00:00-05:00": "not_open",
		"2026-10-30T09:30:00-04:00": "not_open", "2027-11-06T09:00:00-04:00": "not_open",
		"2026-10-31T09:00:30-04:00": "invalid_arguments", "": "invalid_arguments",
	} {
		equal(t, start, codeOf(d.propose(call("book", start, ""))), want)
	}
	equal(t, "another service", codeOf(d.propose(strings.Replace(call("book", nine, ""), "haircut", "massage", 1))), "not_found")
}

func TestNoDoubleBooking(t *testing.T) {
	path := filepath.Join(t.TempDir(), "diary.db")
	var rivals []func() (agent.Done, error)
	for i := range 6 {
		rivals = append(rivals, must(deskOn(t, path).as(fmt.Sprint(i)).propose(call("book", []string{nine, halfPastNine}[i%2], ""))))
	}
	codes := make([]string, len(rivals))
	var group sync.WaitGroup
	for i, rival := range rivals {
		group.Go(func() { codes[i] = codeOf(rival()) })
	}
	group.Wait()
	equal(t, fmt.Sprint(codes), []int{strings.Count(fmt.Sprint(codes), "<nil>"), strings.Count(fmt.Sprint(codes), "slot_taken")}, "[1 5]")

	d := newDesk(t)
	d.do(call("book", nine, ""))
	equal(t, "left open", d.as("second").openTimes("2026-10-31"), "[10:00-04 14:00-04]")
	equal(t, "back to back", codeOf(d.as("second").propose(call("book", "2026-10-31T09:45:00-04:00", ""))), "<nil>")
	elsewhere := strings.Replace(call("book", halfPastNine, ""), "salon", "other", 1)
	equal(t, "in two places at once", codeOf(d.propose(elsewhere))+" "+codeOf(d.as("second").propose(elsewhere)), "slot_taken <nil>")
}

func TestOnlyTheOwnerChangesABookingAndOnlyAsApproved(t *testing.T) {
	d := newDesk(t)
	d.do(call("book", nine, `,"notes":"short, please"`))
	confirmation := d.bookings()[0].Confirmation
	which := `,"confirmation_number":"` + confirmation + `"`
	stranger := d.as("second")
	equal(t, "a stranger", []any{stranger.bookings(), codeOf(stranger.propose(call("cancel", "", which+`,"customer_id":"first"`)))}, "[[] not_found]")

	stale := must(d.propose(call("cancel", "", which)))
	equal(t, "moving", d.do(call("reschedule", halfPastNine, which)),
		"Your haircut at The Salon on Sat 31 Oct 2026, 09:30–10:15 (America/New_York) is rescheduled. Confirmation number: "+confirmation)
	equal(t, "cancelling it as it was", codeOf(stale()), "changed")
	equal(t, "notes", d.bookings()[0].Notes, "short, please")
	d.do(call("book", "2026-10-31T14:00:00-04:00", ""))
	equal(t, "which of two", codeOf(d.propose(call("cancel", "", ""))), "invalid_arguments")
	d.do(call("cancel", "", which))
	equal(t, "open again", stranger.openTimes("2026-10-31"), "[09:00-04 09:30-04 10:00-04]")
}

func TestWeather(t *testing.T) {
	d := newDesk(t)
	r := must(read[concierge.Report](d, d.weather, `{"location":"Paris","units":"imperial","include_forecast":true}`))
	equal(t, "imperial", []any{r.Place, r.OtherPlaces, *r.Temperature, *r.Wind, *r.Forecast[0].High}, "[Paris, Île-de-France, France [Paris, Texas, United States] -40 62.1 212]")
	equal(t, "unknown figures", []any{r.Conditions, r.Humidity, r.Chance, r.Forecast[0].Low}, "[unknown <nil> <nil> <nil>]")
	equal(t, "no such town", codeOf(read[concierge.Report](d, d.weather, `{"location":"Atlantis"}`)), "not_found")
	equal(t, "no location", codeOf(read[concierge.Report](d, d.weather, `{}`)), string(schemas.CodeProfileMissing))
	d.user.Profile = demo.Profile()
	r = must(read[concierge.Report](d, d.weather, `{}`))
	equal(t, "the defaults", []any{r.Place, *r.Wind, r.WindUnit, len(r.Forecast)}, "[your location 100 km/h 0]")
}

func TestMistakesInProviders(t *testing.T) {
	for want, spoil := range map[string]func(*concierge.Provider){
		"same id":         func(p *concierge.Provider) { p.ID = "salon" },
		"not a time zone": func(p *concierge.Provider) { p.Timezone = "" },
		`offers "shave"`:  func(p *concierge.Provider) { p.Minutes["shave"] = 10 },
		`"mon 9:00-5:00"`: func(p *concierge.Provider) { p.Hours[0] = "mon 9:00-5:00" },
		`"12/25"`:         func(p *concierge.Provider) { p.Closed[0] = "12/25" },
	} {
		spoilt := salon()
		spoilt.ID = "second"
		spoil(&spoilt)
		if _, err := concierge.NewDiary("unused", []concierge.Provider{salon(), spoilt}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for text, want := range map[string]string{
		"\ufeff{\"providers\":[]}\r\n":                        "<nil>",
		"{\"providers\":[\n{\"minutes\":{\"haircut\":0.5}}]}": "line 2: providers.minutes must be a whole number, not this number 0.5",
		`{"providers":[{"hour":[]}]}`:                         `the field "hour" is not known where it stands: correct or remove it`,
		"{}\n{}":                                              "line 1: more follows the object: put all the records in one",
		"{" + strings.Repeat(" ", 1<<20) + "}":                "the file is larger than 1 MiB: make it smaller",
	} {
		equal(t, "reading", codeOf(concierge.ReadProviders(strings.NewReader(text))), want)
	}
}

// The tutorial's code compiles because each block is an excerpt of a file that does.
func TestTheTutorialQuotesTheCode(t *testing.T) {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	var code string
	for _, path := range append(must(filepath.Glob("*.go")), "../../cmd/assent/concierge_example_test.go") {
		code += squeeze(string(must(os.ReadFile(path))))
	}
	blocks := strings.Split(string(must(os.ReadFile("../../docs/tutorial.md"))), "```go\n")[1:]
	if len(blocks) == 0 {
		t.Fatal("the tutorial has no code")
	}
	for _, block := range blocks {
		if excerpt, _, _ := strings.Cut(block, "```"); !strings.Contains(code, squeeze(excerpt)) {
			t.Errorf("this is not in the code:\n%s", excerpt)
		}
	}
}
