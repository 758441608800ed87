package tests

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestATimeoutThatCommittedIsFoundAndNotRepeated(t *testing.T) {
	var b bank
	refund := b.refund(0)
	refund.Timeout = 3 * time.Second
	r := newRig(t, refunder(assenttest.WithFaults(refund, assenttest.TimeOut())))
	turn := r.approve(r.propose())
	equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup done"})
	equal(t, "receipts and requests", []int{len(turn.Receipts), b.requested()}, []int{1, 1})
}

func TestAStalledRequestLandsAfterItsRetry(t *testing.T) {
	var b bank
	stall, land := assenttest.Stall()
	r := newRig(t, refunder(assenttest.WithFaults(b.refund(time.Hour), stall)))
	turn := r.approve(r.propose())
	equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup absent", "execute done"})
	equal(t, "the late request's error", land(), nil)
	equal(t, "requests and payments", []int{b.requested(), len(b.paid())}, []int{2, 1})
}

func TestWithoutASafeRetryTheWriteStaysUnknown(t *testing.T) {
	for name, window := range map[string]time.Duration{"no deduplication": 0, "window too short for an attempt": 10 * time.Second} {
		t.Run(name, func(t *testing.T) {
			var b bank
			stall, land := assenttest.Stall()
			a := refunder(assenttest.WithFaults(b.refund(window), stall))
			r := newRig(t, a)
			proposal := r.propose()
			turn, err := r.Approve(r.ctx, proposal)
			wantCode(t, err, schemas.CodeOutcomeUnknown)
			equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup absent"})
			equal(t, "receipts and status", []any{len(turn.Receipts), r.state().Status()}, []any{0, schemas.StatusNeedsOperator})
			equal(t, "the late request's error", land(), nil)

			equal(t, "asking again", results(r.send("Try again.").Events), []string{"tool_blocked"})
			wantCode(t, r.Close(r.ctx), schemas.CodeOutcomeUnknown)
			equal(t, "payments", len(b.paid()), 1)

			equal(t, "resolving", r.As("operator").Resolve(r.ctx, proposal.ID, true, "It is on the statement."), nil)
			wantCode(t, r.As("operator").Resolve(r.ctx, proposal.ID, false, "Again."), schemas.CodeStale)
			equal(t, "receipts", len(only(r.events(), schemas.EventReceipt)), 0)
			if again := r.propose(); again.Warning == "" {
				t.Error("the same refund is offered with no warning")
			}
			requests := a.Model.(*assenttest.Model).Requests()
			if last := requests[len(requests)-1].Messages; !strings.Contains(last[len(last)-1].Text, "an operator found this done: Refund 500 cents") {
				t.Errorf("the model was not told of the resolution: %q", last[len(last)-1].Text)
			}
		})
	}
}

func TestARefusalAfterDoubtLeadsToLookup(t *testing.T) {
	var b bank
	stall, land := assenttest.Stall()
	refund := b.refund(time.Hour)
	propose, checks := refund.Propose, atomic.Int32{}
	refund.Propose = func(ctx context.Context, u agent.User, a refundArguments) (agent.Draft, error) {
		if checks.Add(1) == 3 { // The second attempt's recheck runs into the first attempt.
			return agent.Draft{}, errors.Join(land(), agent.Refuse("conflict", "Already refunded."))
		}
		return propose(ctx, u, a)
	}
	r := newRig(t, refunder(assenttest.WithFaults(refund, stall)))
	turn := r.approve(r.propose())
	equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup absent", "execute refused", "lookup done"})
	equal(t, "receipts and requests", []int{len(turn.Receipts), b.requested()}, []int{1, 1})
}

func TestAttemptsAreBounded(t *testing.T) {
	var b bank
	lose := assenttest.LoseRequest()
	r := newRig(t, refunder(assenttest.WithFaults(b.refund(time.Hour), lose, lose, lose, lose, lose)))
	turn, err := r.Approve(r.ctx, r.propose())
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	equal(t, "attempts", len(only(turn.Events, schemas.EventWriteStarted)), 4)
}

