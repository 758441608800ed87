package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"time"

	"github.com/assent/assent/schemas"
)

// Tool is something that a model can call: a [ReadTool] or a [Write].
type Tool interface {
	// Handler checks the tool and returns its untyped form.
	Handler() (*Handler, error)
}

// Handler is a tool that takes and returns JSON. Its functions do not panic.
type Handler struct {
	Spec       schemas.ToolSpec
	Parameters *schemas.Parameters

	// Read is set for a read.
	Read func(context.Context, User, json.RawMessage) (json.RawMessage, error)

	// The rest is set for a write. See [Write].
	Propose func(context.Context, User, json.RawMessage) (Draft, error)
	Execute func(context.Context, Operation, json.RawMessage) (Done, error)
	Lookup  func(context.Context, Operation, json.RawMessage) (Done, error)
	Version string

	DedupesFor, PendingFor, ExpiresAfter time.Duration
}

const defaultTimeout = 30 * time.Second

var errInvalidName = errors.New(`Name must be 1 to 64 letters, digits, "_" or "-"`)

// newHandler checks what reads and writes have in common. A nil schema is derived from A.
func newHandler[A any](spec schemas.ToolSpec, schema json.RawMessage, trusted map[string]string) (*Handler, error) {
	switch {
	case !schemas.IsName(spec.Name):
		return nil, errInvalidName
	case spec.Description == "":
		return nil, errors.New("Description is empty: say when to call the tool and what it returns")
	case spec.Timeout < 0:
		return nil, errors.New("Timeout must not be negative")
	}
	derived, sources, err := deriveSchema(reflect.TypeFor[A]())
	if schema == nil {
		if err != nil {
			return nil, err
		}
		schema = derived
	}
	maps.Copy(sources, trusted)
	parameters, err := schemas.NewParameters(spec.Kind, schema, sources)
	if err != nil {
		return nil, err
	}
	spec.Parameters, spec.Timeout = parameters.Advertised(), cmp.Or(spec.Timeout, defaultTimeout)
	return &Handler{Spec: spec, Parameters: parameters}, nil
}

// decoding adapts a typed function to JSON arguments and turns its panics into errors.
func decoding[C, A, R any](run func(context.Context, C, A) (R, error)) func(context.Context, C, json.RawMessage) (R, error) {
	return func(ctx context.Context, caller C, raw json.RawMessage) (R, error) {
		return guard(func() (result R, err error) {
			var arguments A
			if err := json.Unmarshal(raw, &arguments); err != nil {
				return result, &argumentError{err}
			}
			return run(ctx, caller, arguments)
		})
	}
}

// argumentError marks arguments that fit the schema but not the Go type, such as 1.0 for an int.
type argumentError struct{ error }

// refusingBadArguments lets the model correct such arguments. It is not for Lookup, where
// a refusal would say that the write failed.
func refusingBadArguments[R any](run func(context.Context, User, json.RawMessage) (R, error)) func(context.Context, User, json.RawMessage) (R, error) {
	return func(ctx context.Context, user User, raw json.RawMessage) (R, error) {
		result, err := run(ctx, user, raw)
		if bad, ok := errors.AsType[*argumentError](err); ok {
			err = Refuse(schemas.CodeInvalidArguments, "The arguments could not be read: %v.", bad)
		}
		return result, err
	}
}

func toolError(name string, err error) error { return fmt.Errorf("tool %q: %w", name, err) }
