package tests

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
)

func TestPauseHoldsAnApprovalUntilResumed(t *testing.T) {
	for _, tool := range []string{"", "refund"} {
		t.Run("tool="+tool, func(t *testing.T) {
			b := &bank{}
			r := newRig(t, refunder(b.refund(0)))
			r.approve(r.propose())
			proposal := r.propose()
			equal(t, "pausing", r.client.PauseWrites(r.ctx, tool, "ops", "The bank is down."), nil)
			if turn := r.approve(proposal); turn.Held == nil {
				t.Fatalf("the write was not held: %v", typesOf(turn.Events))
			}
			r = r.redeploy(refunder(b.refund(0)))
			r.eventually("the pause is listed", func() bool {
				pauses := must(r.client.Pauses(r.ctx))
				return len(pauses) == 1 && pauses[0].Tool == tool && pauses[0].Reason == "The bank is down."
			})
			equal(t, "requests while paused", b.requested(), 1)

			held := r.state().Seq
			equal(t, "resuming", r.client.ResumeWrites(r.ctx, tool), nil)
			r.waitFor(schemas.EventReceipt, held)
			equal(t, "requests and pauses", []int{b.requested(), len(must(r.client.Pauses(r.ctx)))}, []int{2, 0})
			wantCode(t, r.client.ResumeWrites(r.ctx, tool), schemas.CodeStale)
		})
	}
}

func TestHeldWriteCanBeCancelledAndOtherToolsGoOn(t *testing.T) {
	b := &bank{}
	r := newRig(t, refunder(b.refund(0)))
	equal(t, "pausing", r.client.PauseWrites(r.ctx, "another_tool", "ops", "Testing."), nil)
	equal(t, "receipts", len(r.approve(r.propose()).Receipts), 1)
	equal(t, "pausing", r.client.PauseWrites(r.ctx, "refund", "ops", "Testing."), nil)
	r.approve(r.propose())
	turn := r.ok(r.Cancel(r.ctx))
	equal(t, "outcome, refusals and requests", []any{turn.Outcome, len(turn.Refused), b.requested()}, []any{schemas.TurnCancelled, 1, 1})
}

// gauge records the most callers that were inside at once.
type gauge struct {
	mu        sync.Mutex
	now, most int
	calls     atomic.Int64
}

// visit stays long enough for others to arrive.
func (g *gauge) visit() {
	g.calls.Add(1)
	g.mu.Lock()
	g.now++
	g.most = max(g.most, g.now)
	g.mu.Unlock()
	time.Sleep(100 * time.Millisecond)
	g.mu.Lock()
	g.now--
	g.mu.Unlock()
}

func TestOverloadQueuesAtTheModelAndAtATool(t *testing.T) {
	const conversations = 8
	var model, tool gauge
	b := &bank{}
	refund := b.refund(0)
	execute := refund.Execute
	refund.Execute = func(ctx context.Context, op agent.Operation, a refundArguments) (payment, error) {
		tool.visit()
		return execute(ctx, op, a)
	}
	limited := support(assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		model.visit()
		return callRefund(500)(ctx, request, onText)
	}), refund)
	limited.Concurrency = agent.Concurrency{Model: 2, Tools: map[string]int{"refund": 1}}
	r := newRig(t, withPolicy(limited))
	var group sync.WaitGroup
	for i := range conversations {
		group.Go(func() {
			turn, err := r.client.Chat(r.user, strconv.Itoa(i)).Send(r.ctx, "Refund me.")
			equal(t, "error and receipts", []any{err, len(turn.Receipts)}, []any{nil, 1})
		})
	}
	group.Wait()
	if model.most > 2 || tool.most > 1 || tool.calls.Load() != conversations {
		t.Errorf("%d model calls and %d writes ran at once, and there were %d writes", model.most, tool.most, tool.calls.Load())
	}
}
