package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assent/assent/schemas"
)

// deriveSchema returns the JSON Schema of an argument struct, and the source of each trusted
// field. The map is never nil, and is complete also when there is an error.
func deriveSchema(t reflect.Type) (json.RawMessage, map[string]string, error) {
	trusted := map[string]string{}
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil, trusted, fmt.Errorf("the arguments are a %s: use a struct, or set Schema", t)
	}
	for _, field := range reflect.VisibleFields(t) {
		if source, ok := field.Tag.Lookup("trusted"); ok {
			trusted[jsonName(field)] = source
		}
	}
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
		reflect.TypeFor[json.RawMessage](): {},
	}})
	if err == nil {
		err = refine(schema, t, true)
	}
	if err != nil {
		return nil, trusted, err
	}
	encoded, err := json.Marshal(schema)
	// The library leaves out an empty list of required properties, which reads as an oversight.
	encoded = bytes.ReplaceAll(encoded, []byte(`"required":["`+noneRequired+`"]`), []byte(`"required":[]`))
	return encoded, trusted, err
}

// noneRequired stands in for an empty list. No json tag can give a field this name.
const noneRequired = ","

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return cmp.Or(name, field.Name)
}

// refine applies the constraint tags of t's fields, at every depth.
func refine(schema *jsonschema.Schema, t reflect.Type, top bool) error {
	if schema == nil {
		return nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		return refine(schema, t.Elem(), top)
	case reflect.Slice, reflect.Array:
		if slices.Contains(schema.Types, "array") {
			schema.Type, schema.Types = "array", nil // Otherwise null would pass for a required list.
		}
		return refine(schema.Items, t.Elem(), false)
	case reflect.Map:
		return refine(schema.AdditionalProperties, t.Elem(), false)
	case reflect.Struct:
		return refineFields(schema, t, top)
	default:
		return nil
	}
}

func refineFields(schema *jsonschema.Schema, t reflect.Type, top bool) error {
	for _, field := range reflect.VisibleFields(t) {
		property := schema.Properties[jsonName(field)]
		if property == nil {
			continue
		}
		if _, trusted := field.Tag.Lookup("trusted"); trusted && !top {
			return fmt.Errorf("field %s.%s: only a top-level field can be trusted", t.Name(), field.Name)
		}
		if err := refine(property, field.Type, false); err != nil {
			return err
		}
		if err := constrain(property, field.Tag); err != nil {
			return fmt.Errorf("field %s.%s: %w", t.Name(), field.Name, err)
		}
		if property.Default != nil {
			schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return name == jsonName(field) })
		}
	}
	if len(schema.Required) == 0 && len(schema.Properties) > 0 {
		schema.Required = []string{noneRequired}
	}
	return nil
}

func constrain(property *jsonschema.Schema, tag reflect.StructTag) error {
	// On a list, the constraints on a value apply to its innermost items.
	value := property
	for value.Items != nil {
		value = value.Items
	}
	if err := checkTags(property, value, tag); err != nil {
		return err
	}
	value.Pattern = cmp.Or(tag.Get("pattern"), value.Pattern)
	value.Format = cmp.Or(tag.Get("format"), value.Format)
	keywords := []struct {
		name, text string
		into       any
	}{
		{"minimum", tag.Get("minimum"), &value.Minimum},
		{"maximum", tag.Get("maximum"), &value.Maximum},
		{"minLength", tag.Get("minLength"), &value.MinLength},
		{"maxLength", tag.Get("maxLength"), &value.MaxLength},
		{"minItems", tag.Get("minItems"), &property.MinItems},
		{"maxItems", tag.Get("maxItems"), &property.MaxItems},
		{"default", literal(property, tag.Get("default")), &property.Default},
		{"enum", literalList(value, tag.Get("enum")), &value.Enum},
	}
	for _, keyword := range keywords {
		if tag.Get(keyword.name) == "" {
			continue
		}
		if err := json.Unmarshal([]byte(keyword.text), keyword.into); err != nil {
			return fmt.Errorf("the tag %s:%q does not fit the field's type", keyword.name, tag.Get(keyword.name))
		}
	}
	if _, err := property.CloneSchemas().Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true}); err != nil {
		return fmt.Errorf("its tags do not fit together: %w", err)
	}
	return nil
}

// checkTags refuses a constraint that the validator would pass over.
func checkTags(property, value *jsonschema.Schema, tag reflect.StructTag) error {
	number, text, list := hasType(value, "integer") || hasType(value, "number"), hasType(value, "string"), hasType(property, "array")
	applies := map[string]bool{
		"minimum": number, "maximum": number, "minItems": list, "maxItems": list,
		"minLength": text, "maxLength": text, "pattern": text, "format": text,
	}
	for _, name := range slices.Sorted(maps.Keys(applies)) {
		if tag.Get(name) != "" && !applies[name] {
			return fmt.Errorf("the tag %s does nothing on a field of this type: remove it, or change the type", name)
		}
	}
	if format := tag.Get("format"); format != "" && !slices.Contains(schemas.Formats(), format) {
		return fmt.Errorf("the format %q is not enforced: use a pattern, or one of %s", format, strings.Join(schemas.Formats(), ", "))
	}
	return nil
}

func hasType(schema *jsonschema.Schema, name string) bool {
	return schema.Type == name || slices.Contains(schema.Types, name)
}

// literal returns a tag's text as JSON of the schema's type.
func literal(schema *jsonschema.Schema, text string) string {
	if !hasType(schema, "string") {
		return text
	}
	quoted, _ := json.Marshal(text) // A string always marshals.
	return string(quoted)
}

func literalList(schema *jsonschema.Schema, text string) string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		items = append(items, literal(schema, strings.TrimSpace(item)))
	}
	return "[" + strings.Join(items, ",") + "]"
}
