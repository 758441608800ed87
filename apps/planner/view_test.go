package planner_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/schemas"
)

func (w *world) result(tool, arguments string) schemas.ToolResult {
	return schemas.ToolResult{Tool: tool, Arguments: json.RawMessage(arguments), Output: must(w.read(tool, arguments))}
}

func (w *world) reading(start, end string) schemas.ToolResult {
	return w.result(planner.ListTool, window(start, end, 30))
}

func proposing(start, end string) *schemas.Proposal {
	return &schemas.Proposal{Tool: planner.CreateTool, Arguments: json.RawMessage(window(start, end, 30))}
}

// sketched writes a timeline as its title and bounds, then its marks. It leaves out candidates unless asked.
func sketched(timeline *schemas.Timeline, withCandidates bool) string {
	if timeline == nil {
		return "nothing"
	}
	zone := timeline.From.Location()
	parts := []string{fmt.Sprintf("%s %s-%s", timeline.Title, timeline.From.Format("15:04"), timeline.To.In(zone).Format("15:04"))}
	for _, row := range timeline.Rows {
		for _, mark := range row.Marks {
			if withCandidates || mark.Tone != schemas.ToneOption {
				parts = append(parts, fmt.Sprintf("%s %s-%s", mark.Label, mark.From.In(zone).Format("15:04"), mark.To.In(zone).Format("15:04")))
			}
		}
	}
	return strings.Join(parts, ", ")
}

func TestDayView(t *testing.T) {
	const (
		evening = "Sunday 19 July (Asia/Dubai) 16:00-20:00, "
		busy    = "Busy 16:30-17:15, Busy 18:00-18:30, "
		rain    = "Rain likely 17:00-18:00"
	)
	reference := func(w *world) []schemas.ToolResult {
		return []schemas.ToolResult{w.reading(sunday("16:00"), sunday("20:00"))}
	}
	for name, c := range map[string]struct {
		results    func(*world) []schemas.ToolResult
		proposal   *schemas.Proposal
		candidates bool
		want       string
	}{
		"the reference day": {
			results: reference, proposal: proposing(sunday("16:00"), sunday("16:30")), candidates: true,
			want: evening + busy + rain + ", Candidate 16:00-16:30, Candidate 18:30-19:00, Candidate 19:00-19:30, Candidate 19:30-20:00, Proposed 16:00-16:30",
		},
		"an unread calendar is not free": {
			results: func(w *world) []schemas.ToolResult {
				w.breakCalendar()
				return append(reference(w), w.result(planner.ForecastTool, `{"date": "2026-07-19"}`))
			},
			candidates: true, want: evening + "Not read 16:00-16:30, Not read 17:15-18:00, Not read 18:30-20:00, " + busy + rain,
		},
		"a failed forecast is not dry": {
			results: func(w *world) []schemas.ToolResult {
				w.forecastStatus = http.StatusBadRequest
				return reference(w)
			},
			want: evening + busy + "No forecast 16:00-20:00",
		},
		"a null hour is not dry": {
			results: func(w *world) []schemas.ToolResult {
				w.setChances(new(10), map[string]*int{sunday("19:00"): nil})
				return append(reference(w), w.result(planner.ForecastTool, `{"date": "2026-07-19"}`))
			},
			want: evening + busy + "No forecast 19:00-20:00",
		},
		"a week shows the waking hours of the pick's day": {
			results: func(w *world) []schemas.ToolResult {
				return []schemas.ToolResult{w.reading("2026-07-18T00:00:00+04:00", "2026-07-25T00:00:00+04:00")}
			},
			proposal: proposing(sunday("09:00"), sunday("09:30")),
			want:     "Sunday 19 July (Asia/Dubai) 08:00-20:00, " + busy + rain + ", Proposed 09:00-09:30",
		},
		"a pick past the end of what was read": {
			results: reference, proposal: proposing(sunday("19:45"), sunday("20:15")),
			want: "Sunday 19 July (Asia/Dubai) 16:00-21:00, Not read 20:00-21:00, " + busy + "No forecast 20:00-21:00, " + rain + ", Proposed 19:45-20:15",
		},
		"a pick in time that was not read": {results: reference, proposal: proposing(sunday("09:00"), sunday("09:30")), want: "nothing"},
		"a failed read": {
			results: func(*world) []schemas.ToolResult {
				return []schemas.ToolResult{{Tool: planner.ListTool, Error: schemas.Errorf(schemas.CodeToolFailed, "It broke.")}}
			},
			want: "nothing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			timeline, err := planner.DayView(schemas.Scene{Results: c.results(newWorld(t)), Proposal: c.proposal})
			if got := sketched(timeline, c.candidates); err != nil || got != c.want {
				t.Errorf("error %v\n got %s\nwant %s", err, got, c.want)
			}
		})
	}
}
