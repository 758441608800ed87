package orderbot

import (
	"cmp"
	"context"
	"slices"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

const maxOffers = 20

// OffersArguments are those of list_discounts.
type OffersArguments struct {
	CustomerID string   `json:"customer_id,omitempty" trusted:"user_id"`
	OrderID    string   `json:"order_id,omitempty" jsonschema:"The order to find discounts for, such as ORD-78234. Give this or product_ids" pattern:"^[A-Z]{1,8}-?[0-9]{3,18}$"`
	ProductIDs []string `json:"product_ids,omitempty" jsonschema:"SKUs from check_inventory, once for each unit, for a purchase not yet made" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$" maxItems:"50"`
}

// Offers is the result of list_discounts.
type Offers struct {
	OK      bool       `json:"ok"`
	OrderID string     `json:"order_id,omitempty"`
	Total   shop.Cents `json:"total_cents"`
	Points  int64      `json:"points"`
	// Offers has the largest saving first.
	Offers []Offer `json:"offers"`
}

// Offer is a code that the customer can use.
type Offer struct {
	Code     string     `json:"code"`
	Name     string     `json:"name"`
	Saving   shop.Cents `json:"saving_cents"`
	NewTotal shop.Cents `json:"new_total_cents"`
	EndsOn   shop.Date  `json:"ends_on,omitempty"`
}

func (b bot) offersTool() agent.Tool {
	return agent.Read(OffersTool,
		"Call when the customer asks about promotions or spending points, with either an order or products. Returns the promotions and "+
			"redemptions of points that they are eligible for, best first, each with its code, saving and new total in cents.",
		b.offers)
}

func (b bot) offers(ctx context.Context, user agent.User, arguments OffersArguments) (Offers, error) {
	customer, basket, err := b.basket(ctx, user, arguments)
	if err != nil {
		return Offers{}, err
	}
	promotions, err := b.Shop.Promotions(ctx, b.today())
	if err != nil {
		return Offers{}, err
	}
	offers := []Offer{}
	for _, promotion := range slices.Concat(promotions, b.redemptions(customer, basket.Items)) {
		if discount, refused := b.Rules.discount(customer, basket.Items, promotion); refused == nil {
			offers = append(offers, Offer{Code: promotion.Code, Name: promotion.Name, Saving: discount.Saving, NewTotal: discount.NewTotal, EndsOn: promotion.EndsOn})
		}
	}
	slices.SortStableFunc(offers, func(a, b Offer) int { return cmp.Compare(b.Saving, a.Saving) })
	return Offers{OK: true, OrderID: basket.ID, Total: basket.Total(), Points: customer.Points(), Offers: offers[:min(len(offers), maxOffers)]}, nil
}

// redemptions returns the least, and the most that the customer can spend on the items.
func (b bot) redemptions(customer shop.Customer, items []shop.Item) []shop.Promotion {
	_, spend := b.Rules.covered(items, "")
	step := b.Rules.PointsStep
	most := min(customer.Points(), int64(spend)) / step * step
	return slices.Compact([]shop.Promotion{redemption(step), redemption(max(step, most))})
}

// basket returns the order that was asked about, or the products as if they were one.
func (b bot) basket(ctx context.Context, user agent.User, arguments OffersArguments) (customer shop.Customer, order shop.Order, err error) {
	skus := arguments.ProductIDs
	if (arguments.OrderID == "") == (len(skus) == 0) {
		return customer, order, agent.Refuse(schemas.CodeInvalidArguments, "Give either order_id or product_ids.")
	}
	if arguments.OrderID != "" {
		customer, order, err = ownOrder(ctx, b.Shop, user, arguments.OrderID)
		return customer, order, cmp.Or(err, checkDiscountable(order))
	}
	products, err := b.Shop.Products(ctx, shop.Search{SKUs: skus, Limit: len(skus)})
	if err != nil {
		return customer, order, err
	}
	for _, sku := range skus {
		i := slices.IndexFunc(products, func(p shop.Product) bool { return p.SKU == sku })
		if i < 0 {
			return customer, order, agent.Refuse(schemas.CodeNotFound, "No product has the SKU %s. Find it with check_inventory.", sku)
		}
		order.Items = append(order.Items, shop.Item{ID: sku, Quantity: 1, Price: products[i].Price, Category: products[i].Category})
	}
	customer, err = ownCustomer(ctx, b.Shop, user)
	return customer, order, err
}