func TestAFailingLookupIsNeverAbsent(t *testing.T) {
	var b bank
	refund := b.refund(time.Hour)
	lookup, failures := refund.Lookup, atomic.Int32{}
	refund.Lookup = func(ctx context.Context, op agent.Operation, a refundArguments) (payment, error) {
		if failures.Add(1) == 1 {
			panic("lookup is broken")
		}
		return lookup(ctx, op, a)
	}
	r := newRig(t, refunder(assenttest.WithFaults(refund, assenttest.LoseReply())))
	equal(t, "reports", reports(r.approve(r.propose()).Events), []string{"execute unknown", "lookup unknown", "lookup done"})
}

func TestAPanicInExecuteIsUnknown(t *testing.T) {
	var b bank
	refund := b.refund(0)
	refund.Lookup = nil
	refund.Execute = func(context.Context, agent.Operation, refundArguments) (payment, error) {
		panic("after the commit, perhaps")
	}
	r := newRig(t, refunder(refund))
	turn, err := r.Approve(r.ctx, r.propose())
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	equal(t, "reports", reports(turn.Events), []string{"execute unknown", "lookup unknown"})
}

func TestAPendingOperationIsPolled(t *testing.T) {
	for name, c := range map[string]struct {
		last error
		want string
	}{"to its receipt": {nil, "lookup done"}, "to its failure": {agent.Refuse("declined", "The bank declined."), "lookup refused"}} {
		t.Run(name, func(t *testing.T) {
			var b bank
			refund, polls := b.refund(time.Hour), atomic.Int32{}
			refund.Execute = func(context.Context, agent.Operation, refundArguments) (payment, error) {
				return payment{}, agent.Pending("job-7")
			}
			refund.Lookup = func(_ context.Context, op agent.Operation, _ refundArguments) (payment, error) {
				equal(t, "the provider's id", op.ProviderID, "job-7")
				if polls.Add(1) == 1 {
					return payment{}, agent.ErrAbsent // Not listed yet, which is no reason to send it again.
				}
				return payment{Cents: 500}, c.last
			}
			r := newRig(t, refunder(refund))
			turn := r.approve(r.propose())
			equal(t, "reports", reports(turn.Events), []string{"execute pending", "lookup absent", c.want})
			equal(t, "has a receipt", len(turn.Receipts) == 1, c.last == nil)
		})
	}
}

// holding returns a fault that holds the request, once it has begun, until release is closed.
func holding() (fault assenttest.Fault, begun, release chan struct{}) {
	begun, release = make(chan struct{}), make(chan struct{})
	return func(_ context.Context, send func() error) error {
		close(begun)
		<-release
		return send()
	}, begun, release
}

func TestCancelAfterDispatchStillReportsTheWrite(t *testing.T) {
	var b bank
	hold, begun, release := holding()
	r := newRig(t, withPolicy(refunder(assenttest.WithFaults(b.refund(0), hold))))
	r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Refund me."})
	<-begun
	cancel := r.submit(starter.Request{Kind: schemas.InputCancel})
	r.waitFor(schemas.EventCancelled, 0)
	close(release)
	equal(t, "receipts", len(r.ok(r.Await(r.ctx, cancel, nil)).Receipts), 1)
	if again := r.propose(); again.Warning == "" || b.requested() != 1 {
		t.Errorf("the model's second call has the warning %q, after %d requests", again.Warning, b.requested())
	}
}

func TestCancelBeforeDispatchStopsTheWrite(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	r = r.redeploy()
	approval := r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID})
	r.submit(starter.Request{Kind: schemas.InputCancel})
	r = r.redeploy(refunder(b.refund(0)))
	equal(t, "outcome and requests", []any{r.ok(r.Await(r.ctx, approval, nil)).Outcome, b.requested()}, []any{schemas.TurnCancelled, 0})
}

func TestATerminatedRunsOpenWriteReadsAsUnknown(t *testing.T) {
	var b bank
	hold, begun, release := holding()
	defer close(release)
	r := newRig(t, refunder(assenttest.WithFaults(b.refund(0), hold)))
	approval := r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: r.propose().ID})
	<-begun
	equal(t, "terminating", r.temporal().TerminateWorkflow(r.ctx, r.WorkflowID(), "", "test"), nil)
	_, err := r.Await(r.ctx, approval, nil)
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	equal(t, "unknown writes", len(r.state().Unknown), 1)
	_, err = r.Send(r.ctx, "Hello?")
	wantCode(t, err, schemas.CodeClosed)
}

