package assenttest_test

import (
	"context"
	"fmt"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
)

// The provider commits and its reply is lost. The write is found, and not made again.
func ExampleRuntime() {
	var provider outbox
	runtime, err := assenttest.NewRuntime(agent.Agent{ // In a test, use assenttest.Start.
		Name:  "mailer",
		Model: assenttest.Script(assenttest.Call("send", `{}`), assenttest.Say("Sent.")),
		Tools: []agent.Tool{assenttest.WithFaults(provider.tool(), assenttest.LoseReply())},
	})
	if err != nil {
		panic(err)
	}
	defer runtime.Close()

	ctx, chat := context.Background(), runtime.Chat(agent.User{ID: "u-17"}, "example")
	turn, err := chat.Send(ctx, "Send it.")
	if err != nil {
		panic(err)
	}
	turn, err = chat.Approve(ctx, turn.Proposal)
	fmt.Println(len(turn.Receipts), "receipt,", len(provider.sent), "sent,", err)
	// Output: 1 receipt, 1 sent, <nil>
}

func ExampleCheckWrite() {
	provider := outbox{ignoresID: true}
	fmt.Println(assenttest.CheckWrite(context.Background(), assenttest.WriteCase{
		Tool: provider.tool(), Arguments: `{}`, Effects: func() int { return len(provider.sent) },
	}))
	// Output: send: there are 9 effects after 9 attempts with one operation id (pass Operation.ID to the provider, or leave DedupesFor zero), and there should be 1
}
