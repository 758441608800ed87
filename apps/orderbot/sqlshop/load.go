package sqlshop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

// What a load writes. The other columns hold what operations have done.
var (
	warehouses = table{"shop_warehouses", "id", "name, address, zip"}
	products   = table{"shop_products", "sku", "name, category, price_cents, words"}
	stock      = table{"shop_stock", "sku, warehouse_id", "quantity, restock_on"}
	promotions = table{"shop_promotions", "code", "name, percent_off, amount_off_cents, category, min_spend_cents, min_tier, starts_on, ends_on"}
	customers  = table{"shop_customers", "tenant, id", "name, tier, points_earned"}
	orders     = table{"shop_orders", "tenant, id", "customer_id, placed_on, cancelled, paid_with, ship_to, warehouse_id, shipments, terms"}
	items      = table{"shop_items", "tenant, order_id, id", "line, sku, quantity, price_cents"}
)

// Load adds the records, and updates those that exist, all or none. It removes nothing and undoes
// no return, discount or spent points, but a count of stock replaces the shop's. Once an order has
// a return or a discount, a change to its customer or items is refused. Commits wait for a load.
func (s *Shop) Load(ctx context.Context, data shop.Data) error {
	if err := data.Check(); err != nil {
		return err
	}
	return s.write(ctx, func(tx transaction) error {
		if err := tx.exec(ctx, s.lockCommits); err != nil {
			return err
		}
		if err := tx.checkReferences(ctx, data); err != nil {
			return err
		}
		rows := rowsOf(data)
		for _, t := range []table{warehouses, products, stock, promotions, customers} {
			if err := tx.upsert(ctx, t, rows[t]); err != nil {
				return err
			}
		}
		for chunk := range slices.Chunk(data.Orders, rowsPerStatement) {
			if err := tx.putOrders(ctx, data.Tenant, chunk); err != nil {
				return err
			}
		}
		return nil
	})
}

func rowsOf(data shop.Data) map[table][][]any {
	rows := map[table][][]any{}
	add := func(t table, row ...any) { rows[t] = append(rows[t], row) }
	for _, w := range data.Warehouses {
		add(warehouses, w.ID, w.Name, w.Address, w.Zip)
	}
	for _, p := range data.Products {
		add(products, p.SKU, p.Name, p.Category, p.Price, strings.Join(shop.Words(p.SKU+" "+p.Name+" "+p.Category), " "))
		for _, s := range p.Stock {
			add(stock, p.SKU, s.WarehouseID, s.Quantity, s.RestockOn)
		}
	}
	for _, p := range data.Promotions {
		add(promotions, p.Code, p.Name, p.PercentOff, p.AmountOff, p.Category, p.MinSpend, p.MinTier, p.StartsOn, p.EndsOn)
	}
	for _, c := range data.Customers {
		add(customers, data.Tenant, c.ID, c.Name, c.Tier, c.PointsEarned)
	}
	return rows
}

func (tx transaction) putOrders(ctx context.Context, tenant string, chunk []shop.Order) error {
	var orderRows, itemRows [][]any
	var ids []string
	for _, o := range chunk {
		shipments, err := json.Marshal(o.Shipments)
		if err != nil {
			return err
		}
		ids = append(ids, o.ID)
		orderRows = append(orderRows, []any{tenant, o.ID, o.CustomerID, o.PlacedOn, o.Cancelled, o.PaidWith, o.ShipTo, o.WarehouseID, string(shipments), termsOf(o)})
		for line, item := range o.Items {
			itemRows = append(itemRows, []any{tenant, o.ID, item.ID, line, item.SKU, item.Quantity, item.Price})
		}
	}
	if err := tx.upsert(ctx, orders, orderRows); err != nil {
		return err
	}
	arguments := parameters{tenant}
	inChunk := `SELECT id FROM shop_orders WHERE tenant = $1 AND id IN ` + list(&arguments, ids)
	if id, err := first(collect(ctx, tx.reader, oneColumn[string], inChunk+` AND bound_terms NOT IN ('', terms)`, arguments...)); err == nil {
		return fmt.Errorf("order %s has a return, an exchange or a discount, so its customer and items cannot change: restore them, or leave it out", id)
	} else if !errors.Is(err, shop.ErrNotFound) {
		return err
	}
	if err := tx.exec(ctx, `DELETE FROM shop_items WHERE tenant = $1 AND order_id IN (`+inChunk+` AND bound_terms = '')`, arguments...); err != nil {
		return err
	}
	return tx.upsert(ctx, items, itemRows)
}

// termsOf does not depend on the order of the items.
func termsOf(order shop.Order) string {
	lines := make([]string, len(order.Items))
	for i, item := range order.Items {
		lines[i] = fmt.Sprintf("%s %s %d %d", item.ID, item.SKU, item.Quantity, item.Price)
	}
	slices.Sort(lines)
	return schemas.Digest(append(lines, order.CustomerID)...)[:32]
}
