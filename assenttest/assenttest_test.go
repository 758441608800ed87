package assenttest_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
)

type none struct{}

// outbox is a provider, with switches for the usual mistakes.
type outbox struct {
	ignoresID, findsAnything, findsNothing, sendsOnPropose bool

	mu   sync.Mutex
	sent []string
}

func (o *outbox) tool() agent.Tool {
	return agent.Write[none, none]{
		Name: "send", Description: "Sends.", DedupesFor: time.Hour,
		Propose: func(context.Context, agent.User, none) (agent.Draft, error) {
			if o.sendsOnPropose {
				o.sent = append(o.sent, "early")
			}
			return agent.Draft{Summary: "Send it"}, nil
		},
		Execute: func(_ context.Context, op agent.Operation, _ none) (none, error) {
			o.mu.Lock()
			defer o.mu.Unlock()
			if o.ignoresID || !slices.Contains(o.sent, op.ID) {
				o.sent = append(o.sent, op.ID)
			}
			return none{}, nil
		},
		Lookup: func(_ context.Context, op agent.Operation, _ none) (none, error) {
			if !o.findsNothing && (slices.Contains(o.sent, op.ID) || o.findsAnything && len(o.sent) > 0) {
				return none{}, nil
			}
			return none{}, agent.ErrAbsent
		},
	}
}

func TestCheckWrite(t *testing.T) {
	for want, o := range map[string]*outbox{
		"":                              {},
		"9 effects after 9 attempts":    {ignoresID: true},
		"must go by Operation.ID":       {findsAnything: true},
		"did not find an operation":     {findsNothing: true},
		"effects after Propose, and th": {sendsOnPropose: true},
	} {
		err := assenttest.CheckWrite(t.Context(), assenttest.WriteCase{Tool: o.tool(), Arguments: `{}`, Effects: func() int { return len(o.sent) }})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheModelRefusesABrokenTranscript(t *testing.T) {
	user, call := schemas.Message{Role: schemas.RoleUser}, schemas.Message{Role: schemas.RoleAssistant, Calls: []schemas.Call{{ID: "1"}}}
	result := schemas.Message{Role: schemas.RoleTool, CallID: "1"}
	for want, messages := range map[string][]schemas.Message{
		"comes before every call": {user, call, user},
		"ends before every call":  {user, call},
		"not an open call":        {user, result},
		"repeats the call id":     {user, call, result, call, result},
	} {
		_, err := assenttest.Always(assenttest.Say("Hi")).Generate(t.Context(), agent.Request{Messages: messages}, func(string) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
