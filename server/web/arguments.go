package web

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

type argument struct{ Name, Value string }

// argumentsOf lists frozen arguments: strings as text, and anything else as its JSON, with a line
// for each element of a list.
func argumentsOf(frozen json.RawMessage) []argument {
	var object map[string]json.RawMessage
	if json.Unmarshal(frozen, &object) != nil {
		return []argument{{"arguments", string(frozen)}}
	}
	var arguments []argument
	for _, name := range slices.Sorted(maps.Keys(object)) {
		arguments = append(arguments, argument{name, valueOf(object[name])})
	}
	return arguments
}

func valueOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" {
		return text
	}
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil || len(list) == 0 {
		return string(value)
	}
	lines := make([]string, len(list))
	for i, element := range list {
		lines[i] = string(element)
	}
	return strings.Join(lines, "\n")
}

// maxSubjectBytes fits an id or a name, and keeps a model's sentences out of a chip.
const maxSubjectBytes = 32

// subjectOf returns a call's first argument, if it is a short text and not a timestamp.
func subjectOf(arguments string) string {
	decoder := json.NewDecoder(strings.NewReader(arguments))
	var token json.Token
	for range 3 { // The brace, a name and its value.
		token, _ = decoder.Token() // Arguments that are not JSON have no subject.
	}
	subject, _ := token.(string)
	if _, err := time.Parse(time.RFC3339, subject); err == nil || len(subject) > maxSubjectBytes {
		return ""
	}
	return subject
}

// maxIndentedBrackets bounds what indenting can add, which grows with the square of the depth.
const maxIndentedBrackets = 200

// indented lays out JSON of a modest size over several lines, and leaves any other as it is.
func indented(data string) string {
	var out bytes.Buffer
	if strings.Count(data, "[")+strings.Count(data, "{") > maxIndentedBrackets || json.Indent(&out, []byte(data), "", "  ") != nil {
		return data
	}
	return out.String()
}
