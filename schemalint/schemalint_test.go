package schemalint_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/assent/assent/schemalint"
	"github.com/assent/assent/schemas"
)

func ExampleCheck() {
	tools, _ := schemalint.ParseTools([]byte(`[{"type": "function", "function": {
		"name": "get_weather", "description": "Gets weather info",
		"parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}}]`))
	for _, finding := range schemalint.Check(tools...) {
		fmt.Printf("%s: %s\n", finding.Place(), finding.Problem)
	}
	// Output:
	// description: it does not say when to call the tool
	// description: it does not say what the tool returns
	// city: it has no description
	// city: it is a bare string
	// parameters: there is no list of the required properties
}

func withProperty(property string) schemas.ToolSpec {
	return schemas.ToolSpec{
		Name: "get", Description: "Call when asked. Returns it.",
		Parameters: json.RawMessage(`{"type": "object", "required": [], "properties": {"due_at": {"description": "It", ` + property + `}}}`),
	}
}

func TestEachFlawGivesOneFinding(t *testing.T) {
	const list = `"type": "array", "items": `
	for property, want := range map[string]string{
		`"type": "string", "format": "date"`:               "",
		`"enum": ["a"], "default": "a"`:                    "",
		`"anyOf": [{"type": "boolean"}, {"type": "null"}]`: "",
		list + `{"type": "string", "examples": ["a"]}`:     "",
		`"title": "x"`:                                          "due_at: it has no type",
		`"type": "string", "maxLength": 9`:                      "due_at: a date or time has no format",
		`"type": "number", "default": 1`:                        "due_at: the number has no bounds",
		`"type": "boolean"`:                                     "due_at: it is optional, and has no stated default",
		`"type": "array"`:                                       "due_at: the list does not say",
		`"type": "object"`:                                      "due_at: the object does not say",
		list + `{` + list + `{"type": "string"}}`:               "due_at[][]: it is a bare string",
		`"type": "dict"`:                                        "fault due_at.type: dict is not a JSON type",
		`"type": {}`:                                            "fault due_at.type",
		`"enum": [1], "default": 1, "max": 5`:                   "fault due_at.max: it is not a word",
		`"type": "string", "format": "date", "maximum": 5`:      "fault due_at.maximum: it applies only to the type number",
		`"type": "string", "format": "datetime"`:                "fault due_at.format",
		`"type": "string", "pattern": "("`:                      "fault parameters: the schema is not valid",
		`"type": "string", "format": "date", "default": "x"`:    "fault due_at.default: the default does not fit",
		`"type": "string", "format": "date", "required": true`:  "fault due_at.required: it must be a list",
		`"type": "object", "properties": {}, "required": ["a"]`: `fault due_at.required: "a" is not one of`,
	} {
		var got []string
		for _, f := range schemalint.Check(withProperty(property)) {
			got = append(got, map[bool]string{true: "fault "}[f.Fault]+f.Place()+": "+f.Problem)
		}
		if len(got) != min(len(want), 1) || want != "" && !strings.HasPrefix(got[0], want) {
			t.Errorf("%s gave %q, want %q", property, got, want)
		}
	}
}

func TestNamesMustBeValidAndDistinct(t *testing.T) {
	good, dotted := withProperty(`"const": 1`), withProperty(`"const": 1`)
	dotted.Name = "math.sum"
	if got := fmt.Sprint(schemalint.Check(good, good, dotted)); !strings.HasPrefix(got, "[get: name: another tool has this name. Rename one. math.sum: name: ") {
		t.Error(got)
	}
}

func TestParseTools(t *testing.T) {
	tools, err := schemalint.ParseTools([]byte(`[{"function": {"name": "a", "parameters": {}}}, {"name": "b", "parameters": {}}, {"name": "c", "input_schema": {}}]`))
	if err != nil || len(tools) != 3 {
		t.Fatal(tools, err)
	}
	for i, tool := range tools {
		if tool.Name != "abc"[i:i+1] || string(tool.Parameters) != "{}" {
			t.Errorf("got %+v", tool)
		}
	}
	for content, want := range map[string]string{"": "1: unexpected end", "[]": "1: there are no tools", "{}": "1: this cannot be a JSON object", "[\n{},\n]": "3: invalid character", "[\n{\"name\": 1}]": "2: name cannot be"} {
		if _, err := schemalint.ParseTools([]byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}
