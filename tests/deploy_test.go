package tests

import (
	"context"
	"strings"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestANewPromptLeavesAWaitingProposalAsItWas(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	proposal := r.propose()
	next := support(assenttest.Always(echo), b.refund(0))
	next.Prompt = "Never refund more than 100 cents."
	r = r.redeploy(next)
	equal(t, "receipt", r.approve(proposal).Receipts[0].Text, "Refunded 500 cents")
	r.send("Thanks.")
	configured := only(r.events(), schemas.EventConfigured)
	if len(configured) != 2 || !strings.Contains(configured[1].Settings.Prompt, next.Prompt) {
		t.Errorf("the new prompt was not recorded once: %+v", configured)
	}
	equal(t, "payments", len(b.paid()), 1)
}

func TestAnApprovalDoesNothingOnceItsToolCannotTakeIt(t *testing.T) {
	type inDollars struct {
		Dollars int `json:"dollars"`
	}
	type withCurrency struct {
		refundArguments
		Currency string `json:"currency"`
	}
	type capped struct {
		Cents    int    `json:"cents" maximum:"100"`
		Customer string `json:"customer" trusted:"user_id"`
	}
	for name, change := range map[string]func(*agent.Agent, *bank){
		"removed":       func(a *agent.Agent, _ *bank) { a.Tools = nil },
		"agent renamed": func(a *agent.Agent, _ *bank) { a.Name = "helpdesk" },
		"not offered":   func(a *agent.Agent, _ *bank) { a.Offers = func(agent.User, string) bool { return false } },
		"now a read": func(a *agent.Agent, _ *bank) {
			a.Tools = []agent.Tool{agent.Read("refund", "Reads.", func(context.Context, agent.User, struct{}) (string, error) { return "", nil })}
		},
		"field renamed": func(a *agent.Agent, b *bank) { a.Tools = []agent.Tool{refundTaking[inDollars](b)} },
		"field added":   func(a *agent.Agent, b *bank) { a.Tools = []agent.Tool{refundTaking[withCurrency](b)} },
		"limit lowered": func(a *agent.Agent, b *bank) { a.Tools = []agent.Tool{refundTaking[capped](b)} },
	} {
		t.Run(name, func(t *testing.T) {
			var b bank
			r := newRig(t, refunder(b.refund(0)))
			proposal := r.propose()
			next := support(assenttest.Always(assenttest.Say("Sorry.")), b.refund(0))
			change(&next, &b)
			r = r.redeploy(next)
			turn, _ := r.Approve(r.ctx, proposal) // With its agent gone, the turn fails too.
			equal(t, "requests, receipts and refusals", []int{b.requested(), len(turn.Receipts), len(turn.Refused)}, []int{0, 0, 1})
			equal(t, "a turn is under way", r.state().Turn.Active(), false)
		})
	}
}

// refundTaking keeps the refund's name, version and summary, and takes other arguments.
func refundTaking[A any](b *bank) agent.Tool {
	old, same := b.refund(0), refundArguments{Cents: 500}
	return agent.Write[A, payment]{
		Name: old.Name, Description: old.Description,
		Propose: func(ctx context.Context, user agent.User, _ A) (agent.Draft, error) {
			return old.Propose(ctx, user, same)
		},
		Execute: func(ctx context.Context, op agent.Operation, _ A) (payment, error) { return old.Execute(ctx, op, same) },
	}
}

func TestKeysRotateUnderAWaitingProposal(t *testing.T) {
	var b bank
	a, fresh := refunder(b.refund(0)), starter.NewKey()
	r := newRig(t, a)
	proposal := r.propose()

	// Halfway through the second roll-out, some processes seal with the new key and some with the old.
	r.config.Keys = []string{testKey, fresh}
	r = r.redeploy(a)
	ahead := r.config
	ahead.Keys = []string{fresh, testKey}
	equal(t, "receipts", len(connect(t, ahead, r.user).approve(proposal).Receipts), 1)

	r.config = ahead
	r = r.redeploy(a)
	equal(t, "receipts after the roll-out", len(r.approve(r.propose()).Receipts), 1)
	r.Chat = r.client.Chat(r.user, "new")
	r.propose()

	ahead.Keys = []string{fresh}
	retired := connect(t, ahead, r.user)
	if _, err := retired.Get(r.ctx); err == nil || !strings.Contains(err.Error(), "add that key") {
		t.Errorf("reading an old conversation without the old key gave %v", err)
	}
	equal(t, "a new conversation, without the old key", must(retired.client.Chat(r.user, "new").Get(r.ctx)).Pending.Summary, "Refund 500 cents")
}
