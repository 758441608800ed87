package assenttest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// WriteCase is a write on a fresh provider, with a call that it accepts.
type WriteCase struct {
	Tool agent.Tool
	User agent.User
	// Arguments is JSON, as a model would send it.
	Arguments string
	// Effects counts the changes in the provider, by looking at the provider itself.
	Effects func() int
}

// racers is how many attempts CheckWrite makes at once.
const racers = 8

// CheckWrite returns an error unless a write keeps what assent relies on: Propose and Lookup
// change nothing, Propose says the same twice, Lookup finds an operation exactly when it has
// happened, and, if DedupesFor is set, simultaneous and repeated attempts have one effect.
// The write must finish at once, not as a pending operation.
func CheckWrite(ctx context.Context, c WriteCase) error {
	handler, err := c.Tool.Handler()
	if err != nil {
		return err
	}
	if handler.Execute == nil {
		return fmt.Errorf("%s is a read", handler.Spec.Name)
	}
	bound, invalid := handler.Parameters.Bind(c.Arguments, c.User)
	if invalid != nil {
		return invalid
	}
	check := writeCheck{WriteCase: c, Handler: handler, arguments: bound.Arguments, before: c.Effects()}
	check.operation = agent.Operation{ID: schemas.Proposal{ID: uuid.NewString()}.OperationID(), User: c.User}
	for _, step := range []func(context.Context) error{check.propose, check.lookUpAbsent, check.execute, check.lookUpDone} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("%s: %w", handler.Spec.Name, err)
		}
	}
	return nil
}

type writeCheck struct {
	WriteCase
	*agent.Handler
	arguments json.RawMessage
	operation agent.Operation
	before    int
}

func (c *writeCheck) expect(effects int, after string) error {
	if got := c.Effects() - c.before; got != effects {
		return fmt.Errorf("there are %d effects after %s, and there should be %d", got, after, effects)
	}
	return nil
}

func (c *writeCheck) propose(ctx context.Context) (err error) {
	if c.operation.Draft, err = c.Propose(ctx, c.User, c.arguments); err != nil {
		return fmt.Errorf("its Propose failed: %w", err)
	}
	if again, err := c.Propose(ctx, c.User, c.arguments); err != nil || again != c.operation.Draft {
		return errors.Join(errors.New("its Propose gave another answer the second time, so no approval would survive the recheck"), err)
	}
	return c.expect(0, "Propose")
}

func (c *writeCheck) lookUpAbsent(ctx context.Context) error {
	if c.Lookup == nil {
		return nil
	}
	if _, err := c.Lookup(ctx, c.operation, c.arguments); !errors.Is(err, agent.ErrAbsent) {
		return errors.Join(errors.New("its Lookup must return agent.ErrAbsent for an operation that never ran"), err)
	}
	return c.expect(0, "Lookup")
}

func (c *writeCheck) execute(ctx context.Context) error {
	arguments, err := c.Parameters.WithToken(c.arguments, "policy:assenttest")
	if err != nil {
		return err
	}
	if c.DedupesFor == 0 {
		_, err := c.Execute(ctx, c.operation, arguments)
		return errors.Join(err, c.expect(1, "one attempt"))
	}
	// An attempt may fail or refuse, since Lookup follows. It may not have a second effect.
	var group sync.WaitGroup
	for range racers {
		group.Go(func() { _, _ = c.Execute(ctx, c.operation, arguments) })
	}
	group.Wait()
	_, _ = c.Execute(ctx, c.operation, arguments)
	return c.expect(1, fmt.Sprintf("%d attempts with one operation id (pass Operation.ID to the provider, or leave DedupesFor zero)", racers+1))
}

func (c *writeCheck) lookUpDone(ctx context.Context) error {
	if c.Lookup == nil {
		return nil
	}
	if _, err := c.Lookup(ctx, c.operation, c.arguments); err != nil {
		return fmt.Errorf("its Lookup did not find an operation that has happened: %w", err)
	}
	c.operation.ID = schemas.Proposal{ID: uuid.NewString()}.OperationID()
	if _, err := c.Lookup(ctx, c.operation, c.arguments); !errors.Is(err, agent.ErrAbsent) {
		return errors.Join(errors.New("its Lookup must go by Operation.ID, and it took another operation with the same arguments for this one"), err)
	}
	return c.expect(1, "Lookup")
}
