package tests

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
)

// bfclCall names a reference call by its case and its place in the answer.
type bfclCall struct {
	id    string
	index int
}

// bfclExceptions are the reference calls that break their own schema, with what the model is told.
var bfclExceptions = map[bfclCall]string{
	{"parallel_multiple_21", 1}: "got string, want array",   // It passes "data['sales']" for a list of numbers.
	{"parallel_multiple_94", 0}: "got string, want integer", // It sorts fruit with a tool for integers.
}

// bfclCase is one of the Berkeley Function Calling Leaderboard's tool sets, with its answer.
type bfclCase struct {
	ID        string
	Functions []struct {
		Name, Description string
		Parameters        map[string]any
	} `json:"function"`
	// Calls gives, for each call's tool and each of its arguments, the values that are allowed.
	Calls []map[string]map[string]any `json:"ground_truth"`
}

func loadBFCL(t *testing.T) []bfclCase {
	cases := make([]bfclCase, 200)
	for _, name := range []string{"parallel_multiple.jsonl", "parallel_multiple.answers.jsonl"} {
		content, err := os.ReadFile("../../shared/data/bfcl/" + name)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skip("the public data in ../shared/data/bfcl is absent")
		}
		lines := strings.Split(strings.TrimSpace(string(must(content, err))), "\n")
		equal(t, "lines in "+name, len(lines), len(cases))
		for i, line := range lines {
			if err := json.Unmarshal([]byte(line), &cases[i]); err != nil {
				t.Fatal(err)
			}
		}
	}
	return cases
}

// toJSONSchema replaces the data set's Python names for types.
func toJSONSchema(schema map[string]any) map[string]any {
	name, _ := schema["type"].(string)
	if standard := map[string]string{"dict": "object", "float": "number", "tuple": "array"}[name]; standard != "" {
		schema["type"] = standard
	} else if name == "any" {
		delete(schema, "type")
	}
	properties, _ := schema["properties"].(map[string]any)
	for _, inner := range append(slices.Collect(maps.Values(properties)), schema["items"]) {
		if inner, ok := inner.(map[string]any); ok {
			toJSONSchema(inner)
		}
	}
	return schema
}

// firstAllowed picks each argument's first value that is not "", which stands for leaving it out.
func firstAllowed(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = firstAllowed(item)
		}
		return items
	case map[string]any:
		picked := map[string]any{}
		for name, allowed := range value {
			if i := slices.IndexFunc(allowed.([]any), func(v any) bool { return v != "" }); i >= 0 {
				picked[name] = firstAllowed(allowed.([]any)[i])
			}
		}
		return picked
	}
	return value
}

func bfclName(name string) string { return strings.ReplaceAll(name, ".", "_") }

// agent returns one whose model makes the reference calls at once. Its tools echo their arguments,
// but only when all the valid calls are running together.
func (c bfclCase) agent() (a agent.Agent, sent []map[string]any) {
	var steps []assenttest.Step
	var missing atomic.Int32
	for _, call := range c.Calls {
		for name, allowed := range call {
			sent = append(sent, firstAllowed(allowed).(map[string]any))
			steps = append(steps, assenttest.Call(bfclName(name), string(must(json.Marshal(sent[len(sent)-1])))))
			if bfclExceptions[bfclCall{c.ID, len(sent) - 1}] == "" {
				missing.Add(1)
			}
		}
	}
	a = agent.Agent{Name: c.ID, Model: assenttest.Script(assenttest.Together(steps...), assenttest.Say("Done."))}
	together := make(chan struct{})
	for _, f := range c.Functions {
		tool := agent.Read(bfclName(f.Name), f.Description, func(ctx context.Context, _ agent.User, arguments json.RawMessage) (map[string]json.RawMessage, error) {
			if missing.Add(-1) == 0 {
				close(together)
			}
			select {
			case <-together:
				return map[string]json.RawMessage{"received": arguments}, nil
			case <-ctx.Done():
				return nil, agent.Refuse("alone", "The other calls never started.")
			}
		})
		tool.Schema, tool.Slow = must(json.Marshal(toJSONSchema(f.Parameters))), true
		a.Tools = append(a.Tools, tool)
	}
	return a, sent
}

func TestBFCLToolSetsRegisterAndTheirCallsRunInParallel(t *testing.T) {
	cases := loadBFCL(t)
	agents, sent := make([]agent.Agent, len(cases)), make([][]map[string]any, len(cases))
	for i, c := range cases {
		agents[i], sent[i] = c.agent()
	}
	r := newRig(t, agents...)
	calls := 0
	for i, c := range cases {
		r.ok(r.client.Chat(r.user, c.ID).WithAgent(c.ID).Send(t.Context(), "Go."))
		transcript := agents[i].Model.(*assenttest.Model).Requests()[1].Messages
		for index, call := range transcript[1].Calls {
			calls++
			result := transcript[slices.IndexFunc(transcript, func(m schemas.Message) bool { return m.CallID == call.ID })].Text
			var echo struct{ Received any }
			_ = json.Unmarshal([]byte(result), &echo) // A failure shows as a mismatch.
			if want := bfclExceptions[bfclCall{c.ID, index}]; !strings.Contains(result, want) || want == "" && !contains(echo.Received, sent[i][index]) {
				t.Errorf("%s: %s %s gave %s", c.ID, call.Tool, call.Arguments, result)
			}
		}
	}
	equal(t, "calls", calls, 607)
}

// contains allows for defaults that were filled in.
func contains(whole, part any) bool {
	fields, isObject := part.(map[string]any)
	if !isObject {
		return part == nil || reflect.DeepEqual(whole, part)
	}
	all, _ := whole.(map[string]any)
	return !slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(name string) bool { return !contains(all[name], fields[name]) })
}
