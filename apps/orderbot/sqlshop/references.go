package sqlshop

import (
	"context"
	"errors"
	"fmt"

	"github.com/assent/assent/apps/orderbot/shop"
)

// reference is the id of a record of some kind.
type reference struct{ kind, id string }

// checkReferences names the record with an unknown reference, which a foreign key's error does not.
func (tx transaction) checkReferences(ctx context.Context, data shop.Data) error {
	known := definedIn(data)
	need := func(by reference, needed ...reference) error {
		for _, r := range needed {
			if known[r] {
				continue
			}
			if err := tx.find(ctx, data.Tenant, r); errors.Is(err, shop.ErrNotFound) {
				return fmt.Errorf("%s %s names the %s %q, which is neither in the file nor in the shop: add it to %[3]ss", by.kind, by.id, r.kind, r.id)
			} else if err != nil {
				return err
			}
			known[r] = true
		}
		return nil
	}
	for _, product := range data.Products {
		for _, held := range product.Stock {
			if err := need(reference{"product", product.SKU}, reference{"warehouse", held.WarehouseID}); err != nil {
				return err
			}
		}
	}
	for _, order := range data.Orders {
		needed := []reference{{"customer", order.CustomerID}, {"warehouse", order.WarehouseID}}
		for _, item := range order.Items {
			needed = append(needed, reference{"product", item.SKU})
		}
		if err := need(reference{"order", order.ID}, needed...); err != nil {
			return err
		}
	}
	return nil
}

func definedIn(data shop.Data) map[reference]bool {
	defined := map[reference]bool{}
	for _, warehouse := range data.Warehouses {
		defined[reference{"warehouse", warehouse.ID}] = true
	}
	for _, product := range data.Products {
		defined[reference{"product", product.SKU}] = true
	}
	for _, customer := range data.Customers {
		defined[reference{"customer", customer.ID}] = true
	}
	return defined
}

func (tx transaction) find(ctx context.Context, tenant string, r reference) error {
	query, arguments := `SELECT id FROM shop_warehouses WHERE id = $1`, []any{r.id}
	switch r.kind {
	case "product":
		query = `SELECT sku FROM shop_products WHERE sku = $1`
	case "customer":
		query, arguments = `SELECT id FROM shop_customers WHERE id = $1 AND tenant = $2`, []any{r.id, tenant}
	}
	_, err := first(collect(ctx, tx.reader, oneColumn[string], query, arguments...))
	return err
}
