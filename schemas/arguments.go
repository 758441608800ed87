package schemas

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Sources of a trusted field. Any other source is a key of the user's [Profile].
const (
	TrustedUserID = "user_id"
	TrustedTenant = "tenant"
	// TrustedToken is filled only when an approved write executes.
	TrustedToken = "confirmation_token"
)

// LastStepField is the argument, added to every write, by which the model says that nothing
// else remains to do. The tool never receives it.
const LastStepField = "last_step"

type object = map[string]any

// Parameters turns what a model wrote into the arguments that a tool receives.
type Parameters struct {
	advertised json.RawMessage
	schema     *jsonschema.Schema
	names      []string
	trusted    []trustedField
	kind       ToolKind
}

type trustedField struct {
	name, source string
	// literal means that the value is a JSON number or boolean, not a string.
	literal  bool
	required bool
}

// NewParameters compiles a tool's JSON Schema. Trusted maps top-level properties to their sources.
func NewParameters(kind ToolKind, schema json.RawMessage, trusted map[string]string) (*Parameters, error) {
	root, err := decodeObject(schema)
	if err != nil {
		return nil, fmt.Errorf("the schema is %w", err)
	}
	if root["type"] != "object" {
		return nil, errors.New(`the schema must have "type": "object"`)
	}
	properties, _ := root["properties"].(object)
	if properties == nil {
		properties = object{}
		root["properties"] = properties
	}
	p := &Parameters{kind: kind, names: slices.Sorted(maps.Keys(properties))}
	for _, name := range slices.Sorted(maps.Keys(trusted)) {
		if err := p.hide(root, properties, name, trusted[name]); err != nil {
			return nil, err
		}
	}
	if kind == KindWrite {
		if _, taken := properties[LastStepField]; taken {
			return nil, fmt.Errorf("the argument name %q is reserved in writes: rename it", LastStepField)
		}
		properties[LastStepField] = object{"type": "boolean", "default": false, "description": "True if the user's request needs nothing more once this is done. The application then shows its receipt and ends the turn."}
	}
	p.advertised = encode(root)
	p.schema, err = compile(root)
	return p, err
}

// hide takes a trusted field out of the model's schema.
func (p *Parameters) hide(root, properties object, name, source string) error {
	property, ok := properties[name].(object)
	if !ok {
		return fmt.Errorf("the trusted field %q is not a top-level property of the schema", name)
	}
	if source == "" || source == TrustedToken && p.kind != KindWrite {
		return fmt.Errorf("the trusted field %q needs a source: %s, %s, a profile key or, in a write, %s", name, TrustedUserID, TrustedTenant, TrustedToken)
	}
	delete(properties, name)
	required, _ := root["required"].([]any)
	i := slices.Index(required, any(name))
	if i >= 0 {
		root["required"] = slices.Delete(required, i, i+1)
	}
	types, isList := property["type"].([]any)
	if !isList {
		types = []any{property["type"]}
	}
	literal := slices.ContainsFunc(types, func(t any) bool { return t == "number" || t == "integer" || t == "boolean" })
	p.trusted = append(p.trusted, trustedField{name: name, source: source, literal: literal, required: i >= 0})
	return nil
}

// Formats lists the values of "format" that are enforced.
func Formats() []string {
	return []string{
		"date", "time", "date-time", "duration", "period", "email", "hostname", "ipv4", "ipv6", "uri", "uri-reference", "uri-template",
		"iri", "iri-reference", "uuid", "regex", "semver", "json-pointer", "relative-json-pointer",
	}
}

func compile(root object) (*jsonschema.Schema, error) {
	const location = "assent:///arguments"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A $ref may not reach files or the network.
	if err := compiler.AddResource(location, root); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid: %w", err)
	}
	return schema, nil
}

// Advertised is the schema that the model sees.
func (p *Parameters) Advertised() json.RawMessage { return p.advertised }

// Digest changes whenever the schema or its trusted fields do.
func (p *Parameters) Digest() string { return Digest(string(p.advertised), fmt.Sprint(p.trusted))[:8] }

// Names lists, in order, the top-level arguments that the tool receives, trusted ones too.
func (p *Parameters) Names() []string { return slices.Clone(p.names) }

