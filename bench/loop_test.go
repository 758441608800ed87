package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// steps are what the peers run durably: the planner's model and tools, with nothing around them.
type steps struct{ planner *agent.Compiled }

type toolInput struct {
	Conversation, OperationID string
	Call                      schemas.Call
}

func (s steps) model(ctx context.Context, request agent.Request) (agent.Response, error) {
	return s.planner.Model.Generate(ctx, request, func(string) {})
}

// tool runs a read, or checks and makes a write.
func (s steps) tool(ctx context.Context, in toolInput) (string, error) {
	user := userOf(in.Conversation)
	handler, missing := s.planner.Handler(in.Call.Tool, s.kind(in.Call))
	if missing != nil {
		return "", missing
	}
	bound, invalid := handler.Parameters.Bind(in.Call.Arguments, user)
	if invalid != nil {
		return "", invalid
	}
	if handler.Read != nil {
		output, err := handler.Read(ctx, user, bound.Arguments)
		return string(output), err
	}
	draft, err := handler.Propose(ctx, user, bound.Arguments)
	if err != nil {
		return "", err
	}
	done, err := handler.Execute(ctx, agent.Operation{ID: in.OperationID, User: user, Draft: draft}, must(handler.Parameters.WithToken(bound.Arguments, "approved")))
	return string(done.Result), err
}

func (steps) kind(call schemas.Call) schemas.ToolKind {
	if call.Tool == "create_calendar_event" {
		return schemas.KindWrite
	}
	return schemas.KindRead
}

// loop is the usual agent loop. Its engine supplies ask and run.
type loop struct {
	steps
	conversation string
	request      agent.Request
	// waiting holds the write that awaits approval.
	waiting []schemas.Call

	ask func(agent.Request) (agent.Response, error)
	run func([]toolInput) ([]string, error)
}

func newLoop(s steps, conversation string) *loop {
	settings := s.planner.Settings(userOf(conversation))
	return &loop{steps: s, conversation: conversation, request: agent.Request{System: settings.Prompt, Tools: settings.Tools}}
}

// say reports whether the message led to a write that awaits approval.
func (l *loop) say(text string, at time.Time) (bool, error) {
	zone := schemas.Settings{Timezone: userOf(l.conversation).Profile[schemas.ProfileTimezone]}
	dated := agent.NewRequest(schemas.Transcript{Settings: zone, Entries: []schemas.Entry{{Message: schemas.Message{Role: schemas.RoleUser, Text: text}, SentAt: at}}})
	l.request.Messages = append(l.request.Messages, dated.Messages...)
	return l.goOn(nil)
}

// approve makes the write, and returns once the model has answered.
func (l *loop) approve() error {
	_, err := l.goOn(l.waiting)
	return err
}

func (l *loop) goOn(calls []schemas.Call) (waiting bool, err error) {
	for {
		if err := l.answer(calls); err != nil {
			return false, err
		}
		response, err := l.ask(l.request)
		if err != nil {
			return false, err
		}
		calls = response.Calls
		for i := range calls {
			calls[i].ID = fmt.Sprintf("%d.%d", len(l.request.Messages), i)
		}
		l.request.Messages = append(l.request.Messages, schemas.Message{Role: schemas.RoleAssistant, Text: response.Text, Calls: calls})
		if len(calls) == 0 || l.kind(calls[0]) == schemas.KindWrite {
			l.waiting = calls
			return len(calls) > 0, nil
		}
	}
}

func (l *loop) answer(calls []schemas.Call) error {
	var inputs []toolInput
	for _, call := range calls {
		inputs = append(inputs, toolInput{Conversation: l.conversation, OperationID: schemas.Digest(l.conversation, call.ID)[:32], Call: call})
	}
	outputs, err := l.run(inputs)
	for i, output := range outputs {
		l.request.Messages = append(l.request.Messages, schemas.Message{Role: schemas.RoleTool, Text: output, CallID: calls[i].ID, Tool: calls[i].Tool})
	}
	return err
}
