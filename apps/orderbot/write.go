package orderbot

import (
	"context"
	"errors"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

// plan is a write as the shop's records stand.
type plan struct {
	// draft states every amount of the change.
	draft agent.Draft
	// change completes the change for an operation. It runs inside the transaction.
	change func(ctx context.Context, operationID string) (shop.Change, error)
}

type planner[A any] func(context.Context, shop.Reader, agent.User, A) (plan, error)

// Outcome is the result of both writes.
type Outcome struct {
	OK bool `json:"ok"`
	shop.Record
}

// write plans once for the proposal and again inside the shop's transaction, and commits only if
// the drafts are equal. So an approval binds the amount, and the need for a supervisor, even
// against a change that lands after the runtime's own recheck.
func write[A any](s shop.Shop, name, description string, planned planner[A], receipt func(A, Outcome) string) agent.Tool {
	return agent.Write[A, Outcome]{
		Name: name, Description: description, Version: "1", Receipt: receipt,
		DedupesFor: 30 * 24 * time.Hour,
		Propose: func(ctx context.Context, user agent.User, arguments A) (agent.Draft, error) {
			p, err := planned(ctx, s, user, arguments)
			return p.draft, err
		},
		Execute: func(ctx context.Context, operation agent.Operation, arguments A) (Outcome, error) {
			record, err := s.Commit(ctx, accountOf(operation.User), operation.ID, func(tx shop.Reader) (shop.Change, error) {
				p, err := planned(ctx, tx, operation.User, arguments)
				if err != nil {
					return shop.Change{}, err
				} else if p.draft != operation.Draft {
					return shop.Change{}, agent.Refuse(schemas.CodeChanged, "The amount or the terms are no longer those that were approved. Nothing was done.")
				}
				return p.change(ctx, operation.ID)
			})
			if errors.Is(err, shop.ErrOutOfStock) {
				err = agent.Refuse(schemas.CodeChanged, "The stock set aside for the exchange has just gone. Nothing was done.")
			}
			return Outcome{OK: true, Record: record}, err
		},
		Lookup: func(ctx context.Context, operation agent.Operation, _ A) (Outcome, error) {
			record, err := s.Committed(ctx, accountOf(operation.User), operation.ID)
			if errors.Is(err, shop.ErrNotFound) {
				err = agent.ErrAbsent
			}
			return Outcome{OK: true, Record: record}, err
		},
	}
}

func notEligible(format string, args ...any) error {
	return agent.Refuse(CodeNotEligible, format, args...)
}
