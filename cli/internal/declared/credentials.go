package declared

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assent/assent/providers/toolspec"
)

// shortestBareKey tells an API key from the likes of a project's, when the name is only "key".
const shortestBareKey = 16

var (
	// credentialShape matches keys that give themselves away, and a password in a URL.
	credentialShape = regexp.MustCompile(`\b(sk-[\w-]{24,}|[sr]k_(live|test)_\w{10,}|gh[pousr]_\w{30,}|github_pat_\w{20,}|glpat-[\w-]{20,}|` +
		`xox[abprs]-[\w-]{10,}|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})|PRIVATE KEY-----|` +
		`://[^/\s:@]*:[^/\s@${]+@|\bBearer [\w.~+/=-]{16,}`)
	// assignment matches name=value in a URL or on a command line.
	assignment = regexp.MustCompile(`(?:^|[?&])-*([\w-]+)=([^&]*)`)
	// suppliedLater matches a variable, or a placeholder.
	suppliedLater = regexp.MustCompile(`\{[@\w.-]+\}`)

	// sentFields hold values by name, which go to a server or a program.
	sentFields = []string{"headers", "query", "form", "body", "env"}
)

// refuseCredentials returns an error, which never quotes the value, if the file holds one.
func refuseCredentials(agents *node) error {
	return agents.walk(func(n *node) error {
		found := n
		if !credentialShape.MatchString(n.text) {
			found = namedCredential(n)
		}
		if found == nil {
			return nil
		}
		return found.errorf("a credential must not be written in this file: put it in a variable, such as API_TOKEN, and write ${API_TOKEN} here")
	})
}

// namedCredential returns the part of n that gives a fixed value to a credential's name, or nil.
func namedCredential(n *node) (found *node) {
	switch key := fold(n.key); {
	case slices.Contains(sentFields, key):
		_ = n.walk(func(field *node) error { // Nothing here fails.
			if found == nil && isCredential(field.key, field.text) {
				found = field
			}
			return nil
		})
	case key == "url" && assignsCredential(n.text):
		return n
	case key == "command":
		for i, word := range n.children {
			previous := n.children[max(i-1, 0)].text
			follows := i > 0 && strings.HasPrefix(previous, "--") && !strings.HasPrefix(word.text, "-") && isCredential(strings.TrimLeft(previous, "-"), word.text)
			if follows || assignsCredential(word.text) {
				return n
			}
		}
	}
	return found
}

func isCredential(name, value string) bool {
	isSwitch := slices.Contains([]string{"", "true", "false", "0", "1", "none"}, strings.ToLower(value)) || strings.HasPrefix(name, "no-")
	isLabel := strings.EqualFold(name, "key") && len(value) < shortestBareKey
	return toolspec.NamesCredential(name) && !isSwitch && !isLabel && !suppliedLater.MatchString(value)
}

func assignsCredential(text string) bool {
	return slices.ContainsFunc(assignment.FindAllStringSubmatch(text, -1), func(match []string) bool { return isCredential(match[1], match[2]) })
}
