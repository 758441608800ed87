package schemalint

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

var (
	types = []any{"string", "integer", "number", "boolean", "array", "object", "null"}

	// typedKeywords do nothing on a value of another type.
	typedKeywords = map[string][]any{
		"minimum": numbers, "maximum": numbers, "exclusiveMinimum": numbers, "exclusiveMaximum": numbers, "multipleOf": numbers,
		"minLength": {"string"}, "maxLength": {"string"}, "pattern": {"string"},
		"items": {"array"}, "minItems": {"array"}, "maxItems": {"array"}, "uniqueItems": {"array"},
		"properties": {"object"}, "required": {"object"},
	}
	numbers = []any{"number", "integer"}
	bound   = regexp.MustCompile(`^(min|max|exclusive|multipleOf)`)

	otherKeywords = strings.Fields(`$schema $id $ref $defs $anchor $comment $dynamicRef $dynamicAnchor definitions
		type enum const format title description default examples deprecated readOnly writeOnly
		allOf anyOf oneOf not if then else dependencies dependentRequired dependentSchemas
		prefixItems additionalItems unevaluatedItems contains minContains maxContains
		additionalProperties patternProperties unevaluatedProperties propertyNames minProperties maxProperties
		contentEncoding contentMediaType contentSchema`)
)

// vocabulary finds the words that a validator would pass over in silence.
func (c *checker) vocabulary(s schema, path []string) {
	for _, t := range s.list("type") {
		if _, isText := t.(string); !isText || !slices.Contains(types, t) {
			c.fault(below(path, "type"), fmt.Sprintf("%v is not a JSON type", t), `Use string, integer, number, boolean, array, object or "null"`)
			return
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		_, isNumber := s[keyword].(float64)
		switch fits, typed := typedKeywords[keyword]; {
		case keyword == "required" && s[keyword] == true:
			c.fault(below(path, keyword), "it must be a list", `Name the property in the "required" list that is beside "properties"`)
		case typed && s.has("type") && !s.is(fits...):
			c.fault(below(path, keyword), fmt.Sprintf("it applies only to the type %s, so it is not enforced", fits[0]), "Change the type, or remove it")
		case typed && !isNumber && bound.MatchString(keyword):
			c.fault(below(path, keyword), "it must be a number", "Write it with no quotes or units")
		case !typed && !slices.Contains(otherKeywords, keyword) && !strings.HasPrefix(keyword, "x-"):
			c.fault(below(path, keyword), "it is not a word of JSON Schema, so it is not enforced",
				"Use one such as properties, description, enum, pattern, minimum, maximum, maxLength or default; in YAML, quote text that has a comma")
		}
	}
	if format := s.text("format"); format != "" && s.is("string") && !slices.Contains(schemas.Formats(), format) {
		c.fault(below(path, "format"), fmt.Sprintf("the format %q is not enforced", format), "Use a pattern, or one of "+strings.Join(schemas.Formats(), ", "))
	}
}
