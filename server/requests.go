package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

const (
	// acceptWait is how long a durable request waits to hear whether the conversation refused it.
	acceptWait = 3 * time.Second
	// longestWait bounds ?wait=true.
	longestWait = 5 * time.Minute
)

// Delivery is the part of a request that says how to apply it.
type Delivery struct {
	Address
	IdempotencyKey string `header:"Idempotency-Key" doc:"A conversation applies each key once"`
	Wait           bool   `query:"wait" doc:"Answer when the turn has ended or awaits approval, with 200. After 5 minutes the answer is 202."`
}

// Outcome is what has come of a request. With 202 it holds only the id and seq.
type Outcome struct {
	ID  string `json:"id" doc:"The request's id"`
	Seq int64  `json:"seq" doc:"Stream events after this one to see what follows"`

	Status    schemas.Status      `json:"status,omitempty" enum:"idle,working,awaiting_approval,needs_operator,closed"`
	Outcome   schemas.TurnOutcome `json:"outcome,omitempty" enum:"completed,declined,cancelled,failed,unknown" doc:"Absent while a proposal or a held write waits"`
	Error     *schemas.Error      `json:"error,omitempty" doc:"Why the turn failed"`
	Text      string              `json:"text,omitempty" doc:"The model's prose, which proves nothing"`
	Pending   *Pending            `json:"pending,omitempty"`
	Escalated bool                `json:"escalated,omitempty" doc:"The owner has approved pending, which waits for its second approver"`
	Held      *Held               `json:"held,omitempty"`
	Receipts  []schemas.Receipt   `json:"receipts,omitzero" doc:"The writes that happened"`
	Refused   []schemas.Notice    `json:"refused,omitempty" doc:"Approved writes that certainly did not happen"`
	Unknown   []schemas.Notice    `json:"unknown,omitempty" doc:"Writes that may or may not have happened"`
}

type requestOutput struct {
	Status int
	Body   Outcome
}

// NewMessage is the body of a message.
type NewMessage struct {
	Text      string        `json:"text" doc:"At most 32 KiB"`
	Agent     string        `json:"agent,omitempty" doc:"The agent to start the conversation with"`
	ID        string        `json:"id,omitempty" doc:"As Idempotency-Key"`
	ReplyTo   string        `json:"reply_to,omitempty" doc:"The id of the proposal that the user was shown. A message that is wholly a yes approves it."`
	Interrupt bool          `json:"interrupt,omitempty" doc:"Cancel the turn under way, in place of waiting for it"`
	Profile   agent.Profile `json:"profile,omitempty" doc:"Trusted values for this turn. Only a service may send them."`
}

type messageInput struct {
	Delivery
	Body NewMessage
}

func (s *server) send(ctx context.Context, in *messageInput) (*requestOutput, error) {
	message := in.Body
	chat, err := s.chat(ctx, in.Address, auth.Speak, message.Profile)
	switch {
	case err != nil:
		return nil, err
	case message.Agent != "" && !slices.Contains(s.Agents, message.Agent):
		return nil, schemas.Errorf(schemas.CodeUnknownAgent, "There is no agent %q. Choose from %v.", message.Agent, s.Agents)
	case message.ID != "" && in.IdempotencyKey != "" && message.ID != in.IdempotencyKey:
		return nil, schemas.Errorf(schemas.CodeInvalidInput, "The id and the Idempotency-Key differ. Send one of them.")
	}
	return submit(ctx, chat.WithAgent(message.Agent), in.Delivery, starter.Request{
		Kind: schemas.InputMessage, ID: message.ID, Text: message.Text, ProposalID: message.ReplyTo, Interrupt: message.Interrupt,
	})
}

// Decision is the optional body of a second approver's approval or rejection.
type Decision struct {
	Reason string `json:"reason,omitempty" doc:"Recorded. The owner is shown that of a rejection."`
}

type decisionInput struct {
	Delivery
	Proposal string `path:"id"`
	Body     *Decision
}

