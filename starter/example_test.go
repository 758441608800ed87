package starter_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

type refund struct {
	Euros int `json:"euros"`
}

var customer = agent.User{ID: "u-17"}

// connect stands in for starter.Connect and a worker, whose model takes the steps.
func connect(steps ...assenttest.Step) *assenttest.Runtime {
	write := agent.Write[refund, bool]{
		Name: "refund", Description: "Pays money back.",
		Propose: func(_ context.Context, _ agent.User, r refund) (draft agent.Draft, err error) {
			if draft.Summary = fmt.Sprintf("Refund %d euros", r.Euros); r.Euros > 100 {
				draft.SecondApprover = "supervisor"
			}
			return draft, nil
		},
		Execute: func(context.Context, agent.Operation, refund) (bool, error) { return true, nil },
	}
	return must(assenttest.NewRuntime(agent.Agent{Name: "support", Model: assenttest.Script(steps...), Tools: []agent.Tool{write}}))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleChat_Approve() {
	client := connect(assenttest.Call("refund", `{"euros": 20}`), assenttest.Say("Anything else?"))
	defer client.Close()
	ctx, chat := context.Background(), client.Chat(customer, "support")

	proposal := must(chat.Send(ctx, "The mug came broken.")).Proposal
	fmt.Println(proposal.Summary)
	fmt.Println(must(chat.Approve(ctx, proposal)).Receipts[0].Text)

	_, err := chat.Approve(ctx, proposal)
	fmt.Println("a second approval is stale:", errors.Is(err, schemas.CodeStale))
	// Output:
	// Refund 20 euros
	// Done: Refund 20 euros
	// a second approval is stale: true
}

func ExampleChat_Reply() {
	client := connect(assenttest.Call("refund", `{"euros": 20}`), assenttest.Call("refund", `{"euros": 25}`), assenttest.Say("Anything else?"))
	defer client.Close()
	ctx, chat := context.Background(), client.Chat(customer, "support")

	turn := must(chat.Send(ctx, "The mug came broken."))
	turn = must(chat.Reply(ctx, turn.Proposal, "Yes, but add the postage."))
	fmt.Println(len(turn.Receipts), "receipts, and a new proposal:", turn.Proposal.Summary)
	turn = must(chat.Reply(ctx, turn.Proposal, "Yes, please."))
	fmt.Println(turn.Receipts[0].Text)
	// Output:
	// 0 receipts, and a new proposal: Refund 25 euros
	// Done: Refund 25 euros
}

func ExampleChat_AsRole() {
	client := connect(assenttest.Call("refund", `{"euros": 900}`), assenttest.Say("Anything else?"))
	defer client.Close()
	ctx, chat := context.Background(), client.Chat(customer, "support")

	turn := must(chat.Send(ctx, "The sofa came broken."))
	turn = must(chat.Approve(ctx, turn.Proposal))
	fmt.Println("waiting for a", turn.Escalated.SecondApprover)

	_, err := chat.AsRole(customer.ID, "supervisor").Approve(ctx, turn.Escalated)
	fmt.Println(err)
	turn = must(chat.AsRole("staff-3", "supervisor").Approve(ctx, turn.Escalated))
	fmt.Println(turn.Receipts[0].Text)
	// Output:
	// waiting for a supervisor
	// The conversation's owner cannot be its second approver.
	// Done: Refund 900 euros
}

func ExampleChat_Submit() {
	client := connect(assenttest.Say("Hello."))
	defer client.Close()
	ctx, chat := context.Background(), client.Chat(customer, "support")

	// Sent twice under one id, as after a timeout, the message is applied once.
	for range 2 {
		ticket := must(chat.Submit(ctx, starter.Request{Kind: schemas.InputMessage, ID: "m-1", Text: "Hi."}))
		fmt.Println(must(chat.Await(ctx, ticket, nil)).Text)
	}
	// Output:
	// Hello.
	// Hello.
}

func ExampleClient_PauseWrites() {
	client := connect(assenttest.Call("refund", `{"euros": 20}`), assenttest.Say("Anything else?"))
	defer client.Close()
	ctx, chat := context.Background(), client.Chat(customer, "support")

	if err := client.PauseWrites(ctx, "refund", "staff-3", "The bank is down."); err != nil {
		panic(err)
	}
	turn := must(chat.Send(ctx, "The mug came broken."))
	turn = must(chat.Approve(ctx, turn.Proposal))
	fmt.Println("held:", turn.Held.Summary)

	if err := client.ResumeWrites(ctx, "refund"); err != nil {
		panic(err)
	}
	for update, err := range chat.Watch(ctx, 0) {
		if event := must(update, err).Event; event != nil && event.Type == schemas.EventReceipt {
			fmt.Println(event.Receipt.Text)
			break
		}
	}
	// Output:
	// held: Refund 20 euros
	// Done: Refund 20 euros
}
