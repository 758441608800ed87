package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
)

// converse has the model make one call, and prints what comes of it.
func converse(a agent.Agent, tool, arguments string) {
	a.Name, a.Model = "support", assenttest.Script(assenttest.Call(tool, arguments), assenttest.Say("Anything else?"))
	runtime, err := assenttest.NewRuntime(a)
	if err != nil {
		log.Fatal(err)
	}
	defer runtime.Close()
	ctx, chat := context.Background(), runtime.Chat(agent.User{ID: "u-17"}, "example")
	turn, err := chat.Send(ctx, "Hello.")
	if turn.Proposal != nil {
		fmt.Println("proposal:", turn.Proposal.Summary)
		turn, err = chat.Approve(ctx, turn.Proposal)
	}
	for _, receipt := range turn.Receipts {
		fmt.Println("receipt:", receipt.Text)
	}
	for _, event := range turn.Events {
		if event.Result != nil {
			fmt.Println("the model reads:", event.Result.Content())
		}
	}
	if err != nil {
		fmt.Println("error:", err)
	}
}

func ExampleRead() {
	type query struct {
		Order    string `json:"order" jsonschema:"The order's id" pattern:"^ORD-[0-9]+$"`
		Customer string `json:"customer" trusted:"user_id"`
	}
	track := agent.Read("track_order", "Says where an order is.", func(ctx context.Context, _ agent.User, q query) (string, error) {
		agent.Tag(ctx, "order", q.Order)
		return q.Order + " is on its way to " + q.Customer, nil
	})

	// A trusted field is the application's, whatever the model sends.
	converse(agent.Agent{Tools: []agent.Tool{track}}, "track_order", `{"order": "ORD-7", "customer": "u-99"}`)
	// Output: the model reads: "ORD-7 is on its way to u-17"
}

func ExampleWrite() {
	type refund struct {
		Cents int `json:"cents" jsonschema:"The amount" minimum:"1"`
	}
	payments := map[string]int{} // The provider, which keeps one payment for each operation id.
	write := agent.Write[refund, int]{
		Name: "refund", Description: "Pays money back.",
		Propose: func(_ context.Context, _ agent.User, r refund) (agent.Draft, error) {
			return agent.Draft{Summary: fmt.Sprintf("Refund %d cents", r.Cents)}, nil
		},
		Execute: func(_ context.Context, op agent.Operation, r refund) (int, error) {
			payments[op.ID] = r.Cents
			return r.Cents, nil
		},
		Lookup: func(_ context.Context, op agent.Operation, _ refund) (int, error) {
			if cents, found := payments[op.ID]; found {
				return cents, nil
			}
			return 0, agent.ErrAbsent
		},
		Receipt:    func(_ refund, cents int) string { return fmt.Sprintf("%d cents were paid.", cents) },
		DedupesFor: 24 * time.Hour,
	}

	converse(agent.Agent{Tools: []agent.Tool{write}}, "refund", `{"cents": 250}`)
	// Output:
	// proposal: Refund 250 cents
	// receipt: 250 cents were paid.
	// the model reads: 250
}

func ExampleRefuse() {
	stock := agent.Read("check_stock", "Counts what is in stock.", func(context.Context, agent.User, struct{}) (int, error) {
		return 0, agent.Refuse("stocktaking", "The warehouse is counting. Ask after %d:00.", 14)
	})

	converse(agent.Agent{Tools: []agent.Tool{stock}}, "check_stock", `{}`)
	// Output: the model reads: {"ok":false,"error":{"code":"stocktaking","message":"The warehouse is counting. Ask after 14:00."}}
}

func ExamplePolicy() {
	type voucher struct {
		Cents int `json:"cents"`
	}
	give := agent.Write[voucher, bool]{
		Name: "give_voucher", Description: "Gives a voucher.",
		Propose: func(_ context.Context, _ agent.User, v voucher) (agent.Draft, error) {
			return agent.Draft{Summary: fmt.Sprintf("a voucher of %d cents", v.Cents)}, nil
		},
		Execute: func(context.Context, agent.Operation, voucher) (bool, error) { return true, nil },
	}
	small := agent.Policy{Name: "small vouchers", Tool: "give_voucher", When: func(_ agent.User, arguments json.RawMessage) bool {
		var v voucher
		return json.Unmarshal(arguments, &v) == nil && v.Cents <= 500
	}}

	support := agent.Agent{Tools: []agent.Tool{give}, Policies: []agent.Policy{small}}
	converse(support, "give_voucher", `{"cents": 500}`)
	converse(support, "give_voucher", `{"cents": 501}`)
	// Output:
	// receipt: Done: a voucher of 500 cents
	// the model reads: true
	// proposal: a voucher of 501 cents
	// receipt: Done: a voucher of 501 cents
	// the model reads: true
}

func ExampleBudget() {
	hours := agent.Read("opening_hours", "Gives the opening hours.", func(context.Context, agent.User, struct{}) (string, error) { return "9 to 5", nil })

	converse(agent.Agent{Tools: []agent.Tool{hours}, Budget: agent.Budget{Steps: 1}}, "opening_hours", `{}`)
	// Output:
	// the model reads: "9 to 5"
	// error: The turn reached its limit of 1 model calls. Send another message to go on.
}
