package trace

import (
	"time"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// Line is an event as it was recorded, with its place in the trace.
type Line struct {
	schemas.Event
	Trace Place `json:"trace"`
}

// Place is what the trace adds to an event.
type Place struct {
	Turn int    `json:"turn,omitempty"`
	Zone string `json:"zone,omitempty"`
	// Step is the seq of the first event of the step.
	Step    int64           `json:"step"`
	Kind    review.StepKind `json:"kind"`
	Start   time.Time       `json:"start"`
	End     time.Time       `json:"end"`
	Wait    bool            `json:"wait,omitempty"`
	Model   string          `json:"model,omitempty"`
	Shown   string          `json:"shown,omitempty"`
	NotDone []string        `json:"not_done,omitempty"`
}

// Lines returns a turn for programs.
func Lines(turn review.Turn) (lines []Line) {
	for _, step := range turn.Steps {
		for _, e := range step.Entries {
			lines = append(lines, Line{Event: e.Event, Trace: Place{
				Turn: turn.Number, Zone: turn.ZoneName, Step: step.Entries[0].Event.Seq, Kind: step.Kind,
				Start: e.Span.Start, End: e.Span.End, Wait: e.Wait, Model: e.Model, Shown: e.Shown, NotDone: e.NotDone,
			}})
		}
	}
	return lines
}
