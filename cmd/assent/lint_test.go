package main

import "testing"

func TestOurOwnToolsPassLint(t *testing.T) {
	t.Parallel()
	u, _ := newUser(t).withExampleAgent()
	u.run("", "lint", "--config", "assent.yaml").succeeds("Findings: 0.")
	u.run("", "lint", "--config", "assent.yaml", "--agent", "planner").succeeds("Tools checked: 5. Findings: 0.")
}

func TestLintSaysHowToImproveATool(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("tools.json", "\ufeff"+`[{"name": "get_weather", "description": "Gets weather info", "parameters": {"type": "object", "properties": {"city\u001b": {"type": "string"}}}}]`)
	u.run("", "lint", "tools.json").exits(1, `get_weather: city\u001b: it is a bare string. Add an "enum"`, "Findings: 5.")
	u.run("", "lint", "absent.json").exits(1, "absent.json")
	u.run("", "lint", "agents.yaml").exits(1, "lint --config agents.yaml")
	u.write("agents.yaml", "agents:\n  a:\n    prompt: Help.\n    tools:\n      get:\n        request: {url: 'http://127.0.0.1:1'}\n        description: Returns it.\n")
	u.run("", "lint", "--config", "agents.yaml").exits(1, "agents.yaml:7: get: description: it does not say when", "Findings: 1.")
	newBankUser(t).run("", "lint").exits(1, "teller: pay: to: it has no description")
}
