package planner

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/schemas"
)

// DayView is a [schemas.View] of one day: when the user is busy, when it may rain, the candidates
// and the proposed event. The day is the proposal's, or else the first candidate's. Time that was
// not read is marked as unknown, so that it does not look free or dry.
func DayView(scene schemas.Scene) (*schemas.Timeline, error) {
	pick, err := pickOf(scene.Proposal)
	if err != nil {
		return nil, err
	}
	sketch, err := latestReading(scene.Results, pick)
	if err != nil || sketch == nil {
		return nil, err
	}
	if err := sketch.addForecasts(scene.Results); err != nil {
		return nil, err
	}
	return sketch.timeline(), nil
}

// daySketch is the evidence for one picture.
type daySketch struct {
	schedule Schedule
	// read is the window of the schedule, in the user's zone.
	read calendar.Interval
	// pick holds the proposed event, if there is one.
	pick  []calendar.Interval
	hours []Hour
}

func pickOf(proposal *schemas.Proposal) ([]calendar.Interval, error) {
	if proposal == nil || proposal.Tool != CreateTool {
		return nil, nil
	}
	var span Span
	if err := json.Unmarshal(proposal.Arguments, &span); err != nil {
		return nil, fmt.Errorf("read the proposal's times: %w", err)
	}
	return intervalsOf(span), nil
}

func intervalsOf(spans ...Span) (intervals []calendar.Interval) {
	for _, span := range spans {
		intervals = append(intervals, calendar.Interval{Start: span.StartsAt, End: span.EndsAt})
	}
	return intervals
}

// latestReading returns the last calendar read that touches the pick, or nil if there is none.
func latestReading(results []schemas.ToolResult, pick []calendar.Interval) (*daySketch, error) {
	for _, result := range slices.Backward(results) {
		if result.Tool != ListTool || result.Error != nil {
			continue
		}
		sketch, err := sketchOf(result, pick)
		if err != nil {
			return nil, fmt.Errorf("read a result of %s: %w", ListTool, err)
		}
		if len(pick) == 0 || sketch.read.Overlaps(pick[0]) {
			return sketch, nil
		}
	}
	return nil, nil
}

func sketchOf(result schemas.ToolResult, pick []calendar.Interval) (*daySketch, error) {
	var window Span
	s := &daySketch{pick: pick}
	if err := json.Unmarshal(result.Arguments, &window); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(result.Output, &s.schedule); err != nil {
		return nil, err
	}
	zone, err := agent.LoadZone(s.schedule.Timezone)
	if err != nil {
		return nil, err
	}
	s.read, s.hours = calendar.Interval{Start: window.StartsAt.In(zone), End: window.EndsAt.In(zone)}, s.schedule.Rain
	return s, nil
}

func (s *daySketch) addForecasts(results []schemas.ToolResult) error {
	for _, result := range results {
		if result.Tool != ForecastTool || result.Error != nil {
			continue
		}
		var forecast DayForecast
		if err := json.Unmarshal(result.Output, &forecast); err != nil {
			return fmt.Errorf("read a result of %s: %w", ForecastTool, err)
		}
		s.hours = append(s.hours, forecast.Hours...)
	}
	return nil
}

func (s *daySketch) timeline() *schemas.Timeline {
	shown := s.shown()
	return &schemas.Timeline{
		Title: fmt.Sprintf("%s (%s)", shown.Start.Format("Monday 2 January"), s.schedule.Timezone),
		From:  shown.Start, To: shown.End,
		Rows: []schemas.TimelineRow{s.calendarRow(shown), s.weatherRow(shown), s.slotsRow(shown)},
	}
}

// shown is the part of the day that was searched, widened to hold the pick and to whole hours.
func (s *daySketch) shown() calendar.Interval {
	zone := s.read.Start.Location()
	focus := slices.Concat(s.pick, intervalsOf(s.schedule.Candidates...), []calendar.Interval{s.read})[0]
	date := dateOf(focus.Start.In(zone))
	whole := calendar.Interval{Start: clock(0).on(date, zone), End: endOfDay.on(date, zone)}
	parts := calendar.Clip(whole, []calendar.Interval{s.read})
	starts, ends, _ := strings.Cut(s.schedule.WakingHours, "-")
	if waking, err := parseWakingHours(starts, ends); err == nil {
		if awake := calendar.Clip(calendar.Interval{Start: waking.starts.on(date, zone), End: waking.ends.on(date, zone)}, parts); len(awake) > 0 {
			parts = awake
		}
	}
	span := hull(append(parts, s.pick...))
	return calendar.Interval{
		Start: whole.Start.Add(span.Start.Sub(whole.Start).Truncate(time.Hour)),
		End:   whole.Start.Add((span.End.Sub(whole.Start) + time.Hour - 1).Truncate(time.Hour)),
	}
}

// hull is the shortest interval that holds them all.
func hull(intervals []calendar.Interval) calendar.Interval {
	merged := calendar.Merge(intervals)
	if len(merged) == 0 {
		return calendar.Interval{}
	}
	return calendar.Interval{Start: merged[0].Start, End: merged[len(merged)-1].End}
}

func (s *daySketch) calendarRow(shown calendar.Interval) schemas.TimelineRow {
	var busy []calendar.Interval
	for _, event := range s.schedule.Events {
		busy = append(busy, intervalsOf(event.Span)...)
	}
	known := busy
	if s.schedule.RangeComplete {
		known = []calendar.Interval{s.read}
	}
	return schemas.TimelineRow{Label: "Calendar", Marks: slices.Concat(
		marks(shown, calendar.Free(shown, known), schemas.ToneUnknown, "Not read"),
		marks(shown, busy, schemas.ToneTaken, "Busy"),
	)}
}

func (s *daySketch) weatherRow(shown calendar.Interval) schemas.TimelineRow {
	var rainy []calendar.Interval
	known := intervalsOf(s.schedule.DryWindows...)
	if s.schedule.ForecastProblem == "" && s.schedule.Cut["rain"] == 0 {
		// All that was searched has a forecast, the busy times between the free ones included.
		known = append(known, hull(calendar.Clip(shown, intervalsOf(s.schedule.FreeWindows...))))
	}
	for _, hour := range s.hours {
		if hour.RainChance == nil {
			continue
		}
		if known = append(known, intervalsOf(hour.Span)...); !hour.Dry {
			rainy = append(rainy, intervalsOf(hour.Span)...)
		}
	}
	return schemas.TimelineRow{Label: "Weather", Marks: slices.Concat(
		marks(shown, calendar.Free(shown, known), schemas.ToneUnknown, "No forecast"),
		marks(shown, calendar.Merge(rainy), schemas.ToneAdverse, "Rain likely"),
	)}
}

func (s *daySketch) slotsRow(shown calendar.Interval) schemas.TimelineRow {
	return schemas.TimelineRow{Label: "Slots", Marks: slices.Concat(
		marks(shown, intervalsOf(s.schedule.Candidates...), schemas.ToneOption, "Candidate"),
		marks(shown, s.pick, schemas.ToneChosen, "Proposed"),
	)}
}

func marks(shown calendar.Interval, intervals []calendar.Interval, tone schemas.Tone, label string) (found []schemas.Mark) {
	for _, interval := range intervals {
		if interval.Overlaps(shown) {
			found = append(found, schemas.Mark{From: interval.Start, To: interval.End, Tone: tone, Label: label})
		}
	}
	return found
}
