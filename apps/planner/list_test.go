package planner_test

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

const calendarOnly = "16:00 17:30 18:30 19:00 19:30"

func TestReferenceFlow(t *testing.T) {
	span := func(start, end string) string {
		return `{"starts_at":"` + sunday(start) + `","ends_at":"` + sunday(end) + `"`
	}
	want := `{"ok":true,"timezone":"Asia/Dubai",` +
		`"events":[` + span("16:30", "17:15") + `,"busy":true},` + span("18:00", "18:30") + `,"busy":true}],"range_complete":true,` +
		`"free_windows":[` + span("16:00", "16:30") + `},` + span("17:15", "18:00") + `},` + span("18:30", "20:00") + `}],` +
		`"forecast_checked":true,"rain_threshold_percent":30,"rain":[` + span("17:00", "18:00") + `,"rain_chance_percent":70,"dry":false}],` +
		`"dry_windows":[` + span("16:00", "16:30") + `},` + span("18:30", "20:00") + `}],` +
		`"candidates":[` + span("16:00", "16:30") + `},` + span("18:30", "19:00") + `},` + span("19:00", "19:30") + `},` + span("19:30", "20:00") + `}],` +
		`"tie_break":"earliest","rainy_candidates":[` + span("17:30", "18:00") + `}],"attribution":"` + openmeteo.Attribution + `",` +
		`"withheld":"event titles, attendees and notes"}`
	w := newWorld(t)
	for _, arguments := range []string{
		`{"starts_at":"2026-07-19T16:00:00+04:00","ends_at":"2026-07-19T20:00:00+04:00"}`,
		`{"starts_at":"2026-07-19T12:00:00Z","ends_at":"2026-07-19T09:00:00-07:00","timezone":"Europe/Paris"}`,
	} {
		if got := string(must(w.read(planner.ListTool, arguments))); got != want {
			t.Errorf("%s gave\n%s\nwant\n%s", arguments, got, want)
		}
	}
	must(w.read(planner.ForecastTool, `{"date":"2026-07-19"}`))
	must(w.propose(walk("16:00", "16:30")))
	if got := w.requests.Load(); got != 1 {
		t.Errorf("the three tools made %d forecast requests, want 1", got)
	}
}

func TestWakingHours(t *testing.T) {
	const monday = "2026-07-20T00:00:00+04:00"
	for name, c := range map[string]struct {
		start, end string
		minutes    int
		want       string
		limited    bool
	}{
		"a whole day":              {sunday("00:00"), monday, 480, "08:00 08:30", true},
		"a day that ends at 23:59": {sunday("18:00"), sunday("23:59"), 60, "18:30 19:00", true},
		"before nine":              {sunday("00:00"), sunday("09:00"), 30, "08:00 08:30", true},
		"an evening, as named":     {sunday("19:00"), sunday("21:30"), 60, "19:00 19:30 20:00 20:30", false},
		"an early morning":         {sunday("06:00"), sunday("07:00"), 30, "06:00 06:30", false},
		"from 22:00 on":            {sunday("22:00"), monday, 60, "22:00 22:30 23:00", false},
		"across midnight":          {sunday("23:00"), "2026-07-20T01:00:00+04:00", 60, "23:00 23:30 00:00", false},
		"overnight and beyond":     {sunday("19:00"), "2026-07-20T09:00:00+04:00", 60, "19:00 08:00", true},
		"one slot off the grid":    {sunday("22:10"), sunday("22:55"), 45, "22:10", false},
		"one slot that is busy":    {sunday("16:15"), sunday("16:45"), 30, "", false},
	} {
		t.Run(name, func(t *testing.T) {
			schedule := newWorld(t).list(c.start, c.end, c.minutes)
			wantCandidates(t, schedule, c.want)
			if (schedule.WakingHours == "08:00-20:00") != c.limited {
				t.Errorf("waking_hours is %q", schedule.WakingHours)
			}
		})
	}
}

func TestAWeekShowsEachDayAndSaysThatItWasCut(t *testing.T) {
	schedule := newWorld(t).list(sunday("02:00"), "2026-07-26T02:00:00+04:00", 30)
	var want []string
	for _, date := range strings.Fields("19 20 21 22 23 24 25") {
		for _, clock := range strings.Fields("08:00 08:30 09:00 09:30 10:00 10:30") {
			want = append(want, date+"T"+clock)
		}
	}
	if got := starts(schedule.Candidates, "02T15:04"); got != strings.Join(want, " ") || schedule.Cut["candidates"] != 7*24-4 {
		t.Errorf("got %s, cut from %v", got, schedule.Cut)
	}
}

func TestSettings(t *testing.T) {
	for threshold, want := range map[int]string{70: "16:00 18:30", 71: "16:00 17:30 18:30", 10: ""} {
		w := newWorld(t)
		w.config.RainThreshold, w.config.DayStarts, w.config.DayEnds = threshold, "16:00", "19:00"
		wantCandidates(t, w.list(sunday("00:00"), sunday("23:59"), 30), want)
	}
}

