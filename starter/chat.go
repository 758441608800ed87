package starter

import (
	"context"

	"github.com/assent/assent/schemas"
)

// Chat is one user's handle on one of their conversations. It is safe for concurrent use.
//
// Its methods return once the turn has ended or a proposal awaits a decision. If ctx ends first,
// the conversation carries on without the caller.
type Chat struct {
	client   *Client
	identity schemas.Identity
	id       string
	profile  schemas.Profile
	// by is who the inputs come from: the owner, unless an operator is acting.
	by, via string
	// role is set for a second approver.
	role string
}

// Chat returns the conversation that the user keeps under that key. The first message creates it.
// The caller vouches for the user: whoever holds this Chat can approve in their name.
func (c *Client) Chat(user schemas.User, key string) *Chat {
	identity := schemas.Identity{Tenant: user.Tenant, Owner: user.ID, Key: key}
	return &Chat{client: c, identity: identity, id: identity.WorkflowID(), profile: user.Profile, by: user.ID}
}

// WithAgent returns a handle whose first message starts that agent, and not the worker's first.
func (c *Chat) WithAgent(name string) *Chat {
	chat := *c
	chat.identity.Agent = name
	return &chat
}

// As returns a handle for an operator, whose id is recorded with what they do. It can cancel,
// resolve and close, and cannot speak or decide for the owner.
func (c *Chat) As(operator string) *Chat {
	chat := *c
	chat.by, chat.role = operator, ""
	return &chat
}

// AsRole returns a handle for a second approver, who can approve or reject a proposal that needs
// that role, after its owner has. The caller vouches for their id and role. [Request.Text] records
// their reason, which the owner is shown with a rejection.
func (c *Chat) AsRole(approver, role string) *Chat {
	chat := c.As(approver)
	chat.role = role
	return chat
}

// Via returns a handle for a service that acts for the owner. Its id is recorded beside theirs.
func (c *Chat) Via(service string) *Chat {
	chat := *c
	chat.via = service
	return &chat
}

// WorkflowID is the conversation's id in Temporal.
func (c *Chat) WorkflowID() string { return c.id }

// Send sends a message, which withdraws any waiting proposal.
func (c *Chat) Send(ctx context.Context, text string) (Turn, error) {
	return c.do(ctx, Request{Kind: schemas.InputMessage, Text: text})
}

// Reply sends what the user typed under a proposal. If it is wholly a yes, it approves that
// proposal; otherwise it is a message. The proposal may be nil.
func (c *Chat) Reply(ctx context.Context, shown *schemas.Proposal, text string) (Turn, error) {
	return c.do(ctx, Request{Kind: schemas.InputMessage, Text: text, ProposalID: idOf(shown)})
}

// Approve confirms the proposal, and returns with its receipt or what else became of it.
// A proposal that is no longer waiting gives [schemas.CodeStale].
func (c *Chat) Approve(ctx context.Context, proposal *schemas.Proposal) (Turn, error) {
	return c.do(ctx, Request{Kind: schemas.InputApprove, ProposalID: idOf(proposal)})
}

// Reject declines the proposal and ends its turn.
func (c *Chat) Reject(ctx context.Context, proposal *schemas.Proposal) (Turn, error) {
	return c.do(ctx, Request{Kind: schemas.InputReject, ProposalID: idOf(proposal)})
}

// Cancel stops the current turn. A write that has begun is finished and reported.
func (c *Chat) Cancel(ctx context.Context) (Turn, error) {
	return c.do(ctx, Request{Kind: schemas.InputCancel})
}

// Resolve records whether an unknown write happened, and how that is known. It unblocks the tool.
func (c *Chat) Resolve(ctx context.Context, proposalID string, happened bool, reason string) error {
	_, err := c.do(ctx, Request{Kind: schemas.InputResolve, ProposalID: proposalID, Happened: happened, Text: reason})
	return err
}

// Close ends the conversation for good, after the messages already sent. It stays readable.
func (c *Chat) Close(ctx context.Context) error {
	_, err := c.do(ctx, Request{Kind: schemas.InputClose})
	return err
}

func (c *Chat) do(ctx context.Context, request Request) (Turn, error) {
	ticket, err := c.Submit(ctx, request)
	if err != nil {
		return Turn{}, err
	}
	return c.Await(ctx, ticket, nil)
}

func idOf(proposal *schemas.Proposal) string {
	if proposal == nil {
		return ""
	}
	return proposal.ID
}
