package toolspec

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assent/assent/agent"
)

// Reply is the name under which a template has the provider's reply.
const Reply = "@reply"

// Consent says how a write is put to the user, and reported.
type Consent struct {
	// Summary is a template of what will happen. Every argument that it leaves out is listed
	// under it, so the user always approves all of them.
	Summary string
	// Receipt is a template of what happened, and may use {@reply.field}.
	Receipt        string
	SecondApprover *SecondApprover
	// ExpiresAfter is as for [agent.Write].
	ExpiresAfter time.Duration
}

// SecondApprover makes someone with a role approve too.
type SecondApprover struct {
	Role string
	// Unless names the writes that need no second approver, so a missing value needs one.
	Unless Condition
}

// Wording is a [Consent] that has been checked.
type Wording struct {
	summary, receipt Template
	second           *SecondApprover
}

// Compile checks the consent of the tool of that name. The summary and the second approver's
// condition may use the arguments and the further names.
func (c Consent) Compile(tool string, arguments Scope, further ...string) (w Wording, err error) {
	if strings.TrimSpace(c.Summary) == "" {
		c.Summary = "Run " + tool + "."
	}
	if w.summary, err = Parse(strings.TrimSpace(c.Summary), arguments.With(further...), nil); err != nil {
		return w, At(err, "summary")
	}
	if w.receipt, err = Parse(strings.TrimSpace(c.Receipt), arguments.With(Reply), nil); err != nil {
		return w, At(err, "receipt")
	}
	if w.second = c.SecondApprover; w.second == nil {
		return w, nil
	}
	if w.second.Role == "" {
		return w, Mistakef("second-approver", "it needs a role, such as role: supervisor")
	}
	return w, At(w.second.Unless.CheckIn(arguments.With(further...)), "second-approver", "unless")
}

// Draft returns what the user is asked to approve. It fails if the summary needs one of
// the further values, and that is missing.
func (w Wording) Draft(target string, arguments, further Values) (agent.Draft, error) {
	all := Values{}
	maps.Copy(all, arguments)
	maps.Copy(all, further)
	summary, err := w.summary.Fill(func(path string) (string, error) {
		if _, fetched := further[root(path)]; fetched && all.Get(path) == nil {
			return "", fmt.Errorf("the summary needs %s, which has no value", path)
		}
		return Display(all.Get(path)), nil
	})
	lines := []string{summary}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(w.summary.Paths, name) {
			lines = append(lines, Display(name)+": "+Display(arguments[name]))
		}
	}
	draft := agent.Draft{Summary: strings.Join(lines, "\n"), Target: target}
	if w.second != nil && !w.second.Unless.Holds(map[string]any(all)) {
		draft.SecondApprover = w.second.Role
	}
	return draft, err
}

// Receipt returns the receipt's text, or "" if there is no template or the reply lacks a part of it.
func (w Wording) Receipt(arguments Values, reply any) string {
	values := arguments.With(Reply, reply)
	text, _ := w.receipt.Fill(func(path string) (string, error) {
		if root(path) == Reply && values.Get(path) == nil {
			return "", fmt.Errorf("%s has no value", path)
		}
		return Display(values.Get(path)), nil
	})
	return text
}

// Display returns a value for people to read. It stays on its line, where it cannot pass for another argument.
func Display(value any) string {
	text := Text(value)
	switch {
	case value == nil:
		return "(none)"
	case text == "" || text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }):
		return strconv.QuoteToGraphic(text)
	}
	return text
}
