package server

import (
	"cmp"
	"context"
	"maps"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

// Address is the part of a request that names a conversation.
type Address struct {
	Key  string `path:"key" doc:"The owner's name for the conversation"`
	User string `query:"user" doc:"The owner, if not the caller. A service must give it."`
}

// authorize returns an error unless the caller may do that to the owner's conversations. To one
// who may not read them, they look absent.
func authorize(caller auth.Principal, action auth.Action, owner string) error {
	switch {
	case !caller.May(auth.Read, owner):
		return schemas.ErrNotFound
	case !caller.May(action, owner):
		return schemas.Errorf(schemas.CodeForbidden, "The role %s does not allow that on this conversation.", caller.Role)
	}
	return nil
}

// chat returns the conversation, if the caller may do that to it. The tenant is always
// the caller's own.
func (s *server) chat(ctx context.Context, at Address, action auth.Action, supplied agent.Profile) (*starter.Chat, error) {
	caller := principalOf(ctx)
	if caller.Role == auth.Service && at.User == "" {
		return nil, schemas.Errorf(schemas.CodeInvalidInput, "A service must name the user that it acts for: add ?user=ID.")
	}
	owner := agent.User{Tenant: caller.Tenant, ID: cmp.Or(at.User, caller.ID), Profile: agent.Profile{}}
	if err := authorize(caller, action, owner.ID); err != nil {
		return nil, err
	}
	if len(supplied) > 0 && caller.Role != auth.Service {
		return nil, schemas.Errorf(schemas.CodeForbidden, "A profile is trusted, so only a service may supply one.")
	}
	if s.Profile != nil && action == auth.Speak {
		maps.Copy(owner.Profile, s.Profile(auth.Principal{Tenant: owner.Tenant, ID: owner.ID, Role: auth.User}))
	}
	maps.Copy(owner.Profile, supplied)
	chat := s.Client.Chat(owner, at.Key)
	if caller.Role == auth.Service {
		return chat.Via(caller.ID), nil
	}
	return chat.As(caller.ID), nil
}

// visible returns the event as the caller may see it. The prompt, the model's reasoning and
// the system's own errors are for staff.
func visible(caller auth.Principal, e schemas.Event) schemas.Event {
	if caller.Role != auth.User && caller.Role != auth.Service {
		return e
	}
	switch e.Type {
	case schemas.EventConfigured:
		e.Settings = &schemas.Settings{Agent: e.Settings.Agent, Model: e.Settings.Model, Budget: e.Settings.Budget, Timezone: e.Settings.Timezone}
	case schemas.EventAnswer:
		answer := *e.Answer
		answer.Opaque, answer.Calls = nil, nil
		for _, call := range e.Answer.Calls {
			answer.Calls = append(answer.Calls, schemas.Call{ID: call.ID, Tool: call.Tool, Arguments: call.Arguments})
		}
		e.Answer = &answer
	case schemas.EventToolResult:
		result := *e.Result
		result.Fault, e.Result = "", &result
	case schemas.EventWriteReported:
		report := *e.Report
		report.Fault, e.Report = "", &report
	}
	return e
}
