package tests

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
)

type refundArguments struct {
	Cents    int    `json:"cents" minimum:"1"`
	Customer string `json:"customer" trusted:"user_id"`
	Token    string `json:"confirmation_token" trusted:"confirmation_token"`
}

type payment struct {
	Operation string `json:"operation"`
	Cents     int    `json:"cents"`
	Customer  string `json:"customer"`
}

// bank is a provider whose checks accept the same refund any number of times, so only assent
// stands between an approval and a second payment.
type bank struct {
	mu       sync.Mutex
	payments []payment
	requests int
	token    string
}

func (b *bank) paid() []payment {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.payments)
}

func (b *bank) requested() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.requests
}

func (b *bank) find(operation string) (payment, error) {
	if i := slices.IndexFunc(b.payments, func(p payment) bool { return p.Operation == operation }); i >= 0 {
		return b.payments[i], nil
	}
	return payment{}, agent.ErrAbsent
}

// refund drops duplicates only if dedupesFor is set.
func (b *bank) refund(dedupesFor time.Duration) agent.Write[refundArguments, payment] {
	return agent.Write[refundArguments, payment]{
		Name: "refund", Description: "Refunds the customer.", DedupesFor: dedupesFor,
		Propose: func(_ context.Context, _ agent.User, a refundArguments) (agent.Draft, error) {
			return agent.Draft{Summary: fmt.Sprintf("Refund %d cents", a.Cents), Target: "the card on file"}, nil
		},
		Execute: func(_ context.Context, op agent.Operation, a refundArguments) (payment, error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requests, b.token = b.requests+1, a.Token
			if first, err := b.find(op.ID); err == nil && dedupesFor > 0 {
				return first, nil
			}
			b.payments = append(b.payments, payment{Operation: op.ID, Cents: a.Cents, Customer: a.Customer})
			return b.payments[len(b.payments)-1], nil
		},
		Lookup: func(_ context.Context, op agent.Operation, _ refundArguments) (payment, error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			return b.find(op.ID)
		},
		Receipt: func(_ refundArguments, p payment) string { return fmt.Sprintf("Refunded %d cents", p.Cents) },
	}
}

func callRefund(cents int) assenttest.Step {
	return assenttest.Call("refund", fmt.Sprintf(`{"cents": %d, "last_step": true}`, cents))
}

func support(model agent.Model, tools ...agent.Tool) agent.Agent {
	return agent.Agent{Name: "support", Prompt: "Help the customer.", Model: model, Tools: tools}
}

// refunder proposes a refund of 500 cents for each message, and otherwise says so.
func refunder(refund agent.Tool) agent.Agent {
	return support(assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		if request.Messages[len(request.Messages)-1].CallID != "" {
			return assenttest.Say("That is all.")(ctx, request, onText)
		}
		return callRefund(500)(ctx, request, onText)
	}), refund)
}

func withPolicy(a agent.Agent) agent.Agent {
	a.Policies = []agent.Policy{{Name: "small-refunds", Tool: "refund"}}
	return a
}
