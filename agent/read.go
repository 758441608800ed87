package agent

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/assent/assent/schemas"
)

// ReadTool is a tool that changes nothing. Reads run in parallel, and may run more than once.
//
// The schema of its arguments is derived from the struct A. A field is required unless its json
// tag says omitempty or omitzero. These tags refine a field:
//
//	jsonschema:"What it is"     the description
//	enum:"a,b" pattern:"^x" format:"date" default:"30"
//	minimum maximum minLength maxLength minItems maxItems
//	trusted:"timezone"          hidden from the model, and filled by the application
//
// A trusted field takes user_id, tenant, confirmation_token (in a write) or a key of the user's
// [Profile].
type ReadTool[A, R any] struct {
	Name        string
	Description string
	// Run returns a result for the model, as JSON, or an error. See [Refusal].
	Run func(context.Context, User, A) (R, error)

	// Slow marks a read that usually takes more than two seconds, which saves a first try as
	// a local activity.
	Slow bool
	// Timeout bounds one run. The default is 30 seconds.
	Timeout time.Duration
	// Schema, if set, replaces the derived JSON Schema. A may then be json.RawMessage.
	Schema json.RawMessage
	// Trusted maps further top-level properties to their sources, as the trusted tag does.
	Trusted map[string]string
}

// Read returns a tool that changes nothing. The description tells the model when to call it and
// what it returns.
func Read[A, R any](name, description string, run func(context.Context, User, A) (R, error)) ReadTool[A, R] {
	return ReadTool[A, R]{Name: name, Description: description, Run: run}
}

// Handler implements [Tool].
func (r ReadTool[A, R]) Handler() (*Handler, error) {
	if r.Run == nil {
		return nil, toolError(r.Name, errors.New("Run is not set"))
	}
	spec := schemas.ToolSpec{Name: r.Name, Description: r.Description, Kind: schemas.KindRead, Slow: r.Slow, Timeout: r.Timeout}
	handler, err := newHandler[A](spec, r.Schema, r.Trusted)
	if err != nil {
		return nil, toolError(r.Name, err)
	}
	handler.Read = refusingBadArguments(decoding(func(ctx context.Context, user User, arguments A) (json.RawMessage, error) {
		result, err := r.Run(ctx, user, arguments)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}))
	return handler, nil
}