// decide acts as the owner, or, for staff who name another owner, as the second approver.
func (s *server) decide(kind schemas.InputKind) func(context.Context, *decisionInput) (*requestOutput, error) {
	return func(ctx context.Context, in *decisionInput) (*requestOutput, error) {
		caller, request := principalOf(ctx), starter.Request{Kind: kind, ProposalID: in.Proposal}
		if in.Body != nil {
			request.Text = strings.TrimSpace(in.Body.Reason)
		}
		action := auth.Speak
		if caller.May(auth.Countersign, cmp.Or(in.User, caller.ID)) {
			action = auth.Countersign
		}
		chat, err := s.chat(ctx, in.Address, action, nil)
		switch {
		case err != nil:
			return nil, err
		case action == auth.Speak && request.Text != "":
			return nil, schemas.Errorf(schemas.CodeInvalidInput, "Only a second approver gives a reason. Send no body, or name the owner with ?user=ID.")
		}
		return submit(ctx, chat, in.Delivery, request)
	}
}

func (s *server) manage(kind schemas.InputKind) func(context.Context, *Delivery) (*requestOutput, error) {
	return func(ctx context.Context, in *Delivery) (*requestOutput, error) {
		return s.request(ctx, *in, auth.Manage, starter.Request{Kind: kind})
	}
}

// Finding is the body of a resolution.
type Finding struct {
	Happened bool   `json:"happened"`
	Reason   string `json:"reason" doc:"How you know"`
}

type resolveInput struct {
	Delivery
	Proposal string `path:"id"`
	Body     Finding
}

func (s *server) resolve(ctx context.Context, in *resolveInput) (*requestOutput, error) {
	return s.request(ctx, in.Delivery, auth.Resolve, starter.Request{Kind: schemas.InputResolve, ProposalID: in.Proposal, Happened: in.Body.Happened, Text: in.Body.Reason})
}

func (s *server) request(ctx context.Context, how Delivery, action auth.Action, request starter.Request) (*requestOutput, error) {
	chat, err := s.chat(ctx, how.Address, action, nil)
	if err != nil {
		return nil, err
	}
	return submit(ctx, chat, how, request)
}

// submit answers with success only once Temporal has stored the request. From then on the only
// error is the conversation's refusal: a wait that fails or runs out is a 202.
func submit(ctx context.Context, chat *starter.Chat, how Delivery, request starter.Request) (*requestOutput, error) {
	request.ID = cmp.Or(request.ID, how.IdempotencyKey)
	ticket, err := chat.Submit(ctx, request)
	if err != nil {
		return nil, err
	}
	var turn starter.Turn
	if how.Wait {
		ctx, cancel := context.WithTimeout(ctx, longestWait)
		defer cancel()
		turn, err = chat.Await(ctx, ticket, nil)
	} else {
		ctx, cancel := context.WithTimeout(ctx, acceptWait)
		defer cancel()
		err = chat.Accepted(ctx, ticket)
	}
	reason, _ := errors.AsType[*schemas.Error](err)
	switch {
	case reason != nil && turn.Outcome == "":
		return nil, reason
	case !how.Wait || err != nil && reason == nil:
		return &requestOutput{Status: http.StatusAccepted, Body: Outcome{ID: ticket.ID, Seq: ticket.After}}, nil
	}
	return &requestOutput{Status: http.StatusOK, Body: Outcome{
		ID: ticket.ID, Seq: turn.Events[len(turn.Events)-1].Seq, Status: turn.Status, Outcome: turn.Outcome, Error: reason, Text: turn.Text,
		Pending: pendingOf(cmp.Or(turn.Proposal, turn.Escalated)), Escalated: turn.Escalated != nil, Held: heldOf(turn.Held),
		Receipts: append([]schemas.Receipt{}, turn.Receipts...), Refused: turn.Refused, Unknown: turn.Unknown,
	}}, nil
}
