package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Execute makes one attempt at an approved write. It reports a refusal only if this attempt
// certainly had no effect.
func (a *Activities) Execute(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
	defer heartbeat(ctx)()
	if input.Run != runID(ctx) {
		return notAsked("The conversation was reset after the approval, so the discarded run may have made this write."), nil
	}
	ctx, cancel := context.WithDeadline(ctx, input.Deadline)
	defer cancel()
	if ctx.Err() != nil {
		return notAsked("The attempt reached a worker after its deadline."), nil
	}
	t, arguments, err := a.recheck(ctx, input)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		if reason := refusalIn(err); reason != nil {
			return schemas.Report{Outcome: schemas.OutcomeRefused, Reason: reason}, nil
		}
		return schemas.Report{Outcome: schemas.OutcomeRefused, Reason: toolFailed(input.Proposal.Tool), Fault: faultOf(err)}, nil
	}
	return reportOf(t.Execute(ctx, t.operation(input), arguments)), nil
}

// recheck verifies the consent and runs the tool's checks again. It returns the arguments to
// execute: the frozen ones, with the token.
func (a *Activities) recheck(ctx context.Context, input schemas.WriteInput) (tool, json.RawMessage, error) {
	proposal := input.Proposal
	t, err := a.tool(ctx, input.Agent, proposal.Tool, schemas.KindWrite, input.User)
	if err != nil {
		return t, nil, err
	}
	token, refused := a.consent(ctx, t, input)
	if refused != nil {
		return t, nil, &agent.Refusal{Reason: refused}
	}
	if t.Version != proposal.Version || t.DedupesFor < proposal.DedupesFor {
		return t, nil, agent.Refuse(schemas.CodeChanged, "The tool has changed since this was proposed. Nothing was done.")
	}
	draft, err := t.draft(ctx, proposal.Arguments)
	if err != nil {
		return t, nil, err
	}
	if draft != approvedDraft(proposal) {
		return t, nil, agent.Refuse(schemas.CodeChanged, "The details have changed since this was proposed. Nothing was done.")
	}
	arguments, err := t.Parameters.WithToken(proposal.Arguments, token)
	return t, arguments, err
}

// Lookup asks the provider what became of an operation. It changes nothing, so it needs no consent.
func (a *Activities) Lookup(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	t, err := a.tool(ctx, input.Agent, input.Proposal.Tool, schemas.KindWrite, input.User)
	switch {
	case refusalIn(err) != nil:
		return notAsked(err.Error()), nil
	case err != nil:
		return schemas.Report{Outcome: schemas.OutcomeUnknown, Fault: faultOf(err)}, nil
	case t.Lookup == nil:
		return notAsked("The tool has no Lookup."), nil
	}
	limited, cancel := context.WithTimeout(ctx, t.Spec.Timeout)
	defer cancel()
	done, err := t.Lookup(limited, t.operation(input), input.Proposal.Arguments)
	switch {
	case ctx.Err() != nil:
		return schemas.Report{}, context.Cause(ctx)
	case errors.Is(err, agent.ErrAbsent):
		return schemas.Report{Outcome: schemas.OutcomeAbsent}, nil
	}
	return reportOf(done, err), nil
}

func approvedDraft(proposal schemas.Proposal) agent.Draft {
	return agent.Draft{Summary: proposal.Summary, Target: proposal.Target}
}

func (t tool) operation(input schemas.WriteInput) agent.Operation {
	return agent.Operation{ID: input.Proposal.OperationID(), User: t.user, Draft: approvedDraft(input.Proposal), ProviderID: input.ProviderID}
}

func notAsked(why string) schemas.Report {
	return schemas.Report{Outcome: schemas.OutcomeUnknown, Reason: schemas.Errorf(schemas.CodeNotRun, "%s", why)}
}

func reportOf(done agent.Done, err error) schemas.Report {
	pending, isPending := errors.AsType[*agent.PendingError](err)
	switch {
	case isPending && len(pending.ProviderID) <= schemas.MaxSummaryBytes:
		return schemas.Report{Outcome: schemas.OutcomePending, ProviderID: pending.ProviderID}
	case refusalIn(err) != nil:
		return schemas.Report{Outcome: schemas.OutcomeRefused, Reason: refusalIn(err)}
	case err != nil:
		return schemas.Report{Outcome: schemas.OutcomeUnknown, Fault: faultOf(err)}
	}
	// The write has happened, so a result that is too large must not turn it into a failure.
	if size := len(done.Result); size > schemas.MaxWriteResultBytes {
		done.Result = fmt.Appendf(nil, `{"ok":true,"note":"Done. The result, of %d bytes, was too large to keep."}`, size)
	}
	return schemas.Report{Outcome: schemas.OutcomeDone, Result: done.Result, Receipt: schemas.Clip(done.Receipt, schemas.MaxSummaryBytes)}
}
