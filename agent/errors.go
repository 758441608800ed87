package agent

import (
	"errors"
	"fmt"

	"github.com/assent/assent/schemas"
)

// Refusal is a tool's deliberate "no". The model reads it, and the call is not retried.
// Any other error is a fault of the system: it is recorded, and the model learns only that
// the tool failed.
type Refusal struct {
	Reason *schemas.Error
}

// Refuse returns a [*Refusal]. From Execute it promises that the attempt had no effect.
func Refuse(code schemas.Code, format string, args ...any) error {
	return &Refusal{Reason: schemas.Errorf(code, format, args...)}
}

// Error returns the reason's message.
func (r *Refusal) Error() string { return r.Reason.Message }

// Unwrap returns the reason.
func (r *Refusal) Unwrap() error { return r.Reason }

// ErrAbsent is what Lookup returns when the provider has no trace of the operation.
var ErrAbsent = errors.New("the provider has no such operation")

// PendingError says that the provider accepted an operation and is still working on it.
type PendingError struct {
	ProviderID string
}

// Pending returns a [*PendingError]. From Execute or Lookup, it makes assent record the
// provider's own id for the operation and poll Lookup.
func Pending(providerID string) error { return &PendingError{ProviderID: providerID} }

// Error names the pending operation.
func (p *PendingError) Error() string { return "operation " + p.ProviderID + " is pending" }

// ErrPanicked is wrapped by the error of a tool that panicked.
var ErrPanicked = errors.New("panic")

// guard turns a panic in the application's code into an error.
func guard[T any](run func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrPanicked, cause)
		}
	}()
	return run()
}
