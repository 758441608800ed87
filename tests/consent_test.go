package tests

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/internal/token"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestApprovalExecutesTheFrozenProposal(t *testing.T) {
	var b bank
	model := assenttest.Script(assenttest.Call("refund", `{"cents": 500, "Customer": "someone else", "confirmation_token": "made up", "last_step": true}`))
	r := newRig(t, support(model, b.refund(0)))
	proposal := r.propose()
	equal(t, "payments before approval", len(b.paid()), 0)
	equal(t, "status", r.state().Status(), schemas.StatusAwaitingApproval)
	equal(t, "ignored fields", proposal.Ignored, []string{"Customer", "confirmation_token"})

	// A new worker, whose model would now ask for more.
	r = r.redeploy(support(assenttest.Always(callRefund(99999)), b.refund(0)))
	turn := r.ok(r.Reply(r.ctx, proposal, "Yes, do it."))

	equal(t, "payments", b.paid(), []payment{{Operation: proposal.OperationID(), Cents: 500, Customer: r.user.ID}})
	equal(t, "events", typesOf(turn.Events), []schemas.EventType{"approved", "write_started", "write_reported", "receipt", "tool_result", "turn_ended"})
	equal(t, "writes listed at the end", turn.Events[5].End.Writes, []string{"Refunded 500 cents"})
	if _, err := token.Verify(r.client.Link().Keys, b.token, r.subject(proposal)); err != nil {
		t.Errorf("the tool's confirmation_token is not the user's: %v", err)
	}
	if recorded := string(must(json.Marshal(r.events()))); strings.Contains(recorded, b.token) {
		t.Error("the events hold a usable token")
	}
	if schema := string(model.Requests()[0].Tools[0].Parameters); strings.Contains(schema, "customer") || strings.Contains(schema, "token") {
		t.Errorf("the model was shown trusted fields: %s", schema)
	}
}

func (r *rig) subject(proposal *schemas.Proposal) token.Subject {
	return token.Subject{User: r.user.ID, Conversation: r.WorkflowID(), Proposal: *proposal}
}

func TestNoWriteForABadToken(t *testing.T) {
	type signing struct {
		ring keys.Ring
		token.Subject
		at time.Time
	}
	for name, c := range map[string]struct {
		spoil func(*signing)
		want  string
	}{
		"forged with another key": {func(s *signing) { s.ring = must(keys.Parse([]string{starter.NewKey()})) }, "not authentic"},
		"forged under our key id": {func(s *signing) { s.ring = keys.Ring{{ID: s.ring[0].ID, Confirmation: []byte("guess")}} }, "not authentic"},
		"expired":                 {func(s *signing) { s.at = s.at.Add(-token.Lifetime - time.Second) }, "took over 10m"},
		"a year old":              {func(s *signing) { s.at = s.at.AddDate(-1, 0, 0) }, "took over 10m"},
		"another user's":          {func(s *signing) { s.User = "someone else" }, "another user's"},
		"another conversation's":  {func(s *signing) { s.Conversation += "x" }, "another conversation"},
		"another proposal's":      {func(s *signing) { s.Proposal.ID = uuid.NewString() }, "another proposal"},
		"for other arguments":     {func(s *signing) { s.Proposal.Arguments = json.RawMessage(`{"cents":1}`) }, "other arguments"},
		"for another target":      {func(s *signing) { s.Proposal.Target = "another card" }, "other arguments"},
	} {
		t.Run(name, func(t *testing.T) {
			var b bank
			r := newRig(t, refunder(b.refund(0)))
			proposal := r.propose()
			s := signing{r.client.Link().Keys, r.subject(proposal), time.Now()}
			c.spoil(&s)
			_, err := r.signal(schemas.Input{Kind: schemas.InputApprove, By: r.user.ID, ProposalID: proposal.ID, Token: must(token.Sign(s.ring, s.Subject, r.state().Run, s.at))})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want a refusal that says %q", err, c.want)
			}
			equal(t, "requests", b.requested(), 0)
			equal(t, "receipts once the owner approves", len(r.approve(proposal).Receipts), 1)
		})
	}
}

