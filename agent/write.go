package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/assent/assent/schemas"
)

// Write is a tool that changes the world, with consent and at most once per approval.
// Its arguments A are described as for a [ReadTool]; R is the provider's result.
type Write[A, R any] struct {
	Name        string
	Description string
	// Version is frozen in each proposal. Change it when the meaning of the arguments changes,
	// and waiting proposals are made afresh in place of being executed. A changed schema has that
	// effect by itself.
	Version string

	// Propose checks permission and availability, and describes the write. It changes nothing.
	// It runs again just before Execute; if the draft then differs, the user is asked again.
	// Any error stops the write.
	Propose func(context.Context, User, A) (Draft, error)
	// Execute calls the provider, passing Operation.ID as the idempotency key. It returns
	// the result, [Refuse] if there was certainly no effect, or [Pending]. After any other error
	// the outcome is unknown, and Lookup decides.
	Execute func(context.Context, Operation, A) (R, error)
	// Lookup finds the operation by its id. It returns the result, [ErrAbsent], [Pending], or
	// [Refuse] if the provider says that the operation failed for good. Without a Lookup,
	// an unknown outcome goes straight to an operator.
	Lookup func(context.Context, Operation, A) (R, error)
	// Receipt tells the user what happened, from the provider's result. The default repeats
	// the proposal's summary.
	Receipt func(A, R) string

	// DedupesFor is how long the provider drops a second request with the same operation id.
	// An absent operation is tried again only within it; with zero, never.
	DedupesFor time.Duration
	// Timeout bounds one attempt, with its checks. The default is 30 seconds.
	Timeout time.Duration
	// PendingFor is how long a pending operation is polled before it counts as unknown.
	// The default is one hour.
	PendingFor time.Duration
	// ExpiresAfter is how long a proposal can be approved. The default is 24 hours.
	ExpiresAfter time.Duration

	// Schema and Trusted are as for a [ReadTool].
	Schema  json.RawMessage
	Trusted map[string]string
}

// Draft is what the user is asked to approve.
type Draft struct {
	// Summary says exactly what will happen, with any caveat. Render it from the arguments and
	// the provider's data.
	Summary string
	// Target says where the write lands, such as which calendar. It may be empty.
	Target string
	// SecondApprover, if set, is a role such as "supervisor". After the owner, or a policy,
	// someone else who has that role must approve too.
	SecondApprover string
}

// Operation identifies one approved write.
type Operation struct {
	// ID is 32 lower-case hex digits, the same for every attempt and lookup.
	ID   string
	User User
	// Draft is what was approved.
	Draft Draft
	// ProviderID is the id given to [Pending], if there was one.
	ProviderID string
}

// Done is a write that the provider has confirmed.
type Done struct {
	Result  json.RawMessage
	Receipt string
}

// Handler implements [Tool].
func (w Write[A, R]) Handler() (*Handler, error) {
	if err := w.check(); err != nil {
		return nil, toolError(w.Name, err)
	}
	spec := schemas.ToolSpec{Name: w.Name, Description: w.Description, Kind: schemas.KindWrite, Timeout: w.Timeout}
	handler, err := newHandler[A](spec, w.Schema, w.Trusted)
	if err != nil {
		return nil, toolError(w.Name, err)
	}
	handler.Version, handler.DedupesFor = w.Version, w.DedupesFor
	handler.PendingFor = cmp.Or(w.PendingFor, time.Hour)
	handler.ExpiresAfter = cmp.Or(w.ExpiresAfter, 24*time.Hour)
	handler.Propose = refusingBadArguments(decoding(w.Propose))
	handler.Execute = decoding(w.withReceipt(w.Execute))
	if w.Lookup != nil {
		handler.Lookup = decoding(w.withReceipt(w.Lookup))
	}
	return handler, nil
}

func (w Write[A, R]) check() error {
	switch {
	case w.Propose == nil || w.Execute == nil:
		return errors.New("Propose and Execute must both be set")
	case w.DedupesFor < 0 || w.PendingFor < 0 || w.ExpiresAfter < 0:
		return errors.New("DedupesFor, PendingFor and ExpiresAfter must not be negative")
	case w.DedupesFor > 0 && w.Lookup == nil:
		return errors.New("DedupesFor needs a Lookup: a write is looked up before any retry")
	}
	return nil
}

func (w Write[A, R]) withReceipt(call func(context.Context, Operation, A) (R, error)) func(context.Context, Operation, A) (Done, error) {
	return func(ctx context.Context, operation Operation, arguments A) (Done, error) {
		result, err := call(ctx, operation, arguments)
		if err != nil {
			return Done{}, err
		}
		var text string
		if w.Receipt != nil {
			// The write has happened, so a Receipt that panics gives way to the default.
			text, _ = guard(func() (string, error) { return w.Receipt(arguments, result), nil })
		}
		encoded, err := json.Marshal(result)
		return Done{Result: encoded, Receipt: cmp.Or(text, "Done: "+operation.Draft.Summary)}, err
	}
}
