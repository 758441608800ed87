package trace

import (
	"github.com/assent/assent/schemas"
)

// writeStep explains the events of a write, from its proposal to its outcome.
func (t *tracer) writeStep(e schemas.Event) {
	switch e.Type {
	case schemas.EventProposed:
		t.proposed(*e.Proposal)
	case schemas.EventApproved:
		t.approved(*e.Approval)
	case schemas.EventProposalClosed:
		t.step("not done", "%s", reason(e.Notice.Reason))
		t.detail("by", e.By)
	case schemas.EventWriteStarted:
		t.step("attempt", "number %d, operation %s, deadline %s", e.Attempt.Number, e.Attempt.OperationID, t.clock(e.Attempt.Deadline))
	case schemas.EventWriteReported:
		t.reported(*e.Report)
	case schemas.EventReceipt:
		t.step("receipt", "%s", e.Receipt.Text)
	case schemas.EventWriteRefused:
		t.step("not done", "%s", reason(e.Notice.Reason))
	case schemas.EventWriteUnknown:
		t.step("unknown", "%s", reason(e.Notice.Reason))
	case schemas.EventWriteResolved:
		t.step("resolved", "as %s, by %s at %s: %s", e.Resolution.Verdict(), e.By, t.clock(e.Time), e.Resolution.Reason)
		t.detail("proposal", e.Resolution.ProposalID)
	default:
		t.step("event", "%s, which --json shows in full", e.Type)
	}
}

func (t *tracer) proposed(p schemas.Proposal) {
	t.step("proposal", "%s", p.Summary)
	t.detail("id", p.ID)
	t.detail("frozen", p.Tool+" "+spaced(p.Arguments))
	t.ignored(p.Ignored)
	t.detail("version", p.Version)
	t.detail("target", p.Target)
	t.detail("warning", p.Warning)
	t.detail("expires", t.clock(p.ExpiresAt))
}

func (t *tracer) approved(a schemas.Approval) {
	if a.Policy != "" {
		t.step("approved", "by the policy %q, without asking", a.Policy)
	} else {
		t.step("approved", "by %s at %s", t.event.By, t.clock(t.event.Time))
	}
	t.detail("typed", a.Text)
	t.detail("token id", a.TokenID)
	t.detail("binds", a.Fingerprint)
	if a.AfterReset {
		t.detail("replayed", "A run that a reset discarded may already have executed this.")
	}
}

func (t *tracer) reported(r schemas.Report) {
	label := "provider"
	if r.Lookup {
		label = "lookup"
	}
	t.step(label, "%s, at %s", r.Outcome, t.clock(t.event.Time))
	t.detail("result", observation(r.Result))
	t.detail("its id", r.ProviderID)
	t.detail("because", reason(r.Reason))
	t.detail("fault", r.Fault)
}