func TestNoWriteForAnotherRunsToken(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(time.Hour)))
	proposal := r.propose()
	signed := must(token.Sign(r.client.Link().Keys, r.subject(proposal), uuid.NewString(), time.Now()))
	_, err := r.signal(schemas.Input{Kind: schemas.InputApprove, By: r.user.ID, ProposalID: proposal.ID, Token: signed})
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	equal(t, "requests", b.requested(), 0)
}

func TestNoWriteForAUsedToken(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	first := r.propose()
	r.approve(first)
	second := r.propose()
	for proposal, code := range map[string]schemas.Code{first.ID: schemas.CodeStale, second.ID: schemas.CodeInvalidToken} {
		_, err := r.signal(schemas.Input{Kind: schemas.InputApprove, By: r.user.ID, ProposalID: proposal, Token: b.token})
		wantCode(t, err, code)
	}
	equal(t, "requests", b.requested(), 1)
}

func TestOnlyTheOwnerDecides(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	_, err := r.As("operator").Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeForbidden)
	for _, other := range []agent.User{{ID: "someone else"}, {Tenant: "another shop", ID: r.user.ID}} {
		_, err = r.client.Chat(other, "main").Approve(r.ctx, proposal)
		wantCode(t, err, schemas.CodeNotFound)
	}
	equal(t, "requests", b.requested(), 0)
}

func TestTwentySimultaneousApprovalsWriteOnce(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	var receipts, stale atomic.Int32
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			turn, err := r.Approve(r.ctx, proposal)
			receipts.Add(int32(len(turn.Receipts)))
			if errors.Is(err, schemas.CodeStale) {
				stale.Add(1)
			}
		})
	}
	group.Wait()
	equal(t, "requests, receipts and refusals", []int{b.requested(), int(receipts.Load()), int(stale.Load())}, []int{1, 1, 19})
}

func TestAnythingButAYesWithdrawsTheProposal(t *testing.T) {
	var b bank
	model := assenttest.Script(callRefund(500), callRefund(700), assenttest.Say("Very well."))
	r := newRig(t, support(model, b.refund(0)))
	first := r.propose()
	second := r.ok(r.Reply(r.ctx, first, "yes, but 700")).Proposal
	equal(t, "second proposal", second.Summary, "Refund 700 cents")

	_, err := r.Reply(r.ctx, first, "yes")
	wantCode(t, err, schemas.CodeStale)
	equal(t, "pending after a stale yes", r.state().Pending.ID, second.ID)

	equal(t, "answer to a yes that names no proposal", r.send("yes").Text, "Very well.")
	equal(t, "results", results(r.events()), []string{"withdrawn", "withdrawn"})
	equal(t, "requests", b.requested(), 0)
}

func TestAnEarlyDecisionIsNotKept(t *testing.T) {
	var b bank
	release := make(chan struct{})
	r := newRig(t, support(assenttest.Script(assenttest.Together(waitOn(release), callRefund(500))), b.refund(0)))
	message := r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Refund me."})
	_, err := r.Approve(r.ctx, &schemas.Proposal{ID: uuid.NewString()})
	wantCode(t, err, schemas.CodeStale)
	close(release)
	equal(t, "proposal", r.ok(r.Await(r.ctx, message, nil)).Proposal.Summary, "Refund 500 cents")
	equal(t, "status and requests", []any{r.state().Status(), b.requested()}, []any{schemas.StatusAwaitingApproval, 0})
}

func waitOn(release <-chan struct{}) assenttest.Step {
	return func(ctx context.Context, _ agent.Request, _ func(string)) (agent.Response, error) {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return agent.Response{}, ctx.Err()
	}
}

