package sqlshop

import (
	"context"
	"time"

	"github.com/assent/assent/apps/orderbot/shop"
)

// Operation is a committed change, for the systems that pay refunds and send replacements.
type Operation struct {
	// ID is the idempotency key to pass on to them.
	ID         string    `json:"operation_id"`
	MadeAt     time.Time `json:"made_at"`
	Tenant     string    `json:"tenant,omitempty"`
	CustomerID string    `json:"customer"`
	shop.Record
}

// Operations passes every committed change to use, oldest first, until it returns an error.
func (s *Shop) Operations(ctx context.Context, use func(Operation) error) error {
	var madeAt int64
	columns := func(o *Operation) []any { return []any{&o.ID, &madeAt, &o.Tenant, &o.CustomerID, fromJSON{&o.Record}} }
	return scanEach(ctx, s.reader, columns, func(operation Operation) error {
		operation.MadeAt = time.Unix(0, madeAt).UTC()
		return use(operation)
	}, `SELECT id, made_at_ns, tenant, customer_id, record FROM shop_operations ORDER BY made_at_ns, id`)
}
