package activities

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Propose validates a write, runs the tool's checks, and freezes what the user will approve.
func (a *Activities) Propose(ctx context.Context, input schemas.CallInput) (schemas.ProposeResult, error) {
	var proposed schemas.ProposeResult
	result, err := a.observeCall(ctx, input, schemas.KindWrite, func(ctx context.Context, t tool, bound schemas.Bound, _ *schemas.ToolResult) error {
		draft, err := t.draft(ctx, bound.Arguments)
		if err != nil {
			return err
		}
		proposed.ExpiresAfter = t.ExpiresAfter
		proposed.Proposal = &schemas.Proposal{
			ID: uuid.NewString(), CallID: input.Call.ID, Tool: t.Spec.Name, Version: t.Version, Schema: t.Parameters.Digest(),
			Arguments: bound.Arguments, Target: draft.Target, Summary: draft.Summary, SecondApprover: draft.SecondApprover,
			Policy:  t.agent.PolicyFor(t.Spec.Name, t.user, bound.Arguments),
			Ignored: bound.Ignored, LastStep: bound.LastStep,
			Timeout: t.Spec.Timeout, DedupesFor: t.DedupesFor, PendingFor: t.PendingFor,
		}
		return nil
	})
	if result.Error != nil {
		return schemas.ProposeResult{Refused: &result}, nil
	}
	if err == nil {
		proposed.Proposal.Tags = result.Tags
	}
	return proposed, err
}

// draft runs the tool's Propose. A summary is never cut short: the user approves all of it.
func (t tool) draft(ctx context.Context, arguments json.RawMessage) (agent.Draft, error) {
	draft, err := t.Propose(ctx, t.user, arguments)
	switch {
	case err != nil:
		return draft, err
	case strings.TrimSpace(draft.Summary) == "":
		return draft, agent.Refuse(schemas.CodeToolFailed, "%s gave no summary for the user to approve.", t.Spec.Name)
	case len(draft.Summary)+len(draft.Target)+len(draft.SecondApprover) > schemas.MaxSummaryBytes:
		return draft, agent.Refuse(schemas.CodeResultTooLarge, "The proposal's summary is over the limit of %d bytes. Propose less at once.", schemas.MaxSummaryBytes)
	}
	// History holds valid UTF-8 only, and the recheck compares against history.
	draft.Summary, draft.Target = strings.ToValidUTF8(draft.Summary, "\uFFFD"), strings.ToValidUTF8(draft.Target, "\uFFFD")
	return draft, nil
}
