package schemas_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/assent/assent/schemas"
)

func TestDefaultsAndBoundsHoldHoweverTheSchemaIsNested(t *testing.T) {
	const item = `{"type": "object", "properties": {"count": {"type": "integer", "default": 1, "maximum": 9}}}`
	for name, c := range map[string]struct{ head, property, wrap string }{
		"nested lists":  {``, `{"items": {"items": ` + item + `}}`, `[[%]]`},
		"draft 7":       {`"$schema": "http://json-schema.org/draft-07/schema#",`, `{"items": ` + item + `}`, `[%]`},
		"a tuple":       {``, `{"prefixItems": [{}, ` + item + `]}`, `[0,%]`},
		"a map":         {``, `{"additionalProperties": ` + item + `}`, `{"k":%}`},
		"two refs":      {`"$defs": {"a": {"$ref": "#/$defs/b"}, "b": ` + item + `},`, `{"$ref": "#/$defs/a"}`, `%`},
		"allOf":         {``, `{"allOf": [` + item + `]}`, `%`},
		"anyOf or null": {``, `{"anyOf": [` + item + `, {"type": "null"}]}`, `%`},
	} {
		p, err := schemas.NewParameters(schemas.KindRead, json.RawMessage(`{`+c.head+`"type": "object", "properties": {"v": `+c.property+`}}`), nil)
		if err != nil {
			t.Fatal(err)
		}
		wrap := func(inner string) string { return `{"v":` + strings.Replace(c.wrap, "%", inner, 1) + `}` }
		for _, inner := range []string{`{}`, `{"count": null}`} {
			if bound, invalid := p.Bind(wrap(inner), traveller); string(bound.Arguments) != wrap(`{"count":1}`) {
				t.Errorf("%s: %s gave %s and %v", name, inner, bound.Arguments, invalid)
			}
		}
		for _, inner := range []string{`{"count": 10}`, `{"count": 1, "COUNT": 10}`} {
			if _, invalid := p.Bind(wrap(inner), traveller); invalid == nil {
				t.Errorf("%s: %s was accepted", name, inner)
			}
		}
	}
}

func TestEveryListedFormatIsEnforced(t *testing.T) {
	for _, format := range schemas.Formats() {
		p, err := schemas.NewParameters(schemas.KindRead, json.RawMessage(`{"type": "object", "properties": {"v": {"format": "`+format+`"}}}`), nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, invalid := p.Bind(`{"v": "%zz\\ ({"}`, traveller); invalid == nil {
			t.Errorf("%s accepts nonsense", format)
		}
	}
}
