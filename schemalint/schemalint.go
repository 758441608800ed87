// Package schemalint says how to make tools easier for a model to call rightly.
//
// A good tool has a name, a description that says when to call it and what it returns,
// a described and precisely typed parameter for each input, and a list of the required ones.
// Descriptions are judged by their English words, not by their meaning.
package schemalint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/assent/assent/schemas"
)

// Finding is one thing to improve.
type Finding struct {
	Tool string `json:"tool"`
	// Path leads to the place in the tool, such as parameters, properties, city.
	Path    []string `json:"path"`
	Problem string   `json:"problem"`
	Fix     string   `json:"fix"`
	// Fault means that the tool does not work as written, and is not merely unclear.
	Fault bool `json:"fault,omitempty"`
}

// Place is the path as people read it, such as "items[].reason".
func (f Finding) Place() string {
	var place string
	for i := 1; i < len(f.Path); i++ {
		switch step := f.Path[i]; {
		case step == "items":
			place += "[]"
		case step == "properties" && i+1 < len(f.Path):
			i++
			place += "." + f.Path[i]
		default:
			place += "." + step
		}
	}
	if place == "" {
		return f.Path[0]
	}
	return strings.TrimPrefix(place, ".")
}

// String gives the tool, the place, the problem and the fix.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s. %s.", f.Tool, f.Place(), f.Problem, f.Fix)
}

var (
	saysWhen    = regexp.MustCompile(`(?i)\b(call|use|useful|when|whenever|before|after|once)\b`)
	saysReturns = regexp.MustCompile(`(?i)\b(returns?|returning|gives|yields|reports|responds|answers|replies)\b`)
)

// Check returns the findings on one agent's tools, in the tools' order.
func Check(tools ...schemas.ToolSpec) (findings []Finding) {
	seen := map[string]bool{}
	for _, tool := range tools {
		c := &checker{tool: tool.Name}
		c.name(seen[tool.Name])
		c.description(tool.Description)
		c.parameters(tool.Parameters)
		seen[tool.Name], findings = true, append(findings, c.findings...)
	}
	return findings
}

// checker collects the findings on one tool.
type checker struct {
	tool     string
	findings []Finding
}

func (c *checker) advise(path []string, problem, fix string) {
	c.findings = append(c.findings, Finding{Tool: c.tool, Path: path, Problem: problem, Fix: fix})
}

func (c *checker) fault(path []string, problem, fix string) {
	c.findings = append(c.findings, Finding{Tool: c.tool, Path: path, Problem: problem, Fix: fix, Fault: true})
}

func (c *checker) name(taken bool) {
	switch path := []string{"name"}; {
	case !schemas.IsName(c.tool):
		c.fault(path, "models do not accept this name", `Use 1 to 64 letters, digits, "_" or "-", as in get_order`)
	case taken:
		c.fault(path, "another tool has this name", "Rename one")
	}
}

func (c *checker) description(text string) {
	path := []string{"description"}
	if strings.TrimSpace(text) == "" {
		c.fault(path, "there is none", "Say when to call the tool, what it returns, and which formats to know")
		return
	}
	if !saysWhen.MatchString(text) {
		c.advise(path, "it does not say when to call the tool", `Add a sentence such as "Call when the user asks where an order is"`)
	}
	if !saysReturns.MatchString(text) {
		c.advise(path, "it does not say what the tool returns", `Add a sentence that starts with "Returns", with the units and formats`)
	}
}
