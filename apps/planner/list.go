package planner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/schemas"
)

// These limits keep the largest Schedule under 128 kB, its share beside one other read.
const (
	maxWindowDays = 62
	maxEvents     = 1000
	maxWindows    = 64
	maxCandidates = 48
)

type listArguments struct {
	StartsAt        time.Time `json:"starts_at" jsonschema:"Start of the window: RFC 3339 with the user's UTC offset, such as 2026-07-19T16:00:00+04:00"`
	EndsAt          time.Time `json:"ends_at" jsonschema:"End of the window, in the same format: after starts_at, and at most 62 days after it"`
	DurationMinutes int       `json:"duration_minutes,omitempty" jsonschema:"How long the event to plan lasts, in minutes" default:"30" minimum:"1" maximum:"1440"`
	Timezone        string    `json:"timezone" trusted:"timezone"`
}

func (p *planner) listTool() agent.Tool {
	return agent.Read(ListTool, "Call before proposing a time or saying that the user is free. Reads the user's calendar "+
		"from starts_at to ends_at and holds it against the rain forecast. Returns the busy times (never titles), range_complete, "+
		"the free and dry windows, and the candidates: future slots of duration_minutes that are free and dry, earliest first. "+
		"Whole days are searched in waking hours only. Times are RFC 3339 in the user's zone.", p.list)
}

func (a listArguments) search() (search, error) {
	zone, err := zoneNamed(a.Timezone)
	if err != nil {
		return search{}, err
	}
	window := calendar.Interval{Start: a.StartsAt.In(zone), End: a.EndsAt.In(zone)}
	// Days are counted both ways, so that a change of the clocks cannot make 62 of them too many.
	if window.End.After(window.Start.AddDate(0, 0, maxWindowDays)) && window.End.Sub(window.Start) > maxWindowDays*day {
		return search{}, agent.Refuse(schemas.CodeInvalidArguments, "The window is longer than %d days. Ask for a shorter one.", maxWindowDays)
	}
	return search{window: window, length: time.Duration(a.DurationMinutes) * time.Minute}, checkOrder(window)
}

func (p *planner) list(ctx context.Context, user agent.User, arguments listArguments) (Schedule, error) {
	wanted, err := arguments.search()
	if err != nil {
		return Schedule{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	awaitOutlook := p.startOutlook(ctx, user, wanted.window)
	source, err := p.open(ctx, user)
	if err != nil {
		return Schedule{}, err
	}
	busy, problems, err := p.readBusy(ctx, source, wanted.window)
	if err != nil {
		return Schedule{}, err
	}
	schedule := p.newSchedule(busy, problems, wanted.window.Start.Location())
	if schedule.RangeComplete {
		p.plan(&schedule, wanted, busy, awaitOutlook())
	}
	return schedule, nil
}

// newSchedule returns the calendar's part of the result, with nothing yet said to be free.
func (p *planner) newSchedule(busy []calendar.Interval, problems []string, zone *time.Location) Schedule {
	schedule := Schedule{
		Withheld: "event titles, attendees and notes",
		OK:       true, Timezone: zone.String(), Problems: problems, RainThreshold: p.RainThreshold, TieBreak: "earliest",
		Events: []BusyTime{}, FreeWindows: []Span{}, Rain: []Hour{}, DryWindows: []Span{}, Candidates: []Span{}, Cut: map[string]int{},
	}
	if len(busy) > maxEvents {
		schedule.Problems = append(schedule.Problems, fmt.Sprintf("the window has more than %d busy times: ask for a shorter one", maxEvents))
	}
	for _, span := range spansOf(shorten(schedule.Cut, "events", busy, maxEvents), zone) {
		schedule.Events = append(schedule.Events, BusyTime{Span: span, Busy: true})
	}
	if schedule.RangeComplete = len(schedule.Problems) == 0; !schedule.RangeComplete {
		schedule.Note = "The calendar could not be fully read, so no time is known to be free. Tell the user, and propose nothing."
	}
	return schedule
}

// plan adds the free time, the weather and the candidates to the schedule of a complete calendar.
func (p *planner) plan(s *Schedule, wanted search, busy []calendar.Interval, weather outlook) {
	zone := wanted.window.Start.Location()
	parts, limited := p.waking.limit(wanted.window, wanted.length)
	if limited {
		s.WakingHours = fmt.Sprintf("%s-%s", p.waking.starts, p.waking.ends)
	}
	searched := calendar.Clip(calendar.Interval{Start: roundUp(p.Now(), time.Minute), End: wanted.window.End}, parts)
	free := intersect(searched, calendar.Free(wanted.window, busy))
	found := wanted.choose(free, weather)

	s.FreeWindows = spansOf(shorten(s.Cut, "free_windows", free, maxWindows), zone)
	s.DryWindows = spansOf(shorten(s.Cut, "dry_windows", intersect(free, weather.dry), maxWindows), zone)
	s.Rain = shorten(s.Cut, "rain", p.hoursNotDry(weather, searched, zone), maxWindows)
	s.Candidates = spansOf(sample(s.Cut, "candidates", found.candidates), zone)
	s.RainyCandidates = spansOf(sample(s.Cut, "rainy_candidates", found.rainy), zone)

	s.ForecastChecked = weather.knows(searched) || len(found.candidates) > 0 && !found.unchecked
	if !weather.knows(searched) {
		s.ForecastProblem = cmp.Or(weather.problem, "some of the hours have no forecast")
	}
	if weather.problem == "" {
		s.Attribution = p.Forecast.Attribution()
	}
	s.Note = advice(searched, found)
}

func (p *planner) hoursNotDry(weather outlook, searched []calendar.Interval, zone *time.Location) []Hour {
	hours := []Hour{}
	for _, hour := range weather.hours {
		if p.judge(hour) != dry && slices.ContainsFunc(searched, intervalOf(hour).Overlaps) {
			hours = append(hours, p.hourOf(hour, zone))
		}
	}
	return hours
}

func advice(searched []calendar.Interval, found choice) string {
	switch {
	case len(searched) == 0:
		return "The window is in the past, or has no waking hours left, so there is nothing to offer."
	case found.unchecked:
		return "These candidates rest on the calendar alone. Tell the user that the forecast could not be checked."
	case len(found.candidates) > 0:
		return ""
	case len(found.rainy) > 0:
		return "No slot is both free and dry. Ask the user whether to change the day, the time or the length, or to accept rain."
	default:
		return "No slot of that length is free. Ask the user whether to change the day, the time or the length."
	}
}

// shorten keeps the start of a list, and records its full length in cut if there was more.
func shorten[T any](cut map[string]int, name string, list []T, limit int) []T {
	if len(list) > limit {
		cut[name] = len(list)
	}
	return list[:min(len(list), limit)]
}

// sample is shorten for slots, of which it keeps some from each day.
func sample(cut map[string]int, name string, slots []calendar.Interval) []calendar.Interval {
	if len(slots) > maxCandidates {
		cut[name] = len(slots)
	}
	return spread(slots, maxCandidates)
}
