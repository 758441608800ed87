package openai

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/schemas"
)

// The lowest limits among the servers with strict schemas.
const (
	maxStrictDepth      = 5
	maxStrictProperties = 100
	maxStrictEnumValues = 250
)

// describedKeywords are refused by one strict server or another, so they move into the
// description. assent enforces them when it validates the call.
var describedKeywords = []string{
	"default", "examples", "exclusiveMaximum", "exclusiveMinimum", "format", "maxItems", "maxLength",
	"maximum", "minItems", "minLength", "minimum", "multipleOf", "pattern", "title", "uniqueItems",
}

// function returns a tool's definition, strict if both the server and the schema allow it.
func (d dialect) function(tool schemas.ToolSpec) sdk.FunctionDefinition {
	parameters := tool.Parameters
	if len(parameters) == 0 {
		parameters = json.RawMessage(`{"type":"object","properties":{},"additionalProperties":false}`)
	}
	function := sdk.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: parameters}
	if d.strictTools {
		if strict, ok := new(tightener).schema(parameters, 1); ok {
			function.Strict, function.Parameters = true, strict
		}
	}
	return function
}

// strictSchema is the part of JSON Schema that every strict server takes.
type strictSchema struct {
	Type                 typeList                 `json:"type"`
	Description          string                   `json:"description,omitempty"`
	Enum                 []json.RawMessage        `json:"enum,omitempty"`
	Items                *strictSchema            `json:"items,omitempty"`
	Properties           map[string]*strictSchema `json:"properties,omitzero"`
	Required             []string                 `json:"required,omitzero"`
	AdditionalProperties *bool                    `json:"additionalProperties,omitempty"`
}

// sourceSchema is the same part of a tool's own schema, with its subschemas still unread.
type sourceSchema struct {
	strictSchema
	Dialect    string                     `json:"$schema"`
	Items      json.RawMessage            `json:"items"`
	Properties map[string]json.RawMessage `json:"properties"`
}

// tightener rewrites one tool's schema. Its methods report false for a schema that strict mode
// cannot express.
type tightener struct{ properties, enumValues int }

func (t *tightener) schema(raw json.RawMessage, depth int) (*strictSchema, bool) {
	source, ok := readSchema(raw)
	t.properties += len(source.Properties)
	t.enumValues += len(source.Enum)
	if !ok || len(source.Type) == 0 || t.properties > maxStrictProperties || t.enumValues > maxStrictEnumValues {
		return nil, false
	}
	strict := &source.strictSchema
	if slices.Contains(strict.Type, "array") {
		if strict.Items, ok = t.schema(source.Items, depth+1); !ok {
			return nil, false
		}
	}
	if slices.Contains(strict.Type, "object") {
		return strict, depth <= maxStrictDepth && t.object(strict, source.Properties, depth)
	}
	return strict, true
}

func (t *tightener) object(strict *strictSchema, properties map[string]json.RawMessage, depth int) bool {
	if strict.AdditionalProperties == nil || *strict.AdditionalProperties {
		return false
	}
	required := strict.Required
	strict.Properties, strict.Required = map[string]*strictSchema{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property, ok := t.schema(properties[name], depth+1)
		if !ok || !slices.Contains(required, name) && !property.allowAbsence() {
			return false
		}
		strict.Properties[name] = property
		strict.Required = append(strict.Required, name)
	}
	return true
}

// allowAbsence lets null stand for a property that is left out. It reports false if null is
// already a value, which a tool may read differently from no value.
func (s *strictSchema) allowAbsence() bool {
	if slices.Contains(s.Type, "null") {
		return false
	}
	s.Type = append(s.Type, "null")
	if len(s.Enum) > 0 {
		s.Enum = append(s.Enum, json.RawMessage("null"))
	}
	return true
}

// readSchema reports false for a keyword that can be neither kept nor described, such as $ref.
func readSchema(raw json.RawMessage) (source sourceSchema, ok bool) {
	var keywords map[string]json.RawMessage
	if err := json.Unmarshal(raw, &keywords); err != nil {
		return source, false
	}
	var notes []string
	for _, keyword := range describedKeywords {
		if value, present := keywords[keyword]; present {
			notes = append(notes, keyword+": "+string(value))
			delete(keywords, keyword)
		}
	}
	rest, _ := json.Marshal(keywords) // It has just been parsed.
	decoder := json.NewDecoder(bytes.NewReader(rest))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&source); err != nil {
		return source, false
	}
	if len(notes) > 0 {
		source.Description = strings.TrimSpace(source.Description + " (" + strings.Join(notes, ", ") + ")")
	}
	return source, true
}

// typeList is the keyword "type", which is one name or a list of them.
type typeList []string

func (l typeList) MarshalJSON() ([]byte, error) {
	if len(l) == 1 {
		return json.Marshal(l[0])
	}
	return json.Marshal([]string(l))
}

func (l *typeList) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = typeList{""}
	return json.Unmarshal(data, &(*l)[0])
}
