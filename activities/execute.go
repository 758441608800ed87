package activities

import (
	"cmp"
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
	return a.observeWrite(ctx, schemas.ActivityExecute, input, a.execute)
}

func (a *Activities) execute(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
	defer heartbeat(ctx)()
	if input.Run != runID(ctx) {
		return notAsked("The conversation was reset after the approval, so the discarded run may have made this write."), nil
	}
	ctx, cancel := context.WithDeadline(ctx, input.Deadline)
	defer cancel()
	if ctx.Err() != nil {
		return notAsked("The attempt reached a worker after its deadline."), nil
	}
	// A pause comes before the checks, which would refuse the write if its provider is down.
	if reason := a.pause(ctx, input.Proposal.Tool); reason != nil {
		return held(reason), nil
	}
	report, err := a.attempt(ctx, input)
	switch {
	case err == nil:
		return report, nil
	case refusalIn(err) != nil:
		return schemas.Report{Outcome: schemas.OutcomeRefused, Reason: refusalIn(err)}, nil
	}
	return schemas.Report{Outcome: schemas.OutcomeRefused, Reason: toolFailed(input.Proposal.Tool), Fault: faultOf(err)}, nil
}

// attempt returns an error only if the provider was not asked.
func (a *Activities) attempt(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
	t, err := a.tool(ctx, input.Agent, input.Proposal.Tool, schemas.KindWrite, input.User)
	if err != nil {
		return schemas.Report{}, err
	}
	release, wait := a.admit(ctx, t, input.Proposal.Timeout)
	if wait != nil {
		return held(wait), nil
	}
	defer release()
	arguments, err := a.recheck(ctx, t, input)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return schemas.Report{}, err
	}
	if reason := a.pause(ctx, input.Proposal.Tool); reason != nil {
		return held(reason), nil
	}
	return reportOf(t.Execute(ctx, t.operation(input), arguments)), nil
}

// recheck verifies the consent and runs the tool's checks again. It returns the arguments to
// execute: the frozen ones, with the token.
func (a *Activities) recheck(ctx context.Context, t tool, input schemas.WriteInput) (json.RawMessage, error) {
	proposal := input.Proposal
	token, refused := a.consent(ctx, t, input)
	if refused != nil {
		return nil, &agent.Refusal{Reason: refused}
	}
	if t.agent.CheckOffered(t.Spec.Name, t.user) != nil {
		return nil, agent.Refuse(schemas.CodeForbidden, "%s is no longer available to this user. Nothing was done.", t.Spec.Name)
	}
	if t.Version != proposal.Version || t.Parameters.Digest() != proposal.Schema || t.DedupesFor < proposal.DedupesFor {
		return nil, agent.Refuse(schemas.CodeChanged, "The tool has changed since this was proposed. Nothing was done.")
	}
	draft, err := t.draft(ctx, proposal.Arguments)
	if err != nil {
		return nil, err
	}
	if draft != approvedDraft(proposal) {
		return nil, agent.Refuse(schemas.CodeChanged, "The details have changed since this was proposed. Nothing was done.")
	}
	return t.Parameters.WithToken(proposal.Arguments, token)
}

// Lookup asks the provider what became of an operation. It changes nothing, so it needs no consent.
func (a *Activities) Lookup(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
	return a.observeWrite(ctx, schemas.ActivityLookup, input, a.lookUp)
}

func (a *Activities) lookUp(ctx context.Context, input schemas.WriteInput) (schemas.Report, error) {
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
	return agent.Draft{Summary: proposal.Summary, Target: proposal.Target, SecondApprover: proposal.SecondApprover}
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
