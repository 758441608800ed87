package openai_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/assent/assent/schemas"
)

func closed(properties string) string {
	return `{"type":"object","properties":{` + properties + `},"additionalProperties":false}`
}

func advertise(t *testing.T, schema string) wireFunction {
	t.Helper()
	f := newFake(t, greeting)
	request := hello()
	request.Tools = []schemas.ToolSpec{{Name: "book", Parameters: json.RawMessage(schema)}}
	generate(t, f.model(t, chatConfig), request)
	return f.last().Tools[0].function()
}

const booking = `{"type":"object","additionalProperties":false,"required":["guests","note"],"properties":{
	"guests":{"type":"array","minItems":1,"items":{"type":"object","additionalProperties":false,"properties":{"age":{"type":"integer"}}}},
	"note":{"type":["null","string"]},
	"seat":{"type":"string","description":"Where.","enum":["in","out"],"default":"in"}}}`

func TestOptionalBecomesNullableInAStrictSchema(t *testing.T) {
	function := advertise(t, booking)
	equal(t, "strict", function.Strict != nil && *function.Strict, true)
	equal(t, "schema", string(function.Parameters), `{"type":"object","properties":{`+
		`"guests":{"type":"array","description":"(minItems: 1)","items":{"type":"object","properties":{"age":{"type":["integer","null"]}},"required":["age"],"additionalProperties":false}},`+
		`"note":{"type":["null","string"]},`+
		`"seat":{"type":["string","null"],"description":"Where. (default: \"in\")","enum":["in","out",null]}},`+
		`"required":["guests","note","seat"],"additionalProperties":false}`)
}

func TestTheNullsOfAStrictCallReadAsAbsent(t *testing.T) {
	const arguments = `{"guests":[{"age":null}],"note":null,"seat":null}`
	bind := func(schema json.RawMessage) string {
		parameters, err := schemas.NewParameters(schemas.KindRead, schema, nil)
		if err != nil {
			t.Fatal(err)
		}
		bound, refusal := parameters.Bind(arguments, schemas.User{})
		if refusal != nil {
			t.Fatal(refusal)
		}
		return string(bound.Arguments)
	}
	equal(t, "under the strict schema", bind(advertise(t, booking).Parameters), arguments)
	equal(t, "under the tool's schema", bind(json.RawMessage(booking)), `{"guests":[{}],"note":null,"seat":"in"}`)
}

func TestAToolWithoutArgumentsIsStrict(t *testing.T) {
	equal(t, "schema", string(advertise(t, "").Parameters), `{"type":"object","properties":{},"required":[],"additionalProperties":false}`)
}

func TestOtherSchemasAreSentAsTheyAre(t *testing.T) {
	deep, wide := closed(""), make([]string, 101)
	for range 5 {
		deep = closed(`"in":` + deep)
	}
	for i := range wide {
		wide[i] = fmt.Sprintf(`"p%d":{"type":"string"}`, i)
	}
	for name, schema := range map[string]string{
		"open object":           `{"type":"object","properties":{"a":{"type":"string"}}}`,
		"map":                   closed(`"a":{"type":"object","additionalProperties":{"type":"string"}}`),
		"any value":             closed(`"a":true`),
		"no type":               closed(`"a":{}`),
		"list of anything":      closed(`"a":{"type":"array"}`),
		"alternatives":          closed(`"a":{"type":"string","oneOf":[{"const":"x"}]}`),
		"optional and nullable": closed(`"a":{"type":["null","string"]}`),
		"too deep":              deep,
		"too wide":              closed(strings.Join(wide, ",")),
	} {
		function := advertise(t, schema)
		equal(t, name+": strict", function.Strict, nil)
		equal(t, name, string(function.Parameters), schema)
	}
}
