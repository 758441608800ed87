package declared

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assent/assent/providers/toolspec"
)

// Reach says, a line for each, which programs the agent runs, where it sends requests, which
// variables it reads and what it writes without asking. It shows no variable's value.
func (a Agent) Reach() (lines []string) {
	calls := func(address string) { lines = append(lines, "sends requests to "+Origin(address)) }
	for _, name := range a.names("tools") {
		tool := a.Tools[name]
		calls(tool.Request.URL)
		if tool.Check != nil {
			calls(tool.Check.URL)
		}
		if tool.Lookup != nil {
			calls(tool.Lookup.URL)
		}
	}
	for _, name := range a.names("mcp") {
		server := a.MCP[name]
		if server.URL != "" {
			calls(server.URL)
		} else {
			var words []string
			for _, variable := range slices.Sorted(maps.Keys(server.Env)) {
				words = append(words, variable+"="+server.Env[variable])
			}
			lines = append(lines, "runs "+strings.Join(append(words, server.Command...), " "))
		}
	}
	_ = a.source.walk(func(n *node) error { // Nothing here fails.
		for _, variable := range toolspec.Variables(n.text) {
			lines = append(lines, "passes on the variable "+strings.Trim(variable, "${}"))
		}
		return nil
	})
	for _, name := range a.names("policies") {
		lines = append(lines, fmt.Sprintf("lets %s write without asking (%s)", a.Policies[name].Tool, name))
	}
	return lines
}

var authority = regexp.MustCompile(`^(\w+://)?(?:[^/?#]*@)?([^/?#]*)`)

// Origin returns a URL as it was written, without the parts that may hold a secret.
func Origin(address string) string {
	match := authority.FindStringSubmatch(address)
	return match[1] + match[2]
}
