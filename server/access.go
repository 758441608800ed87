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
	switch {
	case caller.Role == auth.Service:
		return chat.Via(caller.ID), nil
	case action == auth.Countersign:
		return chat.AsRole(caller.ID, string(caller.Role)), nil
	}
	return chat.As(caller.ID), nil
}