func TestThePastIsReadButNotOffered(t *testing.T) {
	w := newWorld(t)
	w.now = instant("2026-09-01T00:00:00Z")
	past := w.listReference()
	if len(past.Events) != 2 || !past.RangeComplete || len(past.Candidates)+len(past.FreeWindows) > 0 || w.requests.Load() > 0 {
		t.Errorf("got %+v after %d forecast requests", past, w.requests.Load())
	}
	w.now = instant(sunday("18:30")).Add(time.Second)
	wantCandidates(t, w.listReference(), "19:00 19:30")
}

func TestChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, start, end, want string }{
		{"America/New_York", "2027-03-14T01:00:00-05:00", "2027-03-14T04:00:00-04:00", "01:00-05:00 01:30-05:00 03:00-04:00 03:30-04:00"},
		{"America/New_York", "2026-11-01T01:00:00-04:00", "2026-11-01T02:00:00-05:00", "01:00-04:00 01:30-04:00 01:00-05:00 01:30-05:00"},
		{"Australia/Lord_Howe", "2026-10-04T01:00:00+10:30", "2026-10-04T03:00:00+11:00", "01:00+10:30 01:30+10:30 02:30+11:00"},
		// This day starts at 01:00.
		{"America/Santiago", "2026-09-06T00:00:00-04:00", "2026-09-06T09:00:00-03:00", "08:00-03:00 08:30-03:00"},
	} {
		w := newWorld(t)
		w.user.Profile["timezone"], w.now = c.zone, instant(c.start).Add(-time.Hour)
		if got := starts(w.list(c.start, c.end, 30).Candidates, "15:04Z07:00"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.zone, got, c.want)
		}
	}
}

func TestWithoutAForecastTheChoiceIsCalendarOnly(t *testing.T) {
	for cause, c := range map[string]struct {
		change   func(*world)
		requests int32
	}{
		"service failed":    {func(w *world) { w.forecastStatus = http.StatusServiceUnavailable }, 1},
		"limit is used up":  {func(w *world) { w.forecastStatus = http.StatusTooManyRequests }, 1},
		"no figures":        {func(w *world) { w.setChances(nil, nil) }, 1},
		"that far ahead":    {func(w *world) { w.now = w.now.AddDate(0, -1, 0) }, 0},
		"no valid location": {func(w *world) { delete(w.user.Profile, "longitude") }, 0},
		"failed": {func(w *world) {
			w.config.Forecast = forecastFunc(func(context.Context) ([]openmeteo.Hour, error) { panic("bug") })
		}, 0},
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorld(t)
			c.change(w)
			schedule := w.listReference()
			wantCandidates(t, schedule, calendarOnly)
			if schedule.ForecastChecked || len(schedule.DryWindows) > 0 || !strings.Contains(schedule.ForecastProblem, cause) || w.requests.Load() != c.requests {
				t.Errorf("got %+v after %d requests", schedule, w.requests.Load())
			}
			if draft := must(w.propose(walk("16:00", "16:30"))); !strings.Contains(draft.Summary, "The forecast could not be checked.") {
				t.Errorf("the proposal is %q", draft.Summary)
			}
		})
	}
}

func TestANullHourIsNeverDry(t *testing.T) {
	w := newWorld(t)
	w.setChances(new(0), map[string]*int{sunday("16:00"): nil, sunday("19:00"): nil})
	schedule := w.listReference()
	wantCandidates(t, schedule, "17:30 18:30")
	if !schedule.ForecastChecked || schedule.ForecastProblem == "" || len(schedule.Rain) != 2 || schedule.Rain[0].RainChance != nil {
		t.Errorf("got %+v", schedule)
	}

	w = newWorld(t)
	w.setChances(new(90), map[string]*int{sunday("19:00"): nil})
	schedule = w.listReference()
	wantCandidates(t, schedule, "19:00 19:30")
	if schedule.ForecastChecked || len(schedule.DryWindows) > 0 {
		t.Errorf("got %+v", schedule)
	}
}

func TestNoSlotIsBothFreeAndDry(t *testing.T) {
	w := newWorld(t)
	w.setChances(new(30), nil)
	schedule := w.listReference()
	wantCandidates(t, schedule, "")
	if !schedule.ForecastChecked || starts(schedule.RainyCandidates, "15:04") != calendarOnly || !strings.Contains(schedule.Note, "Ask the user") {
		t.Errorf("got %+v", schedule)
	}
}

