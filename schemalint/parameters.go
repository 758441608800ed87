package schemalint

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assent/assent/schemas"
)

// maxDepth bounds the nesting that is checked, and so the length of a finding's path.
const maxDepth = 32

// schema is one level of a JSON Schema.
type schema map[string]any

func asSchema(value any) schema {
	object, _ := value.(map[string]any)
	return object
}

func (s schema) has(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { _, ok := s[keyword]; return ok })
}

func (s schema) text(keyword string) string {
	text, _ := s[keyword].(string)
	return strings.TrimSpace(text)
}

// list returns a keyword's items, or its one value.
func (s schema) list(keyword string) []any {
	if items, ok := s[keyword].([]any); ok || s[keyword] == nil {
		return items
	}
	return []any{s[keyword]}
}

func (s schema) is(types ...any) bool {
	return slices.ContainsFunc(types, func(t any) bool { return slices.Contains(s.list("type"), t) })
}

func below(path []string, steps ...string) []string { return slices.Concat(path, steps) }

func (c *checker) parameters(raw json.RawMessage) {
	if len(raw) == 0 {
		return
	}
	path := []string{"parameters"}
	var root schema
	if json.Unmarshal(raw, &root) != nil || root["type"] != "object" {
		c.fault(path, "it is not the schema of an object", `Give it "type": "object", with one of its "properties" for each input`)
		return
	}
	before := len(c.findings)
	c.value(root, path, "")
	if slices.ContainsFunc(c.findings[before:], func(f Finding) bool { return f.Fault }) {
		return // The validator would say the same, less clearly.
	}
	parameters, err := schemas.NewParameters(schemas.KindRead, raw, nil)
	if err != nil {
		c.fault(path, strings.Join(strings.Fields(err.Error()), " "), "Correct it")
		return
	}
	for _, place := range parameters.InvalidDefaults() {
		c.fault(below(path, place...), "the default does not fit its own schema, so it is never used", "Change the default, or remove it")
	}
}

// value checks a schema and those inside it. description is the nearest one above it.
func (c *checker) value(s schema, path []string, description string) {
	if len(path) > 2*maxDepth {
		c.fault(path, fmt.Sprintf("it is nested more than %d deep", maxDepth), "Flatten it")
		return
	}
	description += " " + s.text("description")
	c.vocabulary(s, path)
	c.precision(s, path, description)
	c.object(s, path)
	if items := asSchema(s["items"]); items != nil {
		c.value(items, below(path, "items"), description)
	}
	if values := asSchema(s["additionalProperties"]); values != nil {
		c.value(values, below(path, "additionalProperties"), description)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "prefixItems"} {
		for i, branch := range s.list(keyword) {
			if branch := asSchema(branch); branch.has("type", "$ref") {
				c.value(branch, below(path, keyword, strconv.Itoa(i)), description)
			}
		}
	}
	for _, keyword := range []string{"$defs", "definitions"} {
		definitions := asSchema(s[keyword])
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			c.value(asSchema(definitions[name]), below(path, keyword, name), "")
		}
	}
}

var (
	givesExample = regexp.MustCompile(`(?i)\b(such as|for example|e\.g\b|examples?:)`)
	namesTime    = regexp.MustCompile(`(^|_)(date|time|datetime|timestamp|at)$|[a-z](Date|Time|At)$`)
	saysIfAbsent = regexp.MustCompile(`(?i)\b(default|omit|left out|leave|absent|without|otherwise|unless|optional|only|required|needed|if not)`)
	namesID      = regexp.MustCompile(`(^|_)id$|[a-z]I[dD]$`)
)

func (c *checker) precision(s schema, path []string, description string) {
	switch {
	case s.has("enum", "const", "$ref", "anyOf", "oneOf", "allOf"):
	case !s.has("type"):
		c.advise(path, "it has no type", `Add a "type": string, integer, number, boolean, array or object`)
	case s.is("string") && !s.has("format", "pattern") && namesTime.MatchString(path[len(path)-1]):
		c.advise(path, "a date or time has no format", `Add "format": "date", "time" or "date-time", or a "pattern"`)
	case s.is("string") && !s.has("format", "pattern", "maxLength", "examples") && !givesExample.MatchString(description):
		c.advise(path, "it is a bare string", `Add an "enum", a "pattern" or a "format"; for free text, a "maxLength" or an example`)
	case s.is("integer", "number") && !s.has("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"):
		c.advise(path, "the number has no bounds", `Add a "minimum" and a "maximum"`)
	case s.is("array") && !s.has("items", "prefixItems"):
		c.advise(path, "the list does not say what it holds", `Add "items", with a schema`)
	case s.is("object") && len(path) > 1 && !s.has("properties", "patternProperties") && asSchema(s["additionalProperties"]) == nil:
		c.advise(path, "the object does not say what it holds", `Add "properties"`)
	}
}

func (c *checker) object(s schema, path []string) {
	properties, required := asSchema(s["properties"]), map[string]bool{}
	for _, item := range s.list("required") {
		name, isName := item.(string)
		if required[name] = true; isName && !properties.has(name) && !s.has("allOf", "anyOf", "oneOf", "$ref", "patternProperties") {
			c.fault(below(path, "required"), fmt.Sprintf("%q is not one of the properties", name), "Add it to them, or correct the name")
		}
	}
	allHaveDefaults := true
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, place := asSchema(properties[name]), below(path, "properties", name)
		if _, anything := properties[name].(bool); property == nil && !anything {
			c.fault(place, "it is not a schema", `Write it as {"type": "string", "description": "..."}`)
			continue
		}
		description := property.text("description")
		if description == "" && !property.has("$ref") {
			c.advise(place, "it has no description", "Say what it means and where its value comes from, with an example")
		}
		c.value(property, place, "")
		allHaveDefaults = allHaveDefaults && property.has("default")
		isSetting := property.has("enum") || property.is("boolean", "integer", "number") && !namesID.MatchString(name)
		if isSetting && s.has("required") && !required[name] && !property.has("default") && !saysIfAbsent.MatchString(description) {
			c.advise(place, "it is optional, and has no stated default", `Add a "default", or say what happens if it is left out`)
		}
	}
	if !s.has("required") && !allHaveDefaults {
		c.advise(path, "there is no list of the required properties", `Add "required", as [] if all are optional`)
	}
}
