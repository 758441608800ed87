// Package orderbot is an agent that supports the customers of an online shop: where an order is,
// what is in stock, returns and discounts.
//
// The customer is always the authenticated user, and another customer's order looks like one that
// does not exist. Every amount follows from the shop's records and the [Rules], never from the model.
package orderbot

import (
	"context"
	"errors"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

// The names of the agent and of its tools.
const (
	Name          = "orderbot"
	StatusTool    = "get_order_status"
	CustomerTool  = "get_customer"
	InventoryTool = "check_inventory"
	ReturnTool    = "process_return"
	OffersTool    = "list_discounts"
	DiscountTool  = "apply_discount"
)

// Supervisor is the role of those who approve refunds above the limit.
const Supervisor = "supervisor"

// The codes with which the tools refuse, beside those of package schemas.
const (
	CodeNotEligible schemas.Code = "not_eligible"
	CodeOutOfStock  schemas.Code = "out_of_stock"
)

// Config configures OrderBot. Model, Shop and Labels are required.
type Config struct {
	Model  agent.Model
	Shop   shop.Shop
	Labels Labels
	// Rules are [DefaultRules] if nil.
	Rules *Rules
	// Now is the clock, whose location says when the shop's day changes. The default is time.Now, in UTC.
	Now func() time.Time
}

// bot is a checked Config, with its defaults filled in.
type bot struct{ Config }

// New checks the configuration and returns the agent. It does not touch the shop.
func New(config Config) (agent.Agent, error) {
	if config.Model == nil || config.Shop == nil || config.Labels == nil {
		return agent.Agent{}, errors.New("orderbot: set all of Model, Shop and Labels")
	}
	if config.Rules == nil {
		config.Rules = DefaultRules()
	}
	if config.Now == nil {
		config.Now = func() time.Time { return time.Now().UTC() }
	}
	b := bot{config}
	return agent.Agent{
		Name: Name, Prompt: prompt, Model: config.Model,
		Tools: []agent.Tool{b.statusTool(), b.customerTool(), b.inventoryTool(), b.returnTool(), b.offersTool(), b.discountTool()},
	}, config.Rules.check()
}

func (b bot) today() shop.Date { return shop.DateOf(b.Now()) }

func accountOf(user agent.User) shop.Account { return shop.Account{Tenant: user.Tenant, ID: user.ID} }

func ownCustomer(ctx context.Context, from shop.Reader, user agent.User) (shop.Customer, error) {
	customer, err := from.Customer(ctx, accountOf(user))
	if errors.Is(err, shop.ErrNotFound) {
		err = agent.Refuse(schemas.CodeNotFound, "The shop has no account for this user.")
	}
	return customer, err
}

// ownOrder reads an order and its customer. Only an order that is the user's tags the conversation.
func ownOrder(ctx context.Context, from shop.Reader, user agent.User, id string) (shop.Customer, shop.Order, error) {
	customer, err := ownCustomer(ctx, from, user)
	if err != nil {
		return customer, shop.Order{}, err
	}
	order, err := from.Order(ctx, accountOf(user), id)
	if errors.Is(err, shop.ErrNotFound) {
		err = agent.Refuse(schemas.CodeNotFound, "There is no order %s on this account.", id)
	} else if err == nil {
		agent.Tag(ctx, "order", order.ID)
	}
	return customer, order, err
}
