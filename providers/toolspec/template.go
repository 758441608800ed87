package toolspec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// A variable is matched too, so that its braces are not taken for a placeholder's.
	placeholder = regexp.MustCompile(variable.String() + `|\{@?[\pL_][\pL\pN_.-]*\}`)
	doubled     = regexp.MustCompile(`\{\{\s*[.@]?[\pL_][\pL\pN_.-]*\s*\}\}`)
)

// Template is text with placeholders, such as "/orders/{order_id}". A value is put in once, and
// never read as a template itself.
type Template struct {
	// Literals has one more element than Paths, and surrounds them.
	Literals, Paths []string
}

// Parse checks each placeholder against the scope. With secrets, ${NAME} is filled from the
// environment; with nil, it is a mistake.
func Parse(text string, scope Scope, secrets *Secrets) (Template, error) {
	if found := doubled.FindString(text); found != "" {
		return Template{}, fmt.Errorf("%s has doubled braces: write {%s}", found, strings.Trim(found, "{}. "))
	}
	var t Template
	rest := 0
	for _, span := range placeholder.FindAllStringIndex(text, -1) {
		if text[span[0]] == '$' {
			continue
		}
		path := text[span[0]+1 : span[1]-1]
		if err := scope.Check(path); err != nil {
			return t, err
		}
		t.Literals, t.Paths, rest = append(t.Literals, text[rest:span[0]]), append(t.Paths, path), span[1]
	}
	t.Literals = append(t.Literals, text[rest:])
	if secrets == nil {
		return t, RefuseVariables(text)
	}
	for i, literal := range t.Literals {
		var err error
		if t.Literals[i], err = secrets.Expand(literal); err != nil {
			return t, err
		}
	}
	return t, nil
}

// Only returns the path of a template that is one placeholder and nothing else, or "".
func (t Template) Only() string {
	if slices.Equal(t.Literals, []string{"", ""}) {
		return t.Paths[0]
	}
	return ""
}

// Roots returns the names that the placeholders start with.
func (t Template) Roots() (roots []string) {
	for _, path := range t.Paths {
		roots = append(roots, root(path))
	}
	return roots
}

// Fill returns the text with each placeholder replaced by what show makes of its path.
func (t Template) Fill(show func(path string) (string, error)) (string, error) {
	var text strings.Builder
	for i, literal := range t.Literals {
		text.WriteString(literal)
		if i == len(t.Paths) {
			break
		}
		shown, err := show(t.Paths[i])
		if err != nil {
			return "", err
		}
		text.WriteString(shown)
	}
	return text.String(), nil
}

// Render fills in the values as [Text]. It fails if one is missing.
func (t Template) Render(values Values) (string, error) {
	return t.Fill(func(path string) (string, error) {
		if value := values.Get(path); value != nil {
			return Text(value), nil
		}
		return "", fmt.Errorf("%s has no value", path)
	})
}
