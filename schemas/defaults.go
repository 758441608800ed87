package schemas

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// complete fills in absent optional properties, at every depth. Models write null for "not given",
// so null counts as absent wherever the schema does not allow it.
func complete(schema *jsonschema.Schema, value any) error {
	for _, part := range parts(schema, value, nil) {
		switch value := value.(type) {
		case []any:
			for i, item := range value {
				if err := complete(itemSchema(part, i), item); err != nil {
					return err
				}
			}
		case object:
			if err := completeObject(part, value); err != nil {
				return err
			}
		}
	}
	return nil
}

func completeObject(schema *jsonschema.Schema, values object) error {
	others, _ := schema.AdditionalProperties.(*jsonschema.Schema)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		property, named := schema.Properties[key]
		if !named {
			if err := refuseLookalike(schema, key); err != nil {
				return err
			}
			property = others
		}
		if named && values[key] == nil && property.Validate(nil) != nil {
			delete(values, key)
		} else if err := complete(property, values[key]); err != nil {
			return err
		}
	}
	for name, property := range schema.Properties {
		if _, given := values[name]; given {
			continue
		}
		if value := defaultOf(property); value != nil && property.Validate(*value) == nil {
			values[name] = cloneValue(*value)
		}
	}
	return nil
}

// refuseLookalike stops "AMOUNT" from escaping the bounds on "amount". The validator takes it for
// another property, and encoding/json for the same.
func refuseLookalike(schema *jsonschema.Schema, key string) error {
	for name := range schema.Properties {
		if strings.EqualFold(name, key) {
			return fmt.Errorf("%q must be written %q", key, name)
		}
	}
	return nil
}

// parts adds to found the schemas that a value certainly has to fit: this one, what it refers to,
// its allOf, and the one alternative that is left when the value is not null.
func parts(schema *jsonschema.Schema, value any, found []*jsonschema.Schema) []*jsonschema.Schema {
	if schema == nil || slices.Contains(found, schema) {
		return found
	}
	found = append(found, schema)
	inner := append([]*jsonschema.Schema{schema.Ref}, schema.AllOf...)
	alternatives := slices.DeleteFunc(slices.Concat(schema.AnyOf, schema.OneOf), func(alternative *jsonschema.Schema) bool {
		return alternative.Types != nil && slices.Equal(alternative.Types.ToStrings(), []string{"null"})
	})
	if value != nil && len(alternatives) == 1 {
		inner = append(inner, alternatives[0])
	}
	for _, part := range inner {
		found = parts(part, value, found)
	}
	return found
}

// itemSchema returns the schema of a list's ith item under any draft, or nil.
func itemSchema(list *jsonschema.Schema, i int) *jsonschema.Schema {
	tuple, _ := list.Items.([]*jsonschema.Schema)
	if tuple = slices.Concat(tuple, list.PrefixItems); i < len(tuple) {
		return tuple[i]
	}
	if every, ok := list.Items.(*jsonschema.Schema); ok {
		return every
	}
	return list.Items2020
}

func defaultOf(schema *jsonschema.Schema) *any {
	for _, part := range parts(schema, nil, nil) {
		if part.Default != nil {
			return part.Default
		}
	}
	return nil
}

// cloneValue keeps a default, which all calls share, from being completed in place.
func cloneValue(value any) any {
	decoded, _ := decodeObject(encode(object{"": value})) // It came from JSON.
	return decoded[""]
}

// InvalidDefaults gives the path, in the schema, of each default that does not fit its own
// property. Such a default is never filled in.
func (p *Parameters) InvalidDefaults() [][]string { return invalidDefaults(p.schema, nil) }

func invalidDefaults(schema *jsonschema.Schema, path []string) (paths [][]string) {
	if schema == nil {
		return nil
	}
	if schema.Default != nil && schema.Validate(*schema.Default) != nil {
		paths = append(paths, slices.Concat(path, []string{"default"}))
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		paths = append(paths, invalidDefaults(schema.Properties[name], slices.Concat(path, []string{"properties", name}))...)
	}
	return append(paths, invalidDefaults(itemSchema(schema, 0), slices.Concat(path, []string{"items"}))...)
}
