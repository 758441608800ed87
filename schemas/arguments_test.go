package schemas_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/schemas"
)

const eventSchema = `{"type": "object", "required": ["title", "zone", "lat"], "properties": {
	"title": {"type": "string"},
	"on": {"type": "string", "format": "date"},
	"minutes": {"type": "integer", "default": 30, "minimum": 1},
	"guests": {"type": "array", "items": {"type": "object", "properties": {"optional": {"type": "boolean", "default": false}}}},
	"zone": {"type": "string"}, "lat": {"type": "number"}, "token": {"type": "string"}}}`

var traveller = schemas.User{ID: "u1", Profile: schemas.Profile{"timezone": "Asia/Dubai", "latitude": "25.2"}}

func eventParameters(t *testing.T) *schemas.Parameters {
	t.Helper()
	p, err := schemas.NewParameters(schemas.KindWrite, json.RawMessage(eventSchema), map[string]string{"zone": "timezone", "lat": "latitude", "token": schemas.TrustedToken})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBind(t *testing.T) {
	const plain = `{"lat":25.2,"minutes":30,"title":"Walk","zone":"Asia/Dubai"}`
	for name, c := range map[string]struct {
		arguments, want string
		ignored         []string
	}{
		"fills defaults and trusted fields":  {`{"title": "Walk"}`, plain, nil},
		"takes null for absent":              {`{"title": "Walk", "minutes": null, "on": null}`, plain, nil},
		"hides last_step from the tool":      {`{"title": "Walk", "last_step": true}`, plain, nil},
		"ignores trusted fields in any case": {`{"title": "Walk", "ZONE": "UTC", "lat": 0, "toKen": "x"}`, plain, []string{"ZONE", "lat", "toKen"}},
		"fills nested defaults":              {`{"title": "Walk", "guests": [{}]}`, `{"guests":[{"optional":false}],` + plain[1:], nil},
		"keeps large numbers exact":          {`{"title": "Walk", "minutes": 9007199254740993}`, strings.Replace(plain, "30", "9007199254740993", 1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			bound, err := eventParameters(t).Bind(c.arguments, traveller)
			if err != nil || string(bound.Arguments) != c.want || !slices.Equal(bound.Ignored, c.ignored) {
				t.Errorf("got %s, ignoring %v, and the error %v", bound.Arguments, bound.Ignored, err)
			}
		})
	}
}

func TestBindRefuses(t *testing.T) {
	for arguments, want := range map[string]string{
		`[]`:                                     "not a JSON object",
		`{"title": "a"} {"title": "b"}`:          "not valid JSON",
		`{"title": null}`:                        "missing property 'title'",
		`{"title": "a", "on": "2026-02-30"}`:     "/on",
		`{"title": "a", "minutes": 0}`:           "minimum",
		`{"title": "a", "minutes": 1e999999999}`: "number",
		`{"title": "a", "minutes": 1e-999999}`:   "number",
		`{"title": "` + strings.Repeat("x", schemas.MaxArgumentBytes) + `"}`: "the limit is",
	} {
		_, err := eventParameters(t).Bind(arguments, traveller)
		if err == nil || !errors.Is(err, schemas.CodeInvalidArguments) || !strings.Contains(err.Message, want) {
			t.Errorf("%.60s gave %v, want an error that says %q", arguments, err, want)
		}
	}
}

func TestAMissingProfileValueIsNeverTakenFromTheModel(t *testing.T) {
	_, err := eventParameters(t).Bind(`{"title": "Walk", "zone": "UTC"}`, schemas.User{ID: "u1", Profile: schemas.Profile{"latitude": `{"a":1}`}})
	if err == nil || err.Code != schemas.CodeProfileMissing || !strings.Contains(err.Message, "valid latitude or timezone") {
		t.Errorf("got %v", err)
	}
}

func TestASchemaCannotReachFiles(t *testing.T) {
	_, err := schemas.NewParameters(schemas.KindRead, json.RawMessage(`{"type": "object", "properties": {"a": {"$ref": "file:///nowhere.json"}}}`), nil)
	if err == nil || !strings.Contains(err.Error(), "no URLLoader") {
		t.Errorf("got %v", err)
	}
}
