package orderbot

import (
	"context"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
)

const ordersPerPage = 10

type customerArguments struct {
	CustomerID string `json:"customer_id" trusted:"user_id"`
	Page       int    `json:"page" jsonschema:"Which ten orders to list, newest first. The default is 1" minimum:"1" maximum:"1000" default:"1"`
}

// Standing is the result of get_customer.
type Standing struct {
	OK          bool       `json:"ok"`
	Name        string     `json:"name"`
	Tier        shop.Tier  `json:"loyalty_tier"`
	Points      int64      `json:"points"`
	StoreCredit shop.Cents `json:"store_credit_cents"`
	Orders      []Purchase `json:"orders"`
	// NextPage is set if there are older orders.
	NextPage int `json:"next_page,omitempty"`
}

func (b bot) customerTool() agent.Tool {
	return agent.Read(CustomerTool,
		"Call when the customer asks about their account or past purchases, or gives no order number. Returns their loyalty tier, "+
			"points, store credit, and ten orders with their item ids; next_page is set if there are older ones. "+
			"Dates are YYYY-MM-DD, and amounts are in cents.",
		b.standing)
}

func (b bot) standing(ctx context.Context, user agent.User, arguments customerArguments) (Standing, error) {
	customer, err := ownCustomer(ctx, b.Shop, user)
	if err != nil {
		return Standing{}, err
	}
	orders, err := b.Shop.Orders(ctx, accountOf(user), (arguments.Page-1)*ordersPerPage, ordersPerPage+1)
	standing := Standing{OK: true, Name: customer.Name, Tier: customer.Tier, Points: customer.Points(), StoreCredit: customer.StoreCredit, Orders: []Purchase{}}
	if len(orders) > ordersPerPage {
		orders, standing.NextPage = orders[:ordersPerPage], arguments.Page+1
	}
	for _, order := range orders {
		standing.Orders = append(standing.Orders, b.purchase(customer, order))
	}
	return standing, err
}
