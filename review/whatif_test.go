package review_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

func askAgain(t *testing.T, whatIf review.WhatIf, recorded ...string) (review.Comparison, error) {
	var calls []schemas.Call
	for _, arguments := range recorded {
		calls = append(calls, schemas.Call{Tool: "order", Arguments: arguments})
	}
	s := newStory().ask(calls...)
	return whatIf.Ask(t.Context(), s.snapshot(len(s.events)-1), *s.last())
}

func TestWhatIfShowsOnlyDifferencesThatMatter(t *testing.T) {
	order := func(arguments string) assenttest.Step { return assenttest.Call("order", arguments) }
	for name, c := range map[string]struct {
		was  []string
		now  assenttest.Step
		want []string
	}{
		"other words":        {nil, assenttest.Say("Hello."), nil},
		"order and spelling": {[]string{`{"id":"A","days":7}`, `{"id":"B"}`}, assenttest.Together(order(`{"id":"\u0042"}`), order(`{ "days": 7.0, "id": "A" }`)), nil},
		"defaults and nulls": {[]string{`{"id":"A"}`}, order(`{"id":"A","days":30,"note":null}`), nil},
		"arguments":          {[]string{`{"id":"A","note":"x"}`}, order(`{"id":"B","days":0.1}`), []string{"order: days was 30, now 0.1", `order: id was "A", now "B"`, `order: note was "x", now not given`}},
		"long numbers":       {[]string{`{"days":9007199254740993}`}, order(`{"days":9007199254740992}`), []string{"order: days was 9007199254740993, now 9007199254740992"}},
		"nested":             {[]string{`{"items":[{"n":1}]}`}, order(`{"items":[{"n":1},{"n":2}]}`), []string{"order: items[1].n was not given, now 2"}},
		"a call twice":       {[]string{`{}`}, assenttest.Together(order(`{}`), order(`{}`)), []string{"now calls order {}"}},
		"another tool":       {[]string{`{}`}, assenttest.Call("refund", `{}`), []string{"no longer calls order {}", "now calls refund {}"}},
		"broken JSON":        {[]string{`{}`}, order(`{"id`), []string{"order: days was 30, now not given", `order: the arguments was not given, now {"id`}},
	} {
		t.Run(name, func(t *testing.T) {
			comparison, err := askAgain(t, review.WhatIf{Model: assenttest.Always(c.now)}, c.was...)
			var got []string
			for _, difference := range comparison.Differences {
				got = append(got, difference.String())
			}
			equal(t, "error and differences", []any{err, got}, []any{nil, c.want})
		})
	}
}

func TestWhatIfChangesThePromptAndKeepsTheRules(t *testing.T) {
	model := assenttest.Always(assenttest.Say(""))
	_, err := askAgain(t, review.WhatIf{Model: model, Prompt: "Be brief."})
	sent := model.Requests()[0]
	equal(t, "error, messages and tools", []any{err, len(sent.Messages), len(sent.Tools)}, []any{nil, 1, 2})
	if !strings.HasPrefix(sent.System, "Be brief.\n") || !strings.Contains(sent.System, "(refund) must be called alone") {
		t.Errorf("the prompt is %q", sent.System)
	}
}

func TestWhatIfRetriesOnlyWhatMayPass(t *testing.T) {
	for kind, calls := range map[agent.Failure]int{agent.Transient: 2, agent.Permanent: 1} {
		model := assenttest.Script(assenttest.Fail(&agent.ModelError{Kind: kind, Err: errors.New("no")}), assenttest.Say("Yes."))
		_, err := askAgain(t, review.WhatIf{Model: model})
		equal(t, "calls and failure", []any{len(model.Requests()), err != nil}, []any{calls, kind == agent.Permanent})
	}
}
