package server

import (
	"context"
	"encoding/json"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/internal/search"
	"github.com/assent/assent/starter"
)

// Pending is a write as it is put to a person.
type Pending struct {
	ID             string          `json:"id"`
	Tool           string          `json:"tool"`
	Arguments      json.RawMessage `json:"arguments"`
	Summary        string          `json:"summary"`
	Target         string          `json:"target,omitempty"`
	Warning        string          `json:"warning,omitempty" doc:"Show it with the summary"`
	ExpiresAt      time.Time       `json:"expires_at"`
	SecondApprover string          `json:"second_approver,omitempty" doc:"The role of someone else who must approve after the owner"`
}

func pendingOf(p *schemas.Proposal) *Pending {
	if p == nil {
		return nil
	}
	return &Pending{
		ID: p.ID, Tool: p.Tool, Arguments: p.Arguments, Summary: p.Summary, Target: p.Target, Warning: p.Warning,
		ExpiresAt: p.ExpiresAt, SecondApprover: p.SecondApprover,
	}
}

// Held is an approved write that waits, and goes on by itself.
type Held struct {
	ID      string `json:"id" doc:"The proposal's"`
	Tool    string `json:"tool"`
	Summary string `json:"summary"`
}

func heldOf(n *schemas.Notice) *Held {
	if n == nil {
		return nil
	}
	return &Held{ID: n.ProposalID, Tool: n.Tool, Summary: n.Summary}
}

// Conversation is where a conversation stands.
type Conversation struct {
	Key       string         `json:"key"`
	User      string         `json:"user"`
	Agent     string         `json:"agent,omitempty"`
	Title     string         `json:"title"`
	Status    schemas.Status `json:"status" enum:"idle,working,awaiting_approval,needs_operator,closed"`
	Pending   *Pending       `json:"pending"`
	Escalated bool           `json:"escalated" doc:"The owner has approved pending, which waits for its second approver"`
	Held      *Held          `json:"held,omitempty"`
	Unknown   []*Pending     `json:"unknown" doc:"Writes that await an operator"`
	Queued    int            `json:"queued" doc:"Requests that are stored and not yet taken up"`
	Seq       int64          `json:"seq" doc:"The last event"`
	Usage     schemas.Usage  `json:"usage"`
	UpdatedAt time.Time      `json:"updated_at,omitzero"`
}

// TransformSchema implements huma.SchemaTransformer, since Huma cannot mark an object as nullable.
func (Conversation) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	if pending := schema.Properties["pending"]; pending.Ref != "" {
		schema.Properties["pending"] = &huma.Schema{OneOf: []*huma.Schema{pending, {Type: "null"}}}
	}
	return schema
}

func conversationOf(c starter.Conversation) Conversation {
	identity := c.Conversation
	shown := Conversation{
		Key: identity.Key, User: identity.Owner, Agent: identity.Agent, Title: c.Title, Status: c.Status(), Pending: pendingOf(c.Pending),
		Escalated: c.Consent != nil, Unknown: []*Pending{}, Queued: len(c.Queued), Seq: c.Seq, Usage: c.Usage, UpdatedAt: c.UpdatedAt,
	}
	if c.Write.Held {
		shown.Held = heldOf(c.Write.Proposal.Notice(nil))
	}
	for _, write := range c.Unknown {
		shown.Unknown = append(shown.Unknown, pendingOf(&write))
	}
	return shown
}

type output[T any] struct{ Body T }

func (s *server) get(ctx context.Context, at *Address) (*output[Conversation], error) {
	chat, err := s.chat(ctx, *at, auth.Read, nil)
	if err != nil {
		return nil, err
	}
	conversation, err := chat.Get(ctx)
	return &output[Conversation]{conversationOf(conversation)}, err
}

type listInput struct {
	User      string         `query:"user" doc:"Only this owner's. By default, all that the caller may read."`
	Status    schemas.Status `query:"status" enum:"idle,working,awaiting_approval,needs_operator,closed" doc:"needs_operator matches any open conversation with an unknown write"`
	Escalated bool           `query:"escalated" doc:"Only those that wait for a second approver"`
	Agent     string         `query:"agent"`
	Tag       string         `query:"tag" doc:"NAME=VALUE, as a tool attached it" example:"order=ORD-78234"`
	Since     time.Time      `query:"since" doc:"The last event is no earlier"`
	Until     time.Time      `query:"until" doc:"The last event is no later"`
	Cursor    string         `query:"cursor" doc:"The next of the page before, with the same filters"`
	Limit     int            `query:"limit" default:"25" minimum:"1" maximum:"100"`
}

// Listing is one page of conversations, open ones first.
type Listing struct {
	Conversations []Conversation `json:"conversations"`
	Next          string         `json:"next,omitempty" doc:"A filtered page may be short, or empty, and still have a next"`
}

func (s *server) list(ctx context.Context, in *listInput) (*output[Listing], error) {
	caller, owner := principalOf(ctx), in.User
	if owner == "" && !caller.May(auth.Read, "") {
		owner = caller.ID
	}
	page := Listing{Conversations: []Conversation{}}
	if !caller.May(auth.Read, owner) {
		return &output[Listing]{page}, nil
	}
	listing, err := search.Page(ctx, s.Client, starter.Filter{
		Tenant: caller.Tenant, Owner: owner, Status: in.Status, Escalated: in.Escalated, Agent: in.Agent, Tag: in.Tag, Since: in.Since, Until: in.Until,
	}, in.Cursor, in.Limit)
	for _, conversation := range listing.Conversations {
		page.Conversations = append(page.Conversations, conversationOf(conversation))
	}
	page.Next = listing.Next
	return &output[Listing]{page}, err
}

type transcriptInput struct {
	Address
	Cursor string `query:"cursor" doc:"The earlier of another page"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"500"`
}

// Transcript is a stretch of events, in order.
type Transcript struct {
	Events  []schemas.Event `json:"events"`
	Earlier string          `json:"earlier,omitempty" doc:"The cursor of the page before this one"`
}

func (s *server) transcript(ctx context.Context, in *transcriptInput) (*output[Transcript], error) {
	chat, err := s.chat(ctx, in.Address, auth.Read, nil)
	if err != nil {
		return nil, err
	}
	page, err := chat.Page(ctx, in.Cursor, in.Limit)
	shown := Transcript{Events: make([]schemas.Event, len(page.Events)), Earlier: page.Earlier}
	for i, e := range page.Events {
		shown.Events[i] = visible(principalOf(ctx), e)
	}
	return &output[Transcript]{shown}, err
}

func (s *server) delete(ctx context.Context, at *Address) (*struct{}, error) {
	chat, err := s.chat(ctx, *at, auth.Manage, nil)
	if err != nil {
		return nil, err
	}
	return nil, chat.Delete(ctx)
}

type deleteAllInput struct {
	User string `query:"user" required:"true" minLength:"1" doc:"The owner, also if it is the caller"`
}

// Erasure says how many conversations were erased.
type Erasure struct {
	Deleted int `json:"deleted"`
}

func (s *server) deleteAll(ctx context.Context, in *deleteAllInput) (*output[Erasure], error) {
	caller := principalOf(ctx)
	if err := authorize(caller, auth.Manage, in.User); err != nil {
		return nil, err
	}
	deleted, err := s.Client.DeleteAll(ctx, agent.User{Tenant: caller.Tenant, ID: in.User})
	return &output[Erasure]{Erasure{deleted}}, err
}
