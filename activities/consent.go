package activities

import (
	"context"

	"github.com/assent/assent/internal/token"
	"github.com/assent/assent/schemas"
)

// Verify turns a confirmation token into an approval, or says why it is none.
//
// An authentic token from another run was delivered again by a reset. It becomes an approval that
// Execute will not act on, so that the write is looked up.
func (a *Activities) Verify(ctx context.Context, input schemas.WriteInput) (schemas.VerifyResult, error) {
	confirmation, refused := a.confirmation(ctx, input)
	if refused != nil {
		return schemas.VerifyResult{Refused: refused}, nil
	}
	return schemas.VerifyResult{Approval: &schemas.Approval{
		ProposalID: input.Proposal.ID, Fingerprint: input.Proposal.Fingerprint(),
		Run: confirmation.Run, TokenID: confirmation.ID,
		AfterReset: confirmation.Run != runID(ctx) || input.Run != runID(ctx),
	}}, nil
}

// confirmation checks everything about the token but its run. Time is judged as of the approval,
// so expiry gates the first attempt only.
func (a *Activities) confirmation(ctx context.Context, input schemas.WriteInput) (token.Confirmation, *schemas.Error) {
	subject := token.Subject{User: input.User.ID, Conversation: conversationID(ctx), Proposal: input.Proposal}
	if input.SecondBy != "" {
		subject.User, subject.Role = input.SecondBy, input.Proposal.SecondApprover
	}
	confirmation, err := token.Verify(a.link.Keys, input.Token, subject)
	switch {
	case err != nil:
		return confirmation, schemas.Errorf(schemas.CodeInvalidToken, "The confirmation was refused: %v.", err)
	case confirmation.Run != runID(ctx):
		return confirmation, nil
	case !input.ApprovedAt.Before(input.Proposal.ExpiresAt):
		return confirmation, schemas.Errorf(schemas.CodeExpired, "The proposal has expired. Ask for it again.")
	case !input.ApprovedAt.Before(confirmation.ExpiresAt):
		return confirmation, schemas.Errorf(schemas.CodeExpired, "The approval took over %s to reach a worker. Approve again.", token.Lifetime)
	}
	return confirmation, nil
}

// consent returns what fills the tool's confirmation token, or why the write must not go ahead.
func (a *Activities) consent(ctx context.Context, t tool, input schemas.WriteInput) (string, *schemas.Error) {
	switch policy, second := input.Proposal.Policy, input.Proposal.SecondApprover; {
	case policy != "" && t.agent.PolicyFor(t.Spec.Name, t.user, input.Proposal.Arguments) != policy:
		return "", schemas.Errorf(schemas.CodeChanged, "The policy %q no longer covers this write.", policy)
	case second != "" && (input.SecondBy == "" || input.SecondBy == input.User.ID):
		return "", schemas.Errorf(schemas.CodeForbidden, "This write needs the approval of the %s as well.", second)
	case second == "" && policy != "":
		return "policy:" + policy, nil
	}
	confirmation, refused := a.confirmation(ctx, input)
	if refused == nil && confirmation.Run != runID(ctx) {
		refused = schemas.Errorf(schemas.CodeInvalidToken, "The confirmation was refused: it is for another run.")
	}
	return input.Token, refused
}