// In simulated time, the calendar takes two seconds.
func TestTheForecastRunsBesideTheCalendarAndIsNotWaitedForLong(t *testing.T) {
	for forecastTakes, want := range map[time.Duration]time.Duration{2 * time.Second: 2 * time.Second, time.Hour: planner.DefaultForecastWait} {
		w := newWorld(t)
		synctest.Test(t, func(t *testing.T) {
			w.t = t
			ended := make(chan struct{})
			defer close(ended)
			w.calendar = busyFunc{read: func(calendar.Interval) []calendar.Interval { <-time.After(2 * time.Second); return nil }}
			w.config.Forecast = forecastFunc(func(context.Context) ([]openmeteo.Hour, error) { // It ignores its context.
				select {
				case <-time.After(forecastTakes):
				case <-ended:
				}
				return []openmeteo.Hour{{Start: instant(sunday("16:00")), Chance: new(0.0)}}, nil
			})
			began := time.Now()
			schedule := w.list(sunday("16:00"), sunday("17:00"), 30)
			wantCandidates(t, schedule, "16:00 16:30")
			if took := time.Since(began); took != want || schedule.ForecastChecked != (forecastTakes == want) {
				t.Errorf("took %v, want %v; forecast_checked is %v", took, want, schedule.ForecastChecked)
			}
		})
	}
}

func TestAnIncompleteCalendarIsNotFree(t *testing.T) {
	w := newWorld(t)
	w.breakCalendar()
	s := w.listReference()
	if s.RangeComplete || len(s.Problems) != 1 || len(s.Events) != 2 || len(s.FreeWindows)+len(s.DryWindows)+len(s.Candidates)+len(s.RainyCandidates) > 0 {
		t.Errorf("got %+v", s)
	}
	if log := w.log.String(); !strings.Contains(log, "level=WARN") || !strings.Contains(log, secret+".ics") {
		t.Errorf("the log does not name the file: %s", log)
	}
}

func TestAFailedReadKeepsItsCauseButNoFileName(t *testing.T) {
	for want, failure := range map[error]error{
		syscall.EIO: &fs.PathError{Op: "open", Path: secret + ".ics", Err: syscall.EIO},
		nil:         errors.New("cannot parse " + secret),
	} {
		w := newWorld(t)
		w.calendar = faulty{Calendar: w.calendar, busy: failure}
		_, err := w.read(planner.ListTool, window(sunday("16:00"), sunday("20:00"), 30))
		wantFault(t, err)
		if want != nil && !errors.Is(err, want) || !strings.Contains(w.log.String(), secret) {
			t.Errorf("got %v and logged %q", err, w.log.String())
		}
	}
}

func TestTheLargestResultFitsItsShare(t *testing.T) {
	for events, complete := range map[int]bool{1000: true, 5000: false} {
		w := newWorld(t)
		w.chance = func(start time.Time) *int { return new(start.Hour() % 2 * 100) }
		w.calendar = busyFunc{read: func(window calendar.Interval) (busy []calendar.Interval) {
			for i := range events {
				start := window.Start.Add(time.Duration(i*62*24*60/events) * time.Minute)
				busy = append(busy, calendar.Interval{Start: start, End: start.Add(time.Minute)})
			}
			return busy
		}}
		output := must(w.read(planner.ListTool, window(sunday("00:00"), "2026-09-19T00:00:00+04:00", 30)))
		schedule := decode[planner.Schedule](output)
		if len(output) > schemas.MaxResultBytes/2 || schedule.RangeComplete != complete || len(schedule.Cut) != map[bool]int{true: 5, false: 1}[complete] {
			t.Errorf("%d events: %d bytes, range_complete %v, cut %v", events, len(output), schedule.RangeComplete, schedule.Cut)
		}
	}
}

func TestBadReads(t *testing.T) {
	w := newWorld(t)
	for phrase, arguments := range map[string]string{
		"after starts_at":  window(sunday("16:00"), sunday("16:00"), 30),
		"62 days":          window(sunday("00:00"), "2026-09-19T00:01:00+04:00", 30),
		"duration_minutes": window(sunday("16:00"), sunday("20:00"), 0),
		"date-time":        window("2026-07-19T16:00", sunday("20:00"), 30),
	} {
		_, err := w.read(planner.ListTool, arguments)
		wantRefusal(t, err, schemas.CodeInvalidArguments, phrase)
	}
	for _, zone := range []string{"", "Mars/Olympus", "Local"} {
		w.user.Profile["timezone"] = zone
		_, err := w.read(planner.ListTool, window(sunday("16:00"), sunday("20:00"), 30))
		wantRefusal(t, err, schemas.CodeProfileMissing, "timezone")
	}
}

func BenchmarkList(b *testing.B) {
	for name, end := range map[string]string{"reference": sunday("20:00"), "62 days": "2026-09-19T00:00:00+04:00"} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b)
			w.addEvent(sunday("09:00"), sunday("09:15"), "RRULE:FREQ=DAILY")
			handler := handlerOf(w.config, planner.ListTool)
			arguments := must(bind(handler, w.user, window(sunday("16:00"), end, 30)))
			for b.Loop() {
				must(handler.Read(b.Context(), w.user, arguments))
			}
		})
	}
}
