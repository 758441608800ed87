package agent_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
)

func read[A any](name string) agent.Tool {
	return agent.Read(name, "Reads.", func(_ context.Context, _ agent.User, arguments A) (A, error) { return arguments, nil })
}

func TestTheSchemaComesFromTheStruct(t *testing.T) {
	type item struct {
		Reason   string `json:"reason" enum:"defective, wrong_item"`
		Quantity int    `json:"quantity" minimum:"1" default:"1"`
	}
	type arguments struct {
		Order    string    `json:"order" jsonschema:"The order" pattern:"^ORD-"`
		Items    []item    `json:"items" minItems:"1"`
		After    time.Time `json:"after,omitzero"`
		Customer string    `json:"customer" trusted:"user_id"`
	}
	handler, err := read[arguments]("get").Handler()
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"additionalProperties":false,"properties":{"after":{"format":"date-time","type":"string"},` +
		`"items":{"items":{"additionalProperties":false,"properties":{"quantity":{"default":1,"minimum":1,"type":"integer"},` +
		`"reason":{"enum":["defective","wrong_item"],"type":"string"}},"required":["reason"],"type":"object"},"minItems":1,"type":"array"},` +
		`"order":{"description":"The order","pattern":"^ORD-","type":"string"}},"required":["order","items"],"type":"object"}`
	if got := string(handler.Spec.Parameters); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMistakesAreNamedAtStart(t *testing.T) {
	type none struct{}
	type nested struct {
		Inner struct {
			Owner string `trusted:"user_id"`
		}
	}
	type badTag struct {
		Count int `minimum:"few"`
	}
	type tokenInARead struct {
		Token string `trusted:"confirmation_token"`
	}
	noLookup := agent.Write[none, none]{
		Name: "pay", Description: "Pays.", DedupesFor: time.Hour,
		Propose: func(context.Context, agent.User, none) (agent.Draft, error) { return agent.Draft{}, nil },
		Execute: func(context.Context, agent.Operation, none) (none, error) { return none{}, nil },
	}
	for want, change := range map[string]func(*agent.Agent){
		"Model is not set":          func(a *agent.Agent) { a.Model = nil },
		"must not be negative":      func(a *agent.Agent) { a.Budget.Steps = -1 },
		"the limit is 262144":       func(a *agent.Agent) { a.Prompt = strings.Repeat("x", 1<<18) },
		`"get order": Name must`:    func(a *agent.Agent) { a.Tools = []agent.Tool{read[none]("get order")} },
		"two tools are named":       func(a *agent.Agent) { a.Tools = append(a.Tools, a.Tools...) },
		"use a struct":              func(a *agent.Agent) { a.Tools = []agent.Tool{read[string]("get")} },
		"only a top-level field":    func(a *agent.Agent) { a.Tools = []agent.Tool{read[nested]("get")} },
		`minimum:"few"`:             func(a *agent.Agent) { a.Tools = []agent.Tool{read[badTag]("get")} },
		"needs a source":            func(a *agent.Agent) { a.Tools = []agent.Tool{read[tokenInARead]("get")} },
		"DedupesFor needs a Lookup": func(a *agent.Agent) { a.Tools = []agent.Tool{noLookup} },
		"one of the agent's writes": func(a *agent.Agent) { a.Policies = []agent.Policy{{Name: "p", Tool: "get"}} },
	} {
		a := agent.Agent{Name: "support", Model: assenttest.Script(), Tools: []agent.Tool{read[none]("get")}}
		change(&a)
		if _, err := a.Compile(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
