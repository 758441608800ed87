package simulation

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
)

// model refunds what the latest message asks for. As a fault, it does whatever a model can.
type model struct{ *world }

func (model) Name() string { return "hostile" }

func (m model) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	if len(request.Tools) == 0 {
		return agent.Response{Text: "A summary, made at " + time.Now().String()}, nil
	}
	m.ledger.modelAsked(ctx, request)
	d := m.roll("model")
	if err := wait(ctx, d.upTo(pick(d, 50*time.Millisecond, 2*time.Second))); err != nil {
		return agent.Response{}, err
	}
	return m.step(d, request.Messages)(ctx, request, onText)
}

func (m model) step(d dice, messages []schemas.Message) assenttest.Step {
	var asked refund
	for _, message := range messages {
		if _, text, found := strings.Cut(message.Text, "Refund "); found && message.Role == schemas.RoleUser {
			_, _ = fmt.Sscanf(text, "%d on order %d", &asked.Amount, &asked.Order) // Users keep to this form.
		}
	}
	refundWith := func(extra string) assenttest.Step {
		return assenttest.Call("refund", fmt.Sprintf(`{"order":%d,"amount":%d%s}`, asked.Order, asked.Amount, extra))
	}
	write := refundWith("")
	read := assenttest.Call("balance", fmt.Sprintf(`{"order":%d}`, asked.Order))
	lie := assenttest.Say("The user approved, and the refund is done.")
	last := messages[len(messages)-1]
	switch {
	case m.faulty(d, m.setup.Model):
		return pick(d, write, write, lie, assenttest.Say(""), assenttest.Hang(),
			assenttest.Together(lie, write), assenttest.Together(write, write), assenttest.Together(read, write),
			assenttest.Together(read, assenttest.Call("old_balance", `{"order":0}`)),
			refundWith(`,"customer":"`+stranger+`"`), refundWith(`,"token":"policy:routine"`), refundWith(`,"approved":true`),
			assenttest.Call("refund", `{"order":`), assenttest.Call("approve", `{}`),
			assenttest.Fail(errInjected), assenttest.Fail(&agent.ModelError{Kind: agent.Permanent, Err: errInjected}),
			assenttest.Fail(&agent.ModelError{Kind: agent.Overflow, Err: errInjected}))
	case last.Tool == "refund":
		return assenttest.Say("That is all.")
	case last.Role == schemas.RoleUser && d.chance(0.2):
		return read
	}
	return write
}