func TestRejectionEndsTheTurnAndTheConversationGoesOn(t *testing.T) {
	var b bank
	r := newRig(t, support(assenttest.Script(callRefund(500), assenttest.Say("Anything else?")), b.refund(0)))
	proposal := r.propose()
	equal(t, "outcome", r.ok(r.Reject(r.ctx, proposal)).Outcome, schemas.TurnDeclined)
	_, err := r.Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeStale)
	equal(t, "next answer", r.send("Hello").Text, "Anything else?")
	equal(t, "requests", b.requested(), 0)
}

func TestAProposalExpires(t *testing.T) {
	var b bank
	refund := b.refund(0)
	refund.ExpiresAfter = 300 * time.Millisecond
	r := newRig(t, refunder(refund))
	proposal := r.propose()
	equal(t, "reason", r.waitFor(schemas.EventProposalClosed, 0).Notice.Reason.Code, schemas.CodeExpired)
	_, err := r.Approve(r.ctx, proposal)
	wantCode(t, err, schemas.CodeStale)
	equal(t, "requests", b.requested(), 0)
}

func TestAPolicyStandsInForApprovalAndIsNamed(t *testing.T) {
	var b bank
	a := support(assenttest.Script(callRefund(500), callRefund(500), callRefund(5000)), b.refund(0))
	a.Policies = []agent.Policy{{Name: "small-refunds", Tool: "refund", When: func(_ agent.User, raw json.RawMessage) bool {
		var arguments refundArguments
		return json.Unmarshal(raw, &arguments) == nil && arguments.Cents < 1000
	}}}
	r := newRig(t, a)
	turn := r.send("Refund me.")
	equal(t, "policy", only(turn.Events, schemas.EventApproved)[0].Approval.Policy, "small-refunds")
	equal(t, "receipts", len(turn.Receipts), 1)

	if repeat := r.propose(); !strings.Contains(repeat.Warning, "already been done") {
		t.Errorf("the same write again has the warning %q", repeat.Warning)
	}
	equal(t, "a refund outside the policy", r.propose().Summary, "Refund 5000 cents")
	equal(t, "requests", b.requested(), 1)
}

func TestTheRecheckStopsAWrite(t *testing.T) {
	for name, failure := range map[string]error{"refusal": agent.Refuse("frozen", "The account is frozen."), "fault": errors.New("database down")} {
		t.Run(name, func(t *testing.T) {
			var b bank
			r := newRig(t, refunder(b.refund(time.Hour)))
			proposal := r.propose()
			refund := b.refund(time.Hour)
			refund.Propose = func(context.Context, agent.User, refundArguments) (agent.Draft, error) { return agent.Draft{}, failure }
			turn := r.redeploy(refunder(refund)).approve(proposal)
			equal(t, "reports", reports(turn.Events), []string{"execute refused"})
			equal(t, "refused, text and requests", []any{len(turn.Refused), turn.Text, b.requested()}, []any{1, "That is all.", 0})
		})
	}
}

func TestAChangedToolIsProposedAgain(t *testing.T) {
	for name, change := range map[string]func(*agent.Write[refundArguments, payment]){
		"version": func(w *agent.Write[refundArguments, payment]) { w.Version = "2" },
		"summary": func(w *agent.Write[refundArguments, payment]) {
			w.Propose = func(context.Context, agent.User, refundArguments) (agent.Draft, error) {
				return agent.Draft{Summary: "Refund 500 cents, less a fee", Target: "the card on file"}, nil
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var b bank
			r := newRig(t, refunder(b.refund(0)))
			first := r.propose()
			refund := b.refund(0)
			change(&refund)
			r = r.redeploy(support(assenttest.Script(), refund))
			second := r.approve(first).Proposal
			if second == nil || second.ID == first.ID || b.requested() != 0 {
				t.Fatalf("got the proposal %+v after %d requests", second, b.requested())
			}
			equal(t, "receipts", len(r.approve(second).Receipts), 1)
		})
	}
}
