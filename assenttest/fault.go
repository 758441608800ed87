package assenttest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/assent/assent/agent"
)

// Fault stands between one attempt at a write and its provider. Calling send lets the request
// through; what the Fault returns is what the attempt sees.
type Fault func(ctx context.Context, send func() error) error

// ErrInjected is the failure that the faults of this package report.
var ErrInjected = errors.New("injected fault: connection lost")

// LoseRequest fails the attempt before the provider hears of it.
func LoseRequest() Fault {
	return func(context.Context, func() error) error { return ErrInjected }
}

// LoseReply lets the provider commit, and fails the attempt.
func LoseReply() Fault {
	return func(_ context.Context, send func() error) error {
		_ = send() // The reply is what gets lost.
		return ErrInjected
	}
}

// TimeOut lets the provider commit, and holds the reply past the attempt's deadline.
func TimeOut() Fault {
	return func(ctx context.Context, send func() error) error {
		_ = send() // The reply is what gets lost.
		<-ctx.Done()
		return ctx.Err()
	}
}

// Stall fails the attempt while its request is still on the way. The request reaches the provider
// when land is called, which returns the provider's error.
func Stall() (fault Fault, land func() error) {
	stalled := make(chan func() error, 1)
	fault = func(_ context.Context, send func() error) error {
		stalled <- send
		return ErrInjected
	}
	return fault, func() error { return (<-stalled)() }
}

// WithFaults returns the write with one fault on each of its first attempts.
func WithFaults(write agent.Tool, faults ...Fault) agent.Tool {
	return &faulty{write: write, faults: faults}
}

type faulty struct {
	write    agent.Tool
	faults   []Fault
	attempts atomic.Int64
}

func (f *faulty) Handler() (*agent.Handler, error) {
	handler, err := f.write.Handler()
	if err != nil {
		return nil, err
	}
	execute := handler.Execute
	if execute == nil {
		return nil, errors.New("assenttest.WithFaults needs a write, and " + handler.Spec.Name + " is a read")
	}
	handler.Execute = func(ctx context.Context, operation agent.Operation, arguments json.RawMessage) (agent.Done, error) {
		n := int(f.attempts.Add(1))
		if n > len(f.faults) {
			return execute(ctx, operation, arguments)
		}
		var reply atomic.Pointer[agent.Done]
		err := f.faults[n-1](ctx, func() error {
			done, err := execute(context.WithoutCancel(ctx), operation, arguments)
			reply.Store(&done)
			return err
		})
		if done := reply.Load(); done != nil && err == nil {
			return *done, nil
		}
		return agent.Done{}, cmp.Or(err, ErrInjected)
	}
	return handler, nil
}
