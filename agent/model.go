package agent

import (
	"context"
	"encoding/json"
	"time"

	"github.com/assent/assent/schemas"
)

// Model is a language model. Its methods are safe for concurrent use.
type Model interface {
	// Name is recorded in history. It holds no credential.
	Name() string
	// Generate makes one attempt, passing each piece of the answer's text to onText as it
	// arrives. An answer that was cut short is an error. assent does the retrying: return
	// a [*ModelError] to steer it; any other error counts as transient.
	Generate(ctx context.Context, request Request, onText func(string)) (Response, error)
}

// Request is everything that a model is sent. It must not be changed.
type Request struct {
	System string `json:"system"`
	// Messages starts with a user message, and every call in it has a result. A user message
	// may follow a tool message or another user message.
	Messages []schemas.Message  `json:"messages"`
	Tools    []schemas.ToolSpec `json:"tools,omitempty"`
}

// Response is a model's complete answer.
type Response struct {
	Text string
	// Calls need no ID: assent assigns its own.
	Calls []schemas.Call
	// Opaque is stored, and handed back in the assistant message of later requests.
	Opaque json.RawMessage
	Usage  schemas.Usage
}

// Failure says what to do about a failed model call.
type Failure int

// The kinds of failure.
const (
	// Transient failures are retried.
	Transient Failure = iota
	// Permanent failures, such as a bad key, are not.
	Permanent
	// Overflow means that the request does not fit the model's context. Older messages are
	// summarised and the call is made again.
	Overflow
)

// ModelError is a failed model call. Its message is recorded and shown to the user, so it names
// the cause and the fix, and holds no credential.
type ModelError struct {
	Kind Failure
	// RetryAfter is the wait that the provider asked for, if any.
	RetryAfter time.Duration
	Err        error
}

// Error returns the message of Err.
func (e *ModelError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *ModelError) Unwrap() error { return e.Err }
