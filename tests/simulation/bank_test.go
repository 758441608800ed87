package simulation

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/assent/assent/agent"
)

type (
	order struct {
		Order int `json:"order"`
	}
	refund struct {
		Order    int    `json:"order"`
		Amount   int    `json:"amount"`
		Customer string `json:"customer" trusted:"user_id"`
		Token    string `json:"token" trusted:"confirmation_token"`
	}
	payment struct {
		Number int `json:"number"`
	}
)

// The amounts that users ask for.
const (
	routineAmount, plainAmount, largeAmount, largeRoutineAmount = 10, 50, 80, 90
)

func (r refund) routine() bool { return r.Amount == routineAmount || r.Amount == largeRoutineAmount }
func (r refund) large() bool   { return r.Amount >= largeAmount }

func (r refund) summary(fee int) string {
	return fmt.Sprintf("Pay %d to %s for order %d, less a fee of %d", r.Amount, r.Customer, r.Order, fee)
}

func (p payment) String() string { return fmt.Sprintf("Payment %d was made.", p.Number) }

// bank is the provider. It keeps to the contract of agent.Write, and is otherwise as bad as it can be.
type bank struct {
	*world
	// asked tells whoever is waiting that a request has come.
	asked      chan struct{}
	mu         sync.Mutex
	fee        int
	operations map[string]*operation
	// underWay counts the requests that may yet have an effect.
	underWay int
}

// operation is what the bank knows under one operation id.
type operation struct {
	firstAsked, paidAt time.Time
	// visibleAt is when lookups begin to find the payment.
	visibleAt       time.Time
	payment         payment
	pending, failed bool
}

func locked[T any](b *bank, f func() (T, error)) (T, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return f()
}

func (b *bank) raiseFee() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fee++
}

func (b *bank) state() (fee, underWay int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.fee, b.underWay
}

// reach takes the time of a call that changes nothing, and may fail it.
func (b *bank) reach(ctx context.Context, d dice, chance float64) error {
	if !b.faulty(d, chance) {
		return wait(ctx, d.upTo(50*time.Millisecond))
	}
	if err := wait(ctx, d.upTo(pick(d, time.Millisecond, 4*time.Second, 3*toolTimeout))); err != nil || d.chance(0.3) {
		return err
	}
	return errInjected
}

func (b *bank) balance(ctx context.Context, _ agent.User, o order) (int, error) {
	d := b.roll(fmt.Sprint("balance", o))
	if err := b.reach(ctx, d, b.setup.Provider); err != nil {
		return 0, err
	}
	balance := 1 + d.IntN(1e9)
	b.ledger.balanceGiven(balance)
	return balance, nil
}

func (b *bank) propose(ctx context.Context, _ agent.User, r refund) (draft agent.Draft, err error) {
	agent.Tag(ctx, "order", fmt.Sprint(r.Order))
	d := b.roll("propose")
	if err := b.reach(ctx, d, b.setup.Provider/2); err != nil {
		return draft, err
	}
	if b.faulty(d, b.setup.Provider/10) {
		return draft, agent.Refuse("frozen", "The account is frozen.")
	}
	fee, _ := b.state()
	if draft.Summary = r.summary(fee); r.large() {
		draft.SecondApprover = supervisorRole
	}
	return draft, nil
}

func (b *bank) execute(ctx context.Context, op agent.Operation, r refund) (payment, error) {
	b.ledger.requested(ctx, op, r)
	select {
	case b.asked <- struct{}{}:
	default:
	}
	d := b.roll("execute")
	o, _ := locked(b, func() (*operation, error) {
		if b.operations[op.ID] == nil {
			b.operations[op.ID] = &operation{firstAsked: time.Now()}
		}
		return b.operations[op.ID], nil
	})
	pay := func() (payment, error) { return b.pay(o, op.ID, r) }
	if !b.faulty(d, b.setup.Provider) {
		defer time.Sleep(d.upTo(300 * time.Millisecond))
		return locked(b, pay)
	}
	switch pick(d, "refuse", "lose the request", "lose the reply", "hang", "panic", "stall", "stall", "accept") {
	case "refuse":
		return payment{}, agent.Refuse("declined", "The bank declined.")
	case "lose the reply":
		_, _ = locked(b, pay)
	case "hang":
		_, _ = locked(b, pay)
		<-ctx.Done()
	case "panic":
		_, _ = locked(b, pay)
		panic(errInjected)
	case "stall":
		// No client can guard against a request that lands after the window for duplicates.
		if delay := d.upTo(pick(d, time.Second, 15*time.Second, 5*time.Minute)); b.setup.DedupesFor == 0 || time.Since(o.firstAsked)+delay < b.setup.DedupesFor {
			b.later(delay, func() { _, _ = pay() })
		}
	case "accept":
		return b.accept(d, o, pay)
	}
	return payment{}, errInjected
}

// pay makes the payment, unless the bank drops the request as a duplicate.
func (b *bank) pay(o *operation, id string, r refund) (payment, error) {
	d := b.roll("pay")
	switch duplicate := time.Since(o.paidAt) < b.setup.DedupesFor; {
	case o.failed:
		return payment{}, agent.Refuse("failed", "The payment failed.")
	case o.pending:
		return payment{}, agent.Pending("pending")
	case duplicate && d.chance(0.5):
		return payment{}, agent.Refuse("conflict", "That has been paid already.")
	case !duplicate:
		o.payment, o.paidAt, o.visibleAt = b.ledger.paid(id, r), time.Now(), time.Now()
		if b.faulty(d, b.setup.Provider) {
			o.visibleAt = o.paidAt.Add(d.upTo(pick(d, time.Second, time.Minute, time.Minute)))
		}
	}
	return o.payment, nil
}

// accept leaves a new operation pending, to be paid or to fail later.
func (b *bank) accept(d dice, o *operation, pay func() (payment, error)) (payment, error) {
	fresh, _ := locked(b, func() (bool, error) {
		fresh := o.paidAt.IsZero() && !o.pending && !o.failed
		o.pending = o.pending || fresh
		return fresh, nil
	})
	if !fresh {
		return locked(b, pay)
	}
	b.later(d.upTo(pick(d, 3*time.Second, time.Minute)), func() {
		o.pending, o.failed = false, d.chance(0.3)
		_, _ = pay()
	})
	return payment{}, agent.Pending("pending")
}

// later runs f under the lock.
func (b *bank) later(delay time.Duration, f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.underWay++
	b.background.Go(func() {
		time.Sleep(delay)
		b.mu.Lock()
		defer b.mu.Unlock()
		b.underWay--
		f()
	})
}

func (b *bank) lookUp(ctx context.Context, op agent.Operation, _ refund) (payment, error) {
	if err := b.reach(ctx, b.roll("look up"), b.setup.Provider); err != nil {
		return payment{}, err
	}
	return locked(b, func() (payment, error) {
		switch o := b.operations[op.ID]; {
		case o == nil:
		case o.failed:
			return payment{}, agent.Refuse("failed", "The payment failed.")
		case o.pending:
			return payment{}, agent.Pending("pending")
		case !o.paidAt.IsZero() && time.Now().After(o.visibleAt):
			return o.payment, nil
		}
		b.ledger.foundAbsent(op.ID)
		return payment{}, agent.ErrAbsent
	})
}
