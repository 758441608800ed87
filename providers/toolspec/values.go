package toolspec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Values are a call's arguments, and whatever else a template or a condition may name. Numbers
// are json.Number, and so stay exact.
type Values map[string]any

// UnmarshalJSON implements json.Unmarshaler.
func (v *Values) UnmarshalJSON(data []byte) error { return decode(data, (*map[string]any)(v)) }

// Decode returns JSON as maps, slices and exact numbers.
func Decode(data []byte) (value any, err error) {
	err = decode(data, &value)
	return value, err
}

func decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// With returns a copy that has one more value.
func (v Values) With(name string, value any) Values {
	wider := Values{}
	maps.Copy(wider, v)
	wider[name] = value
	return wider
}

// Get returns the value at a path such as "items.0.sku", or nil.
func (v Values) Get(path string) any { return Dig(map[string]any(v), path) }

// Dig returns the part of a decoded JSON value at a path, or nil. The path "." is the whole.
func Dig(value any, path string) any {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[step]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// Text returns a string as it is, and any other decoded value as JSON.
func Text(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return string(Encode(value))
}

// Encode returns a decoded value as JSON.
func Encode(value any) json.RawMessage {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What came from JSON goes back to it.
	return bytes.TrimSpace(encoded.Bytes())
}

// Scope lists the names that a path may start with.
type Scope []string

// With returns a wider scope.
func (s Scope) With(names ...string) Scope { return slices.Concat(s, names) }

// Check returns an error unless the path starts with one of the names.
func (s Scope) Check(path string) error {
	if slices.Contains(s, root(path)) {
		return nil
	}
	if len(s) == 0 {
		return fmt.Errorf("%q is not an argument: add it to the tool's parameters", root(path))
	}
	return fmt.Errorf("%q is not known here: use one of %s", root(path), strings.Join(s, ", "))
}

func root(path string) string {
	first, _, _ := strings.Cut(path, ".")
	return first
}
