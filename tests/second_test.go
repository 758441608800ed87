package tests

import (
	"context"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/token"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func supervised(refund agent.Write[refundArguments, payment]) agent.Agent {
	propose := refund.Propose
	refund.Propose = func(ctx context.Context, user agent.User, a refundArguments) (agent.Draft, error) {
		draft, err := propose(ctx, user, a)
		draft.SecondApprover = "supervisor"
		return draft, err
	}
	return refunder(refund)
}

func TestSecondApproverFollowsTheOwnerAndIsSomeoneElse(t *testing.T) {
	b := &bank{}
	r := newRig(t, supervised(b.refund(0)))
	proposal, supervisor := r.propose(), r.AsRole("lead", "supervisor")
	_, err := supervisor.Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeStale)

	equal(t, "escalated", r.approve(proposal).Escalated, proposal)
	_, err = r.Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeStale)
	for _, unfit := range []*starter.Chat{r.AsRole(r.user.ID, "supervisor"), r.AsRole("lead", "operator"), r.As("lead")} {
		_, err = unfit.Approve(r.ctx, proposal)
		wantCode(t, err, schemas.CodeForbidden)
	}
	roleless := must(token.Sign(r.client.Link().Keys, token.Subject{User: "lead", Conversation: r.WorkflowID(), Proposal: *proposal}, r.state().Run, time.Now()))
	_, err = r.signal(schemas.Input{Kind: schemas.InputApprove, By: "lead", Role: "supervisor", ProposalID: proposal.ID, Token: roleless})
	wantCode(t, err, schemas.CodeInvalidToken)
	equal(t, "payments before the supervisor", len(b.paid()), 0)
	r.eventually("it is listed as escalated", func() bool { return len(r.listed(starter.Filter{Escalated: true})) == 1 })

	r = r.redeploy(supervised(b.refund(0)))
	supervisor = r.AsRole("lead", "supervisor")
	ticket := must(supervisor.Submit(r.ctx, starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID, Text: "Checked the photos."}))
	turn := r.ok(supervisor.Await(r.ctx, ticket, nil))
	second := turn.Events[0].Approval.Second
	equal(t, "countersignature", []string{second.By, second.Role, second.Reason}, []string{"lead", "supervisor", "Checked the photos."})
	equal(t, "receipts and payments", []int{len(turn.Receipts), len(b.paid())}, []int{1, 1})
	equal(t, "listed as escalated", r.listed(starter.Filter{Escalated: true}), []string{})
}

func TestPolicyDoesNotReplaceTheSecondApprover(t *testing.T) {
	b := &bank{}
	r := newRig(t, withPolicy(supervised(b.refund(0))))
	supervisor := r.AsRole("lead", "supervisor")
	rejected := r.ok(supervisor.Reject(r.ctx, r.send("Refund me.").Escalated))
	equal(t, "outcome and payments", []any{rejected.Outcome, len(b.paid())}, []any{schemas.TurnDeclined, 0})
	r.ok(supervisor.Approve(r.ctx, r.send("Refund me.").Escalated))
	equal(t, "payments", len(b.paid()), 1)
}

func TestWriteThatComesToNeedASecondApproverIsProposedAgain(t *testing.T) {
	b := &bank{}
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	again := r.redeploy(supervised(b.refund(0))).approve(proposal).Proposal
	equal(t, "second approver and payments", []any{again.SecondApprover, len(b.paid())}, []any{"supervisor", 0})
}

func TestResetAfterTheSecondApprovalPaysOnce(t *testing.T) {
	b := &bank{}
	r := newRig(t, supervised(b.refund(0)))
	proposal := r.propose()
	r.approve(proposal)
	before := len(r.completedTasks())
	r.ok(r.AsRole("lead", "supervisor").Approve(r.ctx, proposal))
	last := r.state().Seq
	r.reset(r.completedTasks()[before])
	r.waitFor(schemas.EventReceipt, last)
	equal(t, "requests", b.requested(), 1)
}
