package sqlshop

import (
	"context"
	"strings"

	"github.com/assent/assent/apps/orderbot/shop"
)

// Products implements [shop.Reader].
func (r reader) Products(ctx context.Context, search shop.Search) ([]shop.Product, error) {
	var arguments parameters
	columns := func(p *shop.Product) []any { return []any{&p.SKU, &p.Name, &p.Category, &p.Price} }
	query := `SELECT sku, name, category, price_cents FROM shop_products p WHERE ` + selection(search, &arguments)
	query += ` LIMIT ` + arguments.add(search.Limit)
	products, err := collect(ctx, r, columns, query, arguments...)
	if err != nil || len(products) == 0 {
		return nil, err
	}
	return products, r.addStock(ctx, products)
}

func selection(search shop.Search, p *parameters) string {
	switch like, words := search.AlternativesTo, shop.Words(search.Text); {
	case len(search.SKUs) > 0:
		return `sku IN ` + list(p, search.SKUs) + ` ORDER BY sku`
	case like != nil:
		return `category = ` + p.add(like.Category) + ` AND sku <> ` + p.add(like.SKU) +
			` AND EXISTS (SELECT 1 FROM shop_stock s WHERE s.sku = p.sku AND quantity > 0)` +
			` ORDER BY abs(price_cents - ` + p.add(like.Price) + `), sku`
	case len(words) > 0:
		for i, word := range words {
			words[i] = `words LIKE ` + p.add("%"+word+"%") // A word holds no wildcard.
		}
		return strings.Join(words, ` AND `) + ` ORDER BY length(name), sku`
	default:
		return `FALSE`
	}
}

func (r reader) addStock(ctx context.Context, products []shop.Product) error {
	bySKU, skus := map[string]*shop.Product{}, make([]string, len(products))
	for i, product := range products {
		bySKU[product.SKU], skus[i] = &products[i], product.SKU
	}
	type held struct {
		sku string
		shop.Stock
	}
	columns := func(h *held) []any {
		w := &h.Warehouse
		return []any{&h.sku, &h.WarehouseID, &h.Quantity, &h.RestockOn, &w.ID, &w.Name, &w.Address, &w.Zip}
	}
	var arguments parameters
	query := `SELECT sku, warehouse_id, quantity, restock_on, w.id, w.name, w.address, w.zip
		FROM shop_stock JOIN shop_warehouses w ON w.id = warehouse_id WHERE sku IN ` + list(&arguments, skus) + ` ORDER BY w.id`
	return scanEach(ctx, r, columns, func(h held) error {
		bySKU[h.sku].Stock = append(bySKU[h.sku].Stock, h.Stock)
		return nil
	}, query, arguments...)
}

// Promotions implements [shop.Reader].
func (r reader) Promotions(ctx context.Context, on shop.Date) ([]shop.Promotion, error) {
	columns := func(p *shop.Promotion) []any {
		return []any{&p.Code, &p.Name, &p.PercentOff, &p.AmountOff, &p.Category, &p.MinSpend, &p.MinTier, &p.StartsOn, &p.EndsOn}
	}
	return collect(ctx, r, columns, `SELECT code, `+promotions.updated+` FROM shop_promotions
		WHERE starts_on <= $1 AND (ends_on = '' OR ends_on >= $1) ORDER BY code`, on)
}
