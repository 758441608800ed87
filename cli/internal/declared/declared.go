// Package declared reads the agents of a settings file. Each of its errors starts with the number
// of a line.
package declared

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/httptool"
	"github.com/assent/assent/providers/mcptool"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemalint"
	"github.com/assent/assent/schemas"
)

// Agent is an agent as the file declares it. Its exported fields, but for Name, are the file's keys.
type Agent struct {
	Name          string
	Prompt        string
	Model         string
	ContextTokens int
	Budget        agent.Budget
	Prices        map[string]agent.Price
	Concurrency   agent.Concurrency
	Tools         map[string]httptool.Tool
	MCP           map[string]mcptool.Config
	Policies      map[string]Policy

	source *node
}

// Policy lets a write happen without asking.
type Policy struct {
	Tool string
	// When, if written, limits the policy to the calls whose arguments meet it.
	When *toolspec.Condition
}

// Parse reads the key that holds the agents. It reads no variable and starts nothing.
func Parse(pair *ast.MappingValueNode) ([]Agent, error) {
	key := pair.Key.GetToken()
	root, err := reader{anchors: map[string]*node{}}.read(key.Value, key.Position.Line, pair.Value)
	if err != nil {
		return nil, err
	}
	var byName map[string]Agent
	if err := cmp.Or(refuseCredentials(root), root.decode(reflect.ValueOf(&byName).Elem())); err != nil {
		return nil, err
	}
	var agents []Agent
	for _, source := range root.children {
		a := byName[source.key]
		a.Name, a.source = source.key, source
		if err := a.check(); err != nil {
			return nil, a.Locate(err)
		}
		agents = append(agents, a)
	}
	return agents, nil
}

// Locate gives an error the agent's line or, for a [*toolspec.Mistake], that of its field.
func (a Agent) Locate(err error) error {
	at := a.source
	if mistake, ok := errors.AsType[*toolspec.Mistake](err); ok {
		at = at.nearest(mistake.Path)
	}
	return fmt.Errorf("%d: %w", at.line, toolspec.At(err, a.Name))
}

// names lists the keys of one of the agent's mappings, in the file's order.
func (a Agent) names(key string) (names []string) {
	for _, c := range cmp.Or(a.source.child(key), &node{}).children {
		names = append(names, c.key)
	}
	return names
}

func (a Agent) check() error {
	switch {
	case !schemas.IsName(a.Name):
		return errors.New(`an agent's name must be 1 to 64 letters, digits, "_" or "-"`)
	case strings.TrimSpace(a.Prompt) == "":
		return toolspec.Mistakef("prompt", "it is missing: say what the agent is for, and how it should behave")
	}
	if err := cmp.Or(toolspec.At(toolspec.RefuseVariables(a.Prompt), "prompt"), toolspec.At(toolspec.RefuseVariables(a.Model), "model")); err != nil {
		return err
	}
	for _, name := range a.names("tools") {
		if err := checkSchema(name, a.Tools[name]); err != nil {
			return toolspec.At(err, "tools", name)
		}
	}
	for _, name := range a.names("policies") {
		if when := a.Policies[name].When; when != nil && len(*when) == 0 {
			return toolspec.At(errors.New("it is empty: give a condition, or remove it to cover every call"), "policies", name, "when")
		}
	}
	return nil
}

// checkSchema refuses a schema that would not enforce what it seems to say.
func checkSchema(name string, tool httptool.Tool) error {
	parameters, err := toolspec.NewParameters(tool.Parameters, tool.Trusted)
	if err != nil {
		return err
	}
	for _, finding := range schemalint.Check(schemas.ToolSpec{Name: name, Description: tool.Description, Parameters: parameters.Schema}) {
		if finding.Fault {
			return toolspec.At(fmt.Errorf("%s. %s", finding.Problem, finding.Fix), finding.Path...)
		}
	}
	return toolspec.At(toolspec.RefuseVariables(tool.Description), "description")
}

// Line returns the line of a finding on one of the agent's tools. For a tool of an MCP server,
// that is the line of the key mcp.
func (a Agent) Line(finding schemalint.Finding) int {
	if _, own := a.Tools[finding.Tool]; !own {
		return a.source.nearest([]string{"mcp"}).line
	}
	return a.source.nearest(append([]string{"tools", finding.Tool}, finding.Path...)).line
}
