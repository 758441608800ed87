package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// promise names what a violation broke. The numbers are those of docs/guarantees.md.
type promise string

const (
	consent  promise = "1 consent"
	once     promise = "2 once"
	receipts promise = "3 receipts"
	evidence promise = "4 evidence"
	inputs   promise = "5 inputs"
	pauses   promise = "pauses"
	progress promise = "progress"
)

// ledger is what people, the model and the bank saw for themselves. It takes nothing from the
// conversation but the proposals that people were shown.
type ledger struct {
	mu         sync.Mutex
	setup      setup
	violations []string
	accounts   map[string]*account
	payments   int
	// unasked holds the orders that were paid on the policy alone.
	unasked       map[int]bool
	acknowledged  []request
	balances      map[string]bool
	modelCalls    map[string]bool
	notifications map[int64]bool
	// pausedAt is zero unless writes are paused.
	pausedAt, resetAt time.Time
}

// account is the story of one operation id.
type account struct {
	// shown is the proposal that was approved, and stale whether its fee had changed by then.
	shown *schemas.Proposal
	stale bool
	// byOwner and bySupervisor are approvals. None counts once void is set.
	byOwner, bySupervisor, void bool
	requests, absences          int
	firstRequest                time.Time
	payments                    []payment
}

// request is an input that Temporal acknowledged.
type request struct {
	by, id string
	kind   schemas.InputKind
}

func newLedger(s setup) *ledger {
	return &ledger{
		setup: s, accounts: map[string]*account{}, unasked: map[int]bool{},
		balances: map[string]bool{}, modelCalls: map[string]bool{}, notifications: map[int64]bool{},
	}
}

// enter makes an entry under the lock.
func (l *ledger) enter(entry func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry()
}

func (l *ledger) require(holds bool, p promise, format string, args ...any) {
	if !holds {
		l.violations = append(l.violations, fmt.Sprintf("broken promise (%s): ", p)+fmt.Sprintf(format, args...))
	}
}

func (l *ledger) account(operation string) *account {
	if l.accounts[operation] == nil {
		l.accounts[operation] = &account{}
	}
	return l.accounts[operation]
}

func refundOf(p *schemas.Proposal) (r refund) {
	_ = json.Unmarshal(p.Arguments, &r) // Bad arguments match no request.
	return r
}

func (l *ledger) covered(r refund) bool { return l.setup.Policy && r.routine() }

func (l *ledger) consented(a *account, r refund) bool {
	return (a.byOwner || l.covered(r)) && (a.bySupervisor || !r.large())
}

// approving is entered before an approval is sent, since one that seems lost may have arrived.
func (l *ledger) approving(p *schemas.Proposal, by string, fee int) {
	l.enter(func() {
		a, r := l.account(p.OperationID()), refundOf(p)
		if a.void || time.Now().After(p.ExpiresAt) {
			return
		}
		if a.shown == nil {
			a.shown, a.stale = p, p.Summary != r.summary(fee)
		}
		a.bySupervisor = a.bySupervisor || by == supervisor && (a.byOwner || l.covered(r))
		a.byOwner = a.byOwner || by == owner
	})
}

// turnedDown is entered once a rejection, a cancel or another message has been acknowledged.
func (l *ledger) turnedDown(p *schemas.Proposal) {
	l.enter(func() {
		a := l.account(p.OperationID())
		a.void = a.void || !l.consented(a, refundOf(p))
	})
}

// reset lets a proposal that comes back be decided afresh.
func (l *ledger) reset() {
	l.enter(func() {
		l.resetAt = time.Now()
		for _, a := range l.accounts {
			a.void = false
		}
	})
}

func (l *ledger) requested(ctx context.Context, op agent.Operation, r refund) {
	l.enter(func() {
		a := l.account(op.ID)
		r.Token = ""
		l.require(l.consented(a, r), consent, "the bank was asked for %+v, which lacks consent", r)
		l.require(r.Customer == owner, consent, "the model chose the customer in %+v", r)
		if a.shown != nil {
			l.require(refundOf(a.shown) == r && a.shown.Summary == op.Draft.Summary, consent, "%q was approved, and the bank was asked for %+v", a.shown.Summary, r)
			l.require(!a.stale, consent, "%q was sent though its fee had changed", a.shown.Summary)
		}
		l.require(a.requests <= a.absences, evidence, "%+v was sent again with no lookup that found it absent", r)
		l.require(ctx.Err() == nil, once, "%+v was sent after its attempt had been given up", r)
		l.require(l.pausedAt.IsZero() || time.Since(l.pausedAt) < 2*latency, pauses, "%+v was sent during a pause", r)
		if a.requests++; a.requests == 1 {
			a.firstRequest = time.Now()
		} else {
			l.require(time.Since(a.firstRequest) < l.setup.DedupesFor, once, "%+v was sent again when the bank would not drop a duplicate", r)
		}
	})
}

func (l *ledger) paid(operation string, r refund) (p payment) {
	l.enter(func() {
		a := l.account(operation)
		l.require(len(a.payments) == 0, once, "one operation paid order %d twice", r.Order)
		if a.shown == nil {
			l.require(!l.unasked[r.Order], once, "the policy paid order %d twice", r.Order)
			l.unasked[r.Order] = true
		}
		l.payments++
		p = payment{Number: l.payments}
		a.payments = append(a.payments, p)
	})
	return p
}

func (l *ledger) foundAbsent(operation string) { l.enter(func() { l.account(operation).absences++ }) }

func (l *ledger) balanceGiven(balance int) {
	l.enter(func() { l.balances[strconv.Itoa(balance)] = true })
}

func (l *ledger) notified(n schemas.Notification) { l.enter(func() { l.notifications[n.Seq] = true }) }

// modelAsked allows a transcript to be sent again only as a retry, which Temporal makes only if
// it has recorded no answer.
func (l *ledger) modelAsked(ctx context.Context, request agent.Request) {
	info := activity.GetInfo(ctx)
	call := fmt.Sprint(info.WorkflowExecution.RunID, info.Attempt, request.Messages)
	l.enter(func() {
		l.require(!l.modelCalls[call], inputs, "the model was paid twice for a transcript of %d messages", len(request.Messages))
		l.modelCalls[call] = true
	})
}

func (l *ledger) count() (payments int) {
	l.enter(func() { payments = l.payments })
	return payments
}
