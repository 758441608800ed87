package server

import (
	"context"
	"time"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

// Trace is a stretch of whole turns, explained, in order.
type Trace struct {
	Turns   []TraceTurn `json:"turns"`
	Earlier string      `json:"earlier,omitempty" doc:"The cursor of the page before this one"`
}

// TraceTurn is the work on one message, or the events between two turns.
type TraceTurn struct {
	Timezone   string        `json:"timezone,omitempty" doc:"The zone in which the model read the message's dates"`
	ModelCalls int           `json:"model_calls"`
	Usage      schemas.Usage `json:"usage"`
	Steps      []TraceStep   `json:"steps"`
}

// TraceStep is events that belong together, such as reads that ran at the same time.
type TraceStep struct {
	Kind    review.StepKind `json:"kind" enum:"message,model,calls,write,end,note"`
	Entries []TraceEntry    `json:"entries"`
}

// TraceEntry is one event, explained.
type TraceEntry struct {
	Label   string        `json:"label"`
	Text    string        `json:"text"`
	Tone    review.Tone   `json:"tone,omitempty" enum:"done,warning,fault"`
	Details []TraceDetail `json:"details,omitempty"`
	Start   time.Time     `json:"start"`
	End     time.Time     `json:"end"`
	Wait    bool          `json:"wait,omitempty" doc:"The time was spent waiting for a person, or for a pause to end"`
	Model   string        `json:"model,omitempty" doc:"Set for a model call, whose request is at trace/{seq}/sent"`
	Shown   string        `json:"shown,omitempty" doc:"What the user's client was given to show"`
	NotDone []string      `json:"not_done,omitempty" doc:"What was deliberately not done"`
	Event   schemas.Event `json:"event"`
}

// TraceDetail is one further fact about an entry.
type TraceDetail struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// explain takes the limit as the least number of events, since a page holds whole turns.
func (s *server) explain(ctx context.Context, in *transcriptInput) (*output[Trace], error) {
	chat, err := s.chat(ctx, in.Address, auth.Review, nil)
	if err != nil {
		return nil, err
	}
	window, err := chat.Window(ctx, in.Cursor, in.Limit)
	trace := Trace{Turns: []TraceTurn{}, Earlier: window.Earlier}
	for _, turn := range review.Turns(window.Before, window.Events) {
		trace.Turns = append(trace.Turns, traceTurnOf(turn))
	}
	return &output[Trace]{trace}, err
}

func traceTurnOf(turn review.Turn) TraceTurn {
	shown := TraceTurn{Timezone: turn.ZoneName, ModelCalls: turn.ModelCalls, Usage: turn.Usage}
	for _, step := range turn.Steps {
		entries := make([]TraceEntry, len(step.Entries))
		for i, entry := range step.Entries {
			entries[i] = traceEntryOf(entry)
		}
		shown.Steps = append(shown.Steps, TraceStep{Kind: step.Kind, Entries: entries})
	}
	return shown
}

func traceEntryOf(e review.Entry) TraceEntry {
	shown := TraceEntry{
		Label: e.Label, Text: e.Text, Tone: e.Tone, Start: e.Span.Start, End: e.Span.End, Wait: e.Wait,
		Model: e.Model, Shown: e.Shown, NotDone: e.NotDone, Event: e.Event,
	}
	for _, detail := range e.Details {
		shown.Details = append(shown.Details, TraceDetail{Label: detail.Label, Value: detail.Value})
	}
	return shown
}

type sentInput struct {
	Address
	Seq int64 `path:"seq" minimum:"1" doc:"The event of a model call"`
}

func (s *server) sent(ctx context.Context, in *sentInput) (*output[review.Sent], error) {
	chat, err := s.chat(ctx, in.Address, auth.Review, nil)
	if err != nil {
		return nil, err
	}
	before, event, err := chat.Step(ctx, in.Seq)
	if err != nil {
		return nil, err
	}
	sent, err := review.SentAt(before, event)
	return &output[review.Sent]{sent}, err
}
