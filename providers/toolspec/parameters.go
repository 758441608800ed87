package toolspec

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Parameters is a tool's JSON Schema, made ready for an [agent.Tool].
type Parameters struct {
	Schema json.RawMessage
	// Names lists the top-level arguments, trusted ones too.
	Names Scope
}

// NewParameters takes an empty schema for one with no arguments. It makes each trusted field
// a required property, a string unless the schema says otherwise. Arguments that the schema does
// not name are refused, unless it has a rule for them.
func NewParameters(schema json.RawMessage, trusted map[string]string) (Parameters, error) {
	var given Values
	if len(schema) > 0 && json.Unmarshal(schema, &given) != nil {
		return Parameters{}, Mistakef("parameters", "it must be a JSON Schema: an object with properties and required")
	}
	root := Values{"type": "object"}
	rules := []string{"patternProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "$ref"}
	if !slices.ContainsFunc(rules, func(keyword string) bool { return given[keyword] != nil }) {
		root["additionalProperties"] = false
	}
	maps.Copy(root, given)
	properties := map[string]any{}
	if named, ok := root["properties"].(map[string]any); ok {
		properties = named
	}
	required, _ := root["required"].([]any)
	for _, name := range slices.Sorted(maps.Keys(trusted)) {
		if trusted[name] == "" || trusted[name] == schemas.TrustedToken {
			return Parameters{}, At(errors.New("give its source: user_id, tenant or a key of the user's profile"), "trusted", name)
		}
		if properties[name] == nil {
			properties[name] = map[string]any{"type": "string"}
		}
		if !slices.Contains(required, any(name)) {
			required = append(required, name)
		}
		root["properties"], root["required"] = properties, required
	}
	return Parameters{Schema: Encode(root), Names: slices.Sorted(maps.Keys(properties))}, nil
}

// Tags maps business keys, such as "order", to templates of their values. See [agent.Tag].
type Tags map[string]string

// Compile returns a function that tags the call with each key that has a value.
func (t Tags) Compile(scope Scope) (func(context.Context, Values), error) {
	keys := slices.Sorted(maps.Keys(t))
	templates := make([]Template, len(keys))
	for i, key := range keys {
		var err error
		if templates[i], err = Parse(t[key], scope, nil); err != nil {
			return nil, At(err, "tags", key)
		}
	}
	return func(ctx context.Context, values Values) {
		for i, key := range keys {
			if value, err := templates[i].Render(values); err == nil {
				agent.Tag(ctx, key, value)
			}
		}
	}, nil
}
