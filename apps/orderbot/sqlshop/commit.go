package sqlshop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/assent/assent/apps/orderbot/shop"
)

// Commit implements [shop.Shop].
func (s *Shop) Commit(ctx context.Context, account shop.Account, operationID string, decide func(shop.Reader) (shop.Change, error)) (record shop.Record, err error) {
	err = s.write(ctx, func(tx transaction) error {
		c := commit{tx, account}
		if err := c.adjustCustomer(ctx, 0, 0); err != nil { // This locks the customer.
			return err
		}
		if record, err = tx.Committed(ctx, account, operationID); !errors.Is(err, shop.ErrNotFound) {
			return err
		}
		change, err := decide(tx)
		if err != nil {
			return err
		}
		record = change.Record
		return c.store(ctx, operationID, change)
	})
	if err != nil {
		return shop.Record{}, err
	}
	return record, nil
}

// Committed implements [shop.Shop].
func (r reader) Committed(ctx context.Context, account shop.Account, operationID string) (shop.Record, error) {
	return first(collect(ctx, r, recordColumn, `SELECT record FROM shop_operations WHERE id = $1 AND tenant = $2 AND customer_id = $3`,
		operationID, account.Tenant, account.ID))
}

func recordColumn(record *shop.Record) []any { return []any{fromJSON{record}} }

// commit is a transaction for one customer.
type commit struct {
	transaction
	account shop.Account
}

func (c commit) store(ctx context.Context, operationID string, change shop.Change) error {
	var kind string
	var amount shop.Cents
	err := c.bindOrder(ctx, change.OrderID)
	switch {
	case err != nil:
	case change.Return != nil:
		kind, amount, err = "return", change.Return.Refund, c.storeReturn(ctx, change)
	case change.Discount != nil:
		kind, amount, err = "discount", change.Discount.Saving, c.storeDiscount(ctx, change.OrderID, *change.Discount)
	}
	if err != nil {
		return err
	}
	record, err := json.Marshal(change.Record)
	if err != nil {
		return err
	}
	return c.exec(ctx, `INSERT INTO shop_operations (id, tenant, customer_id, order_id, kind, amount_cents, record, made_at_ns)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		operationID, c.account.Tenant, c.account.ID, change.OrderID, kind, amount, string(record), time.Now().UnixNano())
}

// bindOrder checks that the order is the customer's, and keeps later loads from changing its items.
func (c commit) bindOrder(ctx context.Context, id string) error {
	return c.update(ctx, shop.ErrNotFound, `UPDATE shop_orders SET bound_terms = terms WHERE tenant = $1 AND customer_id = $2 AND id = $3`,
		c.account.Tenant, c.account.ID, id)
}

func (c commit) adjustCustomer(ctx context.Context, pointsSpent int64, credit shop.Cents) error {
	return c.update(ctx, shop.ErrNotFound, `UPDATE shop_customers
		SET points_spent = points_spent + $3, store_credit_cents = store_credit_cents + $4 WHERE tenant = $1 AND id = $2`,
		c.account.Tenant, c.account.ID, pointsSpent, credit)
}

func (c commit) adjustItem(ctx context.Context, orderID, itemID string, returned int, discount shop.Cents) error {
	return c.update(ctx, shop.ErrNotFound, `UPDATE shop_items
		SET returned = returned + $4, discount_cents = discount_cents + $5 WHERE tenant = $1 AND order_id = $2 AND id = $3`,
		c.account.Tenant, orderID, itemID, returned, discount)
}

func (c commit) storeDiscount(ctx context.Context, orderID string, discount shop.Discount) error {
	for id, saving := range discount.ByItem {
		if err := c.adjustItem(ctx, orderID, id, 0, saving); err != nil {
			return err
		}
	}
	if err := c.adjustCustomer(ctx, discount.Points, 0); err != nil {
		return err
	}
	return c.exec(ctx, `UPDATE shop_orders SET code = $3 WHERE tenant = $1 AND id = $2`, c.account.Tenant, orderID, discount.Code)
}

func (c commit) storeReturn(ctx context.Context, change shop.Change) error {
	for _, item := range change.Return.Items {
		if err := c.adjustItem(ctx, change.OrderID, item.ItemID, item.Quantity, 0); err != nil {
			return err
		}
	}
	var credit shop.Cents
	if change.Return.Method == shop.StoreCredit {
		credit = change.Return.Refund
	}
	if err := c.adjustCustomer(ctx, -change.Return.PointsBack, credit); err != nil || change.Replacement == nil {
		return err
	}
	if err := c.takeStock(ctx, change.Return.Picks); err != nil {
		return err
	}
	return c.addReplacement(ctx, *change.Replacement)
}

// takeStock locks rows in one order, so that two exchanges cannot deadlock.
func (c commit) takeStock(ctx context.Context, picks []shop.Pick) error {
	byRow := func(a, b shop.Pick) int {
		return cmp.Or(cmp.Compare(a.SKU, b.SKU), cmp.Compare(a.WarehouseID, b.WarehouseID))
	}
	for _, pick := range slices.SortedFunc(slices.Values(picks), byRow) {
		err := c.update(ctx, shop.ErrOutOfStock, `UPDATE shop_stock SET quantity = quantity - $3 WHERE sku = $1 AND warehouse_id = $2 AND quantity >= $3`,
			pick.SKU, pick.WarehouseID, pick.Quantity)
		if err != nil {
			return err
		}
	}
	return nil
}

func (c commit) addReplacement(ctx context.Context, order shop.Order) error {
	if err := c.putOrders(ctx, c.account.Tenant, []shop.Order{order}); err != nil {
		return err
	}
	for _, item := range order.Items {
		if err := c.adjustItem(ctx, order.ID, item.ID, 0, item.Discount); err != nil {
			return err
		}
	}
	return c.exec(ctx, `UPDATE shop_orders SET code = $3, replaces = $4, bound_terms = terms WHERE tenant = $1 AND id = $2`,
		c.account.Tenant, order.ID, order.Code, order.Replaces)
}
