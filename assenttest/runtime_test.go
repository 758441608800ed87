package assenttest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

var user = agent.User{ID: "u-17"}

func mailer(send agent.Tool) agent.Agent {
	return agent.Agent{Name: "mailer", Model: assenttest.Script(assenttest.Call("send", `{}`), assenttest.Say("Sent.")), Tools: []agent.Tool{send}}
}

func propose(t testing.TB, runtime *assenttest.Runtime) (*starter.Chat, *schemas.Proposal) {
	t.Helper()
	chat := runtime.Chat(user, "test")
	turn, err := chat.Send(t.Context(), "Send it.")
	if err != nil || turn.Proposal == nil {
		t.Fatalf("got %+v and %v, want a proposal", turn, err)
	}
	return chat, turn.Proposal
}

func TestAProposalExpiresOnTheVirtualClock(t *testing.T) {
	for wait, want := range map[time.Duration]error{23 * time.Hour: nil, 25 * time.Hour: schemas.CodeStale} {
		synctest.Test(t, func(t *testing.T) {
			chat, proposal := propose(t, assenttest.Start(t, mailer(new(outbox).tool())))
			time.Sleep(wait)
			if _, err := chat.Approve(t.Context(), proposal); !errors.Is(err, want) {
				t.Errorf("after %s got %v, want %v", wait, err, want)
			}
		})
	}
}

// The runtimes overlap, and each leaves its conversation open.
func TestFaultsInParallelTests(t *testing.T) {
	for i := range 12 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				var provider outbox
				fault := []assenttest.Fault{assenttest.LoseRequest(), assenttest.LoseReply(), assenttest.TimeOut()}[i%3]
				chat, proposal := propose(t, assenttest.Start(t, mailer(assenttest.WithFaults(provider.tool(), fault))))
				turn, err := chat.Approve(t.Context(), proposal)
				if err != nil || len(turn.Receipts) != 1 || len(provider.sent) != 1 {
					t.Errorf("got %d receipts, %d sent and %v; want one of each", len(turn.Receipts), len(provider.sent), err)
				}
			})
		})
	}
}

func TestARuntimeClosesInTheMiddleOfATurnBesideAnother(t *testing.T) {
	assenttest.Start(t, mailer(new(outbox).tool()))
	slow := agent.Read("wait", "Waits.", func(ctx context.Context, _ agent.User, _ none) (none, error) {
		<-ctx.Done()
		return none{}, ctx.Err()
	})
	for _, step := range []assenttest.Step{assenttest.Hang(), assenttest.Call("wait", `{}`)} {
		synctest.Test(t, func(t *testing.T) {
			chat := assenttest.Start(t, agent.Agent{Name: "slow", Model: assenttest.Always(step), Tools: []agent.Tool{slow}}).Chat(user, "test")
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := chat.Send(ctx, "Hi."); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the turn to be under way", err)
			}
		})
	}
}

func TestAListenerIsTriedUntilItHears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, heard, backAt := mailer(new(outbox).tool()), make(chan schemas.NotificationType), time.Now().Add(time.Hour)
		a.Listeners = []agent.Listener{{Name: "pager", Notify: func(_ context.Context, n schemas.Notification) error {
			if time.Now().Before(backAt) {
				return assenttest.ErrInjected
			}
			heard <- n.Type
			return nil
		}}}
		propose(t, assenttest.Start(t, a))
		if got := <-heard; got != schemas.NotifyProposalWaiting {
			t.Errorf("the listener heard %s", got)
		}
	})
}

func TestListingNeedsARealServerAndSaysSo(t *testing.T) {
	runtime := assenttest.Start(t, mailer(new(outbox).tool()))
	propose(t, runtime)
	if _, err := runtime.ListPage(t.Context(), starter.Filter{}, "", 10); err == nil || !strings.Contains(err.Error(), "against a real server") {
		t.Errorf("got %v, want to be told of a real server", err)
	}
}

func TestADeletedConversationIsGone(t *testing.T) {
	chat, _ := propose(t, assenttest.Start(t, mailer(new(outbox).tool())))
	if err := chat.Delete(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := chat.Get(t.Context()); !errors.Is(err, schemas.CodeNotFound) {
		t.Errorf("got %v, want it not found", err)
	}
}

func BenchmarkAConversationWithOneWrite(b *testing.B) {
	for b.Loop() {
		runtime, err := assenttest.NewRuntime(mailer(new(outbox).tool()))
		if err != nil {
			b.Fatal(err)
		}
		chat, proposal := propose(b, runtime)
		if _, err = chat.Approve(b.Context(), proposal); errors.Join(err, runtime.Close()) != nil {
			b.Fatal(err)
		}
	}
}
