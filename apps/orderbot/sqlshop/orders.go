package sqlshop

import (
	"context"

	"github.com/assent/assent/apps/orderbot/shop"
)

// Customer implements [shop.Reader].
func (r reader) Customer(ctx context.Context, account shop.Account) (shop.Customer, error) {
	columns := func(c *shop.Customer) []any {
		return []any{&c.ID, &c.Name, &c.Tier, &c.PointsEarned, &c.PointsSpent, &c.StoreCredit}
	}
	customer, err := first(collect(ctx, r, columns, `
		SELECT id, name, tier, points_earned, points_spent, store_credit_cents
		FROM shop_customers WHERE tenant = $1 AND id = $2`, account.Tenant, account.ID))
	if err == nil {
		customer.UsedCodes, err = collect(ctx, r, oneColumn[string], `
			SELECT DISTINCT code FROM shop_orders WHERE tenant = $1 AND customer_id = $2 AND code <> ''`, account.Tenant, account.ID)
	}
	return customer, err
}

// Order implements [shop.Reader].
func (r reader) Order(ctx context.Context, account shop.Account, id string) (shop.Order, error) {
	return first(r.orders(ctx, account, `AND o.id = $3`, id))
}

// Orders implements [shop.Reader].
func (r reader) Orders(ctx context.Context, account shop.Account, skip, limit int) ([]shop.Order, error) {
	return r.orders(ctx, account, `ORDER BY o.placed_on DESC, o.id DESC LIMIT $3 OFFSET $4`, limit, skip)
}

// orders is the only way to an order, so that none is read without its owner.
func (r reader) orders(ctx context.Context, account shop.Account, selection string, arguments ...any) ([]shop.Order, error) {
	columns := func(o *shop.Order) []any {
		w := &o.Warehouse
		return []any{&o.ID, &o.CustomerID, &o.PlacedOn, &o.Cancelled, &o.PaidWith, &o.ShipTo, &o.WarehouseID,
			fromJSON{&o.Shipments}, &o.Code, &o.Replaces, &w.ID, &w.Name, &w.Address, &w.Zip}
	}
	orders, err := collect(ctx, r, columns, `
		SELECT o.id, o.customer_id, o.placed_on, o.cancelled, o.paid_with, o.ship_to, o.warehouse_id,
			o.shipments, o.code, o.replaces, w.id, w.name, w.address, w.zip
		FROM shop_orders o JOIN shop_warehouses w ON w.id = o.warehouse_id
		WHERE o.tenant = $1 AND o.customer_id = $2 `+selection, append([]any{account.Tenant, account.ID}, arguments...)...)
	if err != nil || len(orders) == 0 {
		return nil, err
	}
	return orders, r.addDetails(ctx, account.Tenant, orders)
}

// addDetails reads the items and returns of all the orders, in one query each.
func (r reader) addDetails(ctx context.Context, tenant string, orders []shop.Order) error {
	byID, ids := map[string]*shop.Order{}, make([]string, len(orders))
	for i, order := range orders {
		byID[order.ID], ids[i] = &orders[i], order.ID
	}
	arguments := parameters{tenant}
	ofOrders := `tenant = $1 AND order_id IN ` + list(&arguments, ids)

	type line struct {
		orderID string
		shop.Item
	}
	columns := func(l *line) []any {
		return []any{&l.orderID, &l.ID, &l.SKU, &l.Quantity, &l.Price, &l.Discount, &l.Returned, &l.Name, &l.Category}
	}
	err := scanEach(ctx, r, columns, func(l line) error {
		byID[l.orderID].Items = append(byID[l.orderID].Items, l.Item)
		return nil
	}, `SELECT order_id, id, i.sku, quantity, i.price_cents, discount_cents, returned, name, category
		FROM shop_items i JOIN shop_products p ON p.sku = i.sku WHERE `+ofOrders+` ORDER BY line`, arguments...)
	if err != nil {
		return err
	}
	return scanEach(ctx, r, recordColumn, func(record shop.Record) error {
		byID[record.OrderID].Returns = append(byID[record.OrderID].Returns, *record.Return)
		return nil
	}, `SELECT record FROM shop_operations WHERE kind = 'return' AND `+ofOrders+` ORDER BY made_at_ns`, arguments...)
}
