package demo_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// saturday is the morning before the reference day.
var saturday = time.Date(2026, 7, 18, 5, 30, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t testing.TB, options demo.Options) *demo.Server {
	t.Helper()
	server := must(demo.Start(options))
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server
}

func modelOf(server *demo.Server) agent.Model {
	return must(openai.New(openai.Config{Model: demo.ModelName, BaseURL: server.ModelURL()}))
}

// chat drives the stand-in through the real client and the planner's handlers, as the workflow does.
type chat struct {
	t          testing.TB
	dir        string
	now        time.Time
	user       agent.User
	agent      *agent.Compiled
	transcript schemas.Transcript
	// steps holds the tools called in each model answer of the latest turn.
	steps   [][]schemas.Call
	pending *pending
	calls   int
	// refusal, if set, answers every write.
	refusal *schemas.Error
}

type pending struct {
	call  schemas.Call
	bound schemas.Bound
	draft agent.Draft
}

func newChat(t testing.TB, zoneName string, changes ...func(*planner.Config)) *chat {
	t.Helper()
	c := &chat{t: t, dir: t.TempDir(), now: saturday, user: agent.User{ID: "owner", Profile: demo.Profile()}}
	c.user.Profile[schemas.ProfileTimezone] = zoneName
	zone, now := must(agent.LoadZone(zoneName)), func() time.Time { return c.now }
	if err := demo.SeedCalendar(c.dir, zone, c.now); err != nil {
		t.Fatal(err)
	}
	server, folder := start(t, demo.Options{Zone: zone, Now: now}), must(icsfolder.Open(c.dir, icsfolder.Options{}))
	config := planner.Config{
		Model:    modelOf(server),
		Calendar: func(context.Context, agent.User) (calendar.Calendar, error) { return folder, nil },
		Forecast: must(openmeteo.New(openmeteo.Config{URL: server.ForecastURL(), Now: now})),
		Logger:   slog.New(slog.DiscardHandler),
		Now:      now,
	}
	for _, change := range changes {
		change(&config)
	}
	c.agent = must(must(planner.New(config)).Compile())
	return c
}

// say sends a message, withdrawing any proposal, and returns the text of the turn.
func (c *chat) say(text string) string {
	c.t.Helper()
	if c.pending != nil {
		c.close(schemas.CodeWithdrawn)
	}
	c.add(schemas.Message{Role: schemas.RoleUser, Text: text})
	return c.run()
}

func (c *chat) add(message schemas.Message) {
	c.transcript.Entries = append(c.transcript.Entries, schemas.Entry{Message: message, SentAt: c.now})
}

func (c *chat) answer(call schemas.Call, output json.RawMessage, err error) {
	result := schemas.ToolResult{Output: output}
	if err != nil && !errors.As(err, &result.Error) {
		result.Error = schemas.Errorf(schemas.CodeToolFailed, "The tool failed.")
	}
	c.add(schemas.Message{Role: schemas.RoleTool, CallID: call.ID, Tool: call.Tool, Text: result.Content()})
}

func (c *chat) close(code schemas.Code) {
	c.answer(c.pending.call, nil, schemas.Errorf(code, "The proposal closed."))
	c.pending = nil
}

// run lets the model go on until it stops or a proposal waits.
func (c *chat) run() string {
	c.t.Helper()
	var said strings.Builder
	c.transcript.Settings, c.steps = c.agent.Settings(c.user), nil
	for range c.transcript.Settings.Budget.Steps {
		response := must(c.agent.Model.Generate(c.t.Context(), agent.NewRequest(c.transcript), func(text string) { said.WriteString(text) }))
		for i := range response.Calls {
			c.calls++
			response.Calls[i].ID = fmt.Sprintf("call%05d", c.calls)
		}
		c.add(schemas.Message{Role: schemas.RoleAssistant, Text: response.Text, Calls: response.Calls, Opaque: response.Opaque})
		c.steps = append(c.steps, response.Calls)
		for _, call := range response.Calls {
			c.handle(call)
		}
		if len(response.Calls) == 0 || c.pending != nil {
			return said.String()
		}
	}
	c.t.Fatalf("the stand-in ran out of steps, having said %q", said.String())
	return ""
}

func (c *chat) handler(tool string) *agent.Handler {
	handler, failure := c.agent.Handler(tool, c.transcript.Settings.Tool(tool).Kind)
	if failure != nil {
		c.t.Fatal(failure)
	}
	return handler
}

func (c *chat) handle(call schemas.Call) {
	handler := c.handler(call.Tool)
	bound, failure := handler.Parameters.Bind(call.Arguments, c.user)
	switch {
	case failure != nil:
		c.answer(call, nil, failure)
	case handler.Read != nil:
		output, err := handler.Read(c.t.Context(), c.user, bound.Arguments)
		c.answer(call, output, err)
	case c.refusal != nil:
		c.answer(call, nil, c.refusal)
	default:
		draft, err := handler.Propose(c.t.Context(), c.user, bound.Arguments)
		if err != nil {
			c.answer(call, nil, err)
			return
		}
		c.pending = &pending{call: call, bound: bound, draft: draft}
	}
}

// approve executes the proposal, lets the model go on whatever its last_step, and returns its text.
func (c *chat) approve() string {
	c.t.Helper()
	approved := c.pending
	operation := agent.Operation{ID: schemas.Digest(approved.call.ID)[:32], User: c.user, Draft: approved.draft}
	done, err := c.handler(approved.call.Tool).Execute(c.t.Context(), operation, approved.bound.Arguments)
	c.answer(approved.call, done.Result, err)
	c.pending = nil
	return c.run()
}

// proposed describes the waiting proposal as "Walk 2026-07-19 16:00-16:30", or is empty.
func (c *chat) proposed() string {
	if c.pending == nil {
		return ""
	}
	var event struct {
		Title string `json:"title"`
		planner.Span
	}
	if err := json.Unmarshal(c.pending.bound.Arguments, &event); err != nil {
		c.t.Fatal(err)
	}
	return event.Title + event.StartsAt.Format(" 2006-01-02 15:04") + event.EndsAt.Format("-15:04")
}

// expect checks the waiting proposal, and that the reply holds each of the phrases.
func (c *chat) expect(reply, proposal string, phrases ...string) {
	c.t.Helper()
	if got := c.proposed(); got != proposal {
		c.t.Errorf("proposed %q, want %q; the reply was %q", got, proposal, reply)
	}
	for _, phrase := range phrases {
		if !strings.Contains(reply, phrase) {
			c.t.Errorf("the reply %q lacks %q", reply, phrase)
		}
	}
}