// The bank drops no duplicates, so any second request would be a second payment.
func TestAResetToAnyPointWritesNothingMore(t *testing.T) {
	for _, c := range []struct {
		policy bool
		points int
	}{{false, 4}, {true, 3}} {
		for point := range c.points {
			t.Run(fmt.Sprintf("policy %v, task %d", c.policy, point), func(t *testing.T) {
				var b bank
				a := refunder(b.refund(0))
				if c.policy {
					a = withPolicy(a)
				}
				r := newRig(t, a)
				if turn := r.send("Refund me."); !c.policy {
					r.approve(turn.Proposal)
				}
				before, tasks := r.state(), r.completedTasks()
				r.reset(tasks[min(point, len(tasks)-1)])
				r.eventually("the reset run has settled", func() bool {
					now := r.state()
					return now.Run != before.Run && now.Status() != schemas.StatusWorking
				})
				equal(t, "requests", b.requested(), 1)
				after := r.state()
				if receipts := len(only(r.events(), schemas.EventReceipt)); receipts != 1 && (after.Pending == nil || after.Pending.Warning == "") {
					t.Errorf("there is neither the receipt nor a proposal with a warning: %v", typesOf(r.events()))
				}
				if after.Seq <= before.Seq {
					t.Errorf("event numbers went back from %d to %d", before.Seq, after.Seq)
				}
			})
		}
	}
}

func TestAResetDuringAnAttemptDoesNotSendItAgain(t *testing.T) {
	var b bank
	begun := make(chan struct{})
	commitAndHang := func(ctx context.Context, send func() error) error {
		err := send()
		close(begun)
		<-ctx.Done()
		return errors.Join(err, ctx.Err())
	}
	r := newRig(t, withPolicy(refunder(assenttest.WithFaults(b.refund(0), commitAndHang))))
	r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Refund me."})
	<-begun
	// A refused decision gives the reset a point in the middle of the attempt.
	_, err := r.Reject(r.ctx, &schemas.Proposal{ID: "another"})
	wantCode(t, err, schemas.CodeStale)
	tasks := r.completedTasks()
	r.reset(tasks[len(tasks)-1])
	r.waitFor(schemas.EventReceipt, 0)
	equal(t, "reports", reports(r.events()), []string{"execute unknown", "lookup done"})
	equal(t, "requests", b.requested(), 1)
}

func TestApprovingAgainAfterAReset(t *testing.T) {
	for name, c := range map[string]struct {
		approvedBefore bool
		want           []string
	}{
		"finds the first write":   {true, []string{"lookup done"}},
		"writes if there is none": {false, []string{"lookup absent", "execute done"}},
	} {
		t.Run(name, func(t *testing.T) {
			var b bank
			r := newRig(t, refunder(b.refund(0)))
			proposal := r.propose()
			// A refused decision gives the reset a point between the proposal and its approval.
			_, err := r.Reject(r.ctx, &schemas.Proposal{ID: "another"})
			wantCode(t, err, schemas.CodeStale)
			tasks := r.completedTasks()
			if c.approvedBefore {
				r.approve(proposal)
			}
			r.reset(tasks[len(tasks)-1], enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL)
			r.waitFor(schemas.EventRunReset, 0)
			equal(t, "reports", reports(r.approve(proposal).Events), c.want)
			equal(t, "requests", b.requested(), 1)
		})
	}
}

func TestRejectingAProposalAfterAResetDoesNotDenyItsWrite(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	_, err := r.Reject(r.ctx, &schemas.Proposal{ID: "another"}) // It makes a point to go back to.
	wantCode(t, err, schemas.CodeStale)
	tasks := r.completedTasks()
	r.approve(proposal)
	r = r.redeploy()
	r.reset(tasks[len(tasks)-1], enums.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL)
	ticket := r.submit(starter.Request{Kind: schemas.InputReject, ProposalID: proposal.ID})
	r = r.redeploy(refunder(b.refund(0)))
	turn := r.ok(r.Await(r.ctx, ticket, nil))
	if reason := turn.Events[0].Notice.Reason.Message; !strings.Contains(reason, "may have been done") {
		t.Errorf("the user is told %q about a refund that was paid", reason)
	}
}