// Bound is a call's arguments, ready for the tool.
type Bound struct {
	// Arguments is canonical: equal values give equal bytes.
	Arguments json.RawMessage
	// Ignored lists the trusted fields that the model tried to set.
	Ignored  []string
	LastStep bool
}

// Bind validates a model's arguments, and fills in defaults and trusted fields.
// Bound.Ignored is set also when there is an error.
func (p *Parameters) Bind(arguments string, user User) (Bound, *Error) {
	if len(arguments) > MaxArgumentBytes {
		return Bound{}, Errorf(CodeInvalidArguments, "The arguments are %d bytes; the limit is %d.", len(arguments), MaxArgumentBytes)
	}
	values, err := decodeObject([]byte(arguments))
	if err != nil {
		return Bound{}, Errorf(CodeInvalidArguments, "The arguments are %v. Send one JSON object.", err)
	}
	bound := Bound{Ignored: p.dropTrusted(values)}
	if !numbersInRange(values) {
		return bound, Errorf(CodeInvalidArguments, "The arguments hold a number that is too large or too small to be meant.")
	}
	if err := complete(p.schema, values); err != nil {
		return bound, Errorf(CodeInvalidArguments, "The arguments do not fit the tool's schema: %v.", err)
	}
	if err := p.schema.Validate(values); err != nil {
		return bound, Errorf(CodeInvalidArguments, "The arguments do not fit the tool's schema: %s.", violations(err))
	}
	if p.kind == KindWrite {
		bound.LastStep = values[LastStepField] == true
		delete(values, LastStepField)
	}
	if refusal := p.fillTrusted(values, user); refusal != nil {
		return bound, refusal
	}
	bound.Arguments = encode(values)
	return bound, nil
}

// dropTrusted ignores letter case, as encoding/json does when it fills a struct.
func (p *Parameters) dropTrusted(values object) (ignored []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if slices.ContainsFunc(p.trusted, func(f trustedField) bool { return strings.EqualFold(f.name, key) }) {
			ignored = append(ignored, key)
			delete(values, key)
		}
	}
	return ignored
}

var jsonLiteral = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,2})?)$`)

func (p *Parameters) fillTrusted(values object, user User) *Error {
	var missing []string
	for _, field := range p.trusted {
		value := user.Profile[field.source]
		switch field.source {
		case TrustedToken:
			continue
		case TrustedUserID:
			value = user.ID
		case TrustedTenant:
			value = user.Tenant
		}
		switch {
		case value == "" && field.source != TrustedTenant:
			if field.required {
				missing = append(missing, field.source)
			}
		case !field.literal:
			values[field.name] = value
		case jsonLiteral.MatchString(value):
			values[field.name] = json.RawMessage(value)
		default:
			missing = append(missing, "valid "+field.source)
		}
	}
	if len(missing) > 0 {
		return Errorf(CodeProfileMissing, "The user's profile has no %s. Ask the user to set it, and never guess it.", strings.Join(missing, " or "))
	}
	return nil
}

// WithToken returns frozen arguments with the confirmation token in the fields that ask for it.
func (p *Parameters) WithToken(frozen json.RawMessage, token string) (json.RawMessage, error) {
	values, err := decodeObject(frozen)
	if err != nil {
		return nil, err
	}
	for _, field := range p.trusted {
		if field.source == TrustedToken {
			values[field.name] = token
		}
	}
	return encode(values), nil
}

func decodeObject(text []byte) (object, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON (%w)", err)
	}
	values, ok := value.(object)
	if !ok {
		return nil, errors.New("not a JSON object")
	}
	return values, nil
}

// hugeExponent matches numbers that the validator would spend seconds expanding into digits.
var hugeExponent = regexp.MustCompile(`[eE][+-]?0*[1-9]\d{3}`)

func numbersInRange(value any) bool {
	switch value := value.(type) {
	case json.Number:
		return !hugeExponent.MatchString(string(value))
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !numbersInRange(item) })
	case object:
		return numbersInRange(slices.Collect(maps.Values(value)))
	}
	return true
}

// violations lists each innermost cause with its place in the arguments.
func violations(err error) string {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) || len(invalid.Causes) == 0 {
		return strings.Replace(err.Error(), "at '': ", "", 1)
	}
	causes := make([]string, len(invalid.Causes))
	for i, cause := range invalid.Causes {
		causes[i] = violations(cause)
	}
	slices.Sort(causes)
	return strings.Join(causes, "; ")
}
