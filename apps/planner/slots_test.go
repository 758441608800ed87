package planner_test

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
)

// TestMain fixes the seed; -rapid.seed chooses another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "19", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// eves are whole hours of UTC, about a day before the zone's clocks change if they ever do.
var eves = []struct{ zone, start string }{
	{"Asia/Dubai", "2026-07-18T00:00:00Z"},
	{"Asia/Kolkata", "2026-07-18T00:00:00Z"},
	{"Asia/Kathmandu", "2026-07-18T00:00:00Z"},
	{"America/New_York", "2026-10-31T06:00:00Z"},
	{"America/St_Johns", "2027-03-13T06:00:00Z"},
	{"America/Santiago", "2026-09-05T04:00:00Z"},
	{"Australia/Lord_Howe", "2026-10-02T16:00:00Z"},
	{"Pacific/Chatham", "2026-09-25T14:00:00Z"},
}

// scene counts its times in minutes from its origin.
type scene struct {
	origin                  time.Time
	start, end, now, length int
	busy                    [][2]int
	// chances holds one figure for each hour; below zero is null.
	chances []int
	// wakingOnly is true of a window of days, and false of one that names its hours.
	wakingOnly bool
}

func (s scene) at(minute int) time.Time { return s.origin.Add(time.Duration(minute) * time.Minute) }

func drawScene(t *rapid.T) scene {
	eve := rapid.SampledFrom(eves).Draw(t, "eve")
	s := scene{origin: instant(eve.start).In(must(agent.LoadZone(eve.zone))), wakingOnly: rapid.Bool().Draw(t, "days")}
	s.start = 23*60 - rapid.IntRange(0, 23*60).Draw(t, "start")
	s.length = rapid.SampledFrom([]int{30, 1, 20, 45, 60, 135}).Draw(t, "length")
	s.end = s.start + rapid.IntRange(s.length+1, 12*60).Draw(t, "span")
	if s.wakingOnly {
		s.end += 25 * 60
	}
	s.now = rapid.IntRange(0, s.end).Draw(t, "now")
	for range rapid.IntRange(0, 8).Draw(t, "events") {
		from := s.start + rapid.IntRange(-60, s.end-s.start).Draw(t, "from")
		s.busy = append(s.busy, [2]int{from, from + rapid.IntRange(1, 150).Draw(t, "lasts")})
	}
	s.chances = rapid.SliceOfN(rapid.SampledFrom([]int{0, 29, 5, 30, 90, -1}), 61, 61).Draw(t, "chances")
	return s
}

func (s scene) free(minute int) bool {
	hour := s.at(minute).Hour()
	return minute >= max(s.start, s.now) && minute < s.end && (!s.wakingOnly || hour >= 8 && hour < 20) &&
		!slices.ContainsFunc(s.busy, func(b [2]int) bool { return minute >= b[0] && minute < b[1] })
}

func (s scene) dry(minute int) bool {
	return s.free(minute) && s.chances[minute/60] >= 0 && s.chances[minute/60] < 30
}

func (s scene) notRainy(minute int) bool { return s.free(minute) && s.chances[minute/60] < 30 }

// slots tries every minute as a start, and every minute of the slot against the condition.
func (s scene) slots(holds func(int) bool) (slots []planner.Span) {
	run := 0
	for minute := range s.end {
		if run++; !holds(minute) {
			run = 0
		}
		if start := s.at(minute + 1 - s.length); run >= s.length && start.Minute()%30 == 0 {
			slots = append(slots, planner.Span{StartsAt: start, EndsAt: s.at(minute + 1)})
		}
	}
	return slots
}

func (s scene) windows(holds func(int) bool) (windows []planner.Span) {
	for minute := range s.end {
		if holds(minute) {
			if !holds(minute - 1) {
				windows = append(windows, planner.Span{StartsAt: s.at(minute)})
			}
			windows[len(windows)-1].EndsAt = s.at(minute + 1)
		}
	}
	return windows
}

func (s scene) stage(w *world) {
	w.user.Profile["timezone"], w.now = s.origin.Location().String(), s.at(s.now)
	w.calendar = busyFunc{read: func(calendar.Interval) (busy []calendar.Interval) {
		for _, b := range s.busy {
			busy = append(busy, calendar.Interval{Start: s.at(b[0]), End: s.at(b[1])})
		}
		return busy
	}}
	w.config.Forecast = forecastFunc(func(context.Context) (hours []openmeteo.Hour, _ error) {
		for i, chance := range s.chances {
			if hours = append(hours, openmeteo.Hour{Start: s.at(i * 60).UTC()}); chance >= 0 {
				hours[i].Chance = new(float64(chance))
			}
		}
		return hours, nil
	})
}

func TestIntersectionMatchesAMinuteGrid(t *testing.T) {
	w := newWorld(t)
	rapid.Check(t, func(t *rapid.T) {
		s := drawScene(t)
		start, end := s.at(s.start), s.at(s.end)
		if !s.wakingOnly && (start.Day() != start.Add(-time.Minute).Day() || end.Add(-time.Minute).Day() != end.Add(time.Minute).Day()) {
			t.Skip("an end at midnight is open")
		}
		s.stage(w)
		got := w.list(start.UTC().Format(time.RFC3339), end.Format(time.RFC3339), s.length)
		same := func(name string, got, want []planner.Span) {
			if text := func(spans []planner.Span) string {
				return string(must(json.Marshal(append([]planner.Span{}, spans...))))
			}; text(got) != text(want) {
				t.Fatalf("%s:\n got %s\nwant %s", name, text(got), text(want))
			}
		}
		same("free windows", got.FreeWindows, s.windows(s.free))
		same("dry windows", got.DryWindows, s.windows(s.dry))
		want, checked := s.slots(s.dry), true
		if len(want) == 0 {
			want, checked = s.slots(s.notRainy), false
		}
		if len(want) > 0 && got.ForecastChecked != checked {
			t.Fatalf("forecast_checked is %v", got.ForecastChecked)
		}
		if got.Cut["candidates"] == len(want) && len(want) > 0 {
			want, got.Candidates = want[:1], got.Candidates[:1]
		}
		same("candidates", got.Candidates, want)
	})
}
