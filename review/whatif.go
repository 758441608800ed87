package review

import (
	"context"
	"errors"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Bounds on asking a model again.
const (
	askAttempts    = 4
	firstPause     = 500 * time.Millisecond
	longestPause   = time.Minute
	longestAttempt = 10 * time.Minute
)

// WhatIf asks a model what it would have done at a recorded step. The model sees the recorded
// messages, calls and observations, so each step is judged by itself. No tool runs.
type WhatIf struct {
	Model agent.Model
	// Agent, if set, gives the prompt and the tools, in place of the recorded ones.
	Agent *agent.Compiled
	// Prompt, if set, replaces the agent's own prompt. assent's rules follow it, as they always do.
	Prompt string
}

// Comparison is what a model did at a step, beside what was recorded.
type Comparison struct {
	Seq int64 `json:"seq"`
	// Differences is empty if the calls are the same. Their order, the spelling of their JSON, and
	// arguments left to their defaults do not count. Nor does the text.
	Differences []Difference `json:"differences"`
	// Was and Now are the text of the two answers.
	Was   string        `json:"was,omitempty"`
	Now   string        `json:"now,omitempty"`
	Usage schemas.Usage `json:"usage,omitzero"`
}

// Comparable reports whether an event is a model's whole answer.
func Comparable(e schemas.Event) bool { return e.Answer != nil && !e.Answer.Partial }

// Ask asks again for a [Comparable] event. before is the snapshot just before it.
func (w WhatIf) Ask(ctx context.Context, before schemas.Snapshot, e schemas.Event) (Comparison, error) {
	if !Comparable(e) {
		return Comparison{}, schemas.Errorf(schemas.CodeNotFound, "Step %d (%s) is not a model's whole answer.", e.Seq, e.Type)
	}
	request := agent.NewRequest(before.Transcript)
	recordedTools := request.Tools
	if w.Agent != nil {
		settings := w.Agent.Settings(before.State.User())
		request.System, request.Tools = settings.Prompt, settings.Tools
	}
	if w.Prompt != "" {
		request = request.WithPrompt(w.Prompt)
	}
	response, err := w.generate(ctx, request)
	if err != nil {
		return Comparison{}, err
	}
	differences := compareCalls(readCalls(e.Answer.Calls, recordedTools), readCalls(response.Calls, request.Tools))
	return Comparison{Seq: e.Seq, Differences: differences, Was: e.Answer.Text, Now: response.Text, Usage: response.Usage}, nil
}

// generate retries transient failures, since one rate limit should not end a long suite.
func (w WhatIf) generate(ctx context.Context, request agent.Request) (agent.Response, error) {
	for attempt := 1; ; attempt++ {
		limited, cancel := context.WithTimeout(ctx, longestAttempt)
		response, err := w.Model.Generate(limited, request, func(string) {})
		cancel()
		failure, classified := errors.AsType[*agent.ModelError](err)
		if !classified {
			failure = &agent.ModelError{Kind: agent.Transient}
		}
		if err == nil || attempt == askAttempts || failure.Kind != agent.Transient || failure.RetryAfter > longestPause {
			return response, err
		}
		select {
		case <-ctx.Done():
			return agent.Response{}, ctx.Err()
		case <-time.After(max(failure.RetryAfter, firstPause<<(attempt-1))):
		}
	}
}
