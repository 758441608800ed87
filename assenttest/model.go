// Package assenttest helps to test agents: a [Runtime] that holds whole conversations with no
// server, a scripted [Model], faults to inject into a write, and [CheckWrite], which tells whether
// a write is safe to retry.
package assenttest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Step is one answer of a [Model].
type Step func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error)

// Say answers with text, a word at a time.
func Say(text string) Step {
	return func(_ context.Context, _ agent.Request, onText func(string)) (agent.Response, error) {
		for word := range strings.SplitAfterSeq(text, " ") {
			onText(word)
		}
		return agent.Response{Text: text}, nil
	}
}

// Call answers with one call. The arguments are sent as written, so they may be wrong.
func Call(tool, arguments string) Step {
	return func(context.Context, agent.Request, func(string)) (agent.Response, error) {
		return agent.Response{Calls: []schemas.Call{{Tool: tool, Arguments: arguments}}}, nil
	}
}

// Together makes one answer of several steps' text and calls.
func Together(steps ...Step) Step {
	return func(ctx context.Context, request agent.Request, onText func(string)) (all agent.Response, err error) {
		for _, step := range steps {
			part, err := step(ctx, request, onText)
			if err != nil {
				return agent.Response{}, err
			}
			all.Text, all.Calls = all.Text+part.Text, append(all.Calls, part.Calls...)
		}
		return all, nil
	}
}

// Fail answers with an error. See [agent.ModelError].
func Fail(err error) Step {
	return func(context.Context, agent.Request, func(string)) (agent.Response, error) {
		return agent.Response{}, err
	}
}

// Hang answers only when the call is cancelled.
func Hang() Step {
	return func(ctx context.Context, _ agent.Request, _ func(string)) (agent.Response, error) {
		<-ctx.Done()
		return agent.Response{}, ctx.Err()
	}
}

// Model is an [agent.Model] that follows a script. Like a real provider, it refuses a transcript
// in which calls and results do not pair up.
type Model struct {
	mu       sync.Mutex
	steps    []Step
	rest     Step
	requests []agent.Request
}

// Script returns a model that takes one step per call, and fails when they run out.
func Script(steps ...Step) *Model {
	return &Model{steps: steps, rest: Fail(permanent(errors.New("the script has no more steps")))}
}

// Always returns a model that takes the same step at every call.
func Always(step Step) *Model { return &Model{rest: step} }

// Name implements [agent.Model].
func (*Model) Name() string { return "scripted" }

// Generate implements [agent.Model].
func (m *Model) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	if err := checkPairs(request.Messages); err != nil {
		return agent.Response{}, permanent(err)
	}
	return m.take(request)(ctx, request, onText)
}

func (m *Model) take(request agent.Request) Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	if n := len(m.requests); n <= len(m.steps) {
		return m.steps[n-1]
	}
	return m.rest
}

// Requests returns everything that the model has been sent.
func (m *Model) Requests() []agent.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func permanent(err error) error { return &agent.ModelError{Kind: agent.Permanent, Err: err} }

func checkPairs(messages []schemas.Message) error {
	if len(messages) == 0 || messages[0].Role != schemas.RoleUser {
		return errors.New("the transcript does not start with a user message")
	}
	open, used := map[string]bool{}, map[string]bool{}
	for i, message := range messages {
		switch {
		case message.Role == schemas.RoleTool && !open[message.CallID]:
			return fmt.Errorf("message %d answers %q, which is not an open call", i, message.CallID)
		case message.Role != schemas.RoleTool && len(open) > 0:
			return fmt.Errorf("message %d comes before every call has a result", i)
		}
		delete(open, message.CallID)
		for _, call := range message.Calls {
			if used[call.ID] {
				return fmt.Errorf("message %d repeats the call id %q", i, call.ID)
			}
			open[call.ID], used[call.ID] = true, true
		}
	}
	if len(open) > 0 {
		return errors.New("the transcript ends before every call has a result")
	}
	return nil
}
