// Package orderscript is the stand-in model's script for OrderBot.
//
// It finds a request in a message by its key words, and takes every fact of its answer from
// the tools' results. When it finds none, it says so.
package orderscript

import (
	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

const abilities = `I can track an order, return items, check stock, show your account, and list or apply discounts. Try: "Show my orders."`

// Script returns OrderBot's script.
func Script() script.Script {
	return script.Script{
		Tools: []string{orderbot.StatusTool, orderbot.CustomerTool, orderbot.InventoryTool, orderbot.ReturnTool, orderbot.OffersTool, orderbot.DiscountTool},
		Answer: func(request agent.Request) agent.Response {
			return script.Replay(request, &conversation{}, script.Say(abilities))
		},
	}
}

// conversation is what the script has gathered from the messages so far.
type conversation struct {
	// wish is the request in hand, which a further message can complete or amend.
	wish wish
	// order and product are what "it" would mean.
	order, product string
}

// Hear implements [script.Player].
func (c *conversation) Hear(said script.Said) script.Step {
	if step := script.SmallTalk(said.Text); step != nil {
		c.wish = wish{}
		return step
	}
	heard, understood := understand(said.Text, c.wish)
	if !understood {
		return script.NotUnderstood(abilities)
	}
	c.wish = heard
	return c.begin()
}

func (c *conversation) begin() script.Step {
	w := c.wish
	if w.order == "" && w.refersBack {
		w.order = c.order
	}
	switch {
	case w.topic == stock:
		return c.checkStock()
	case w.topic == account || w.order == "" || w.topic == returning && c.wish.order == "":
		return script.Ask(orderbot.CustomerTool, struct{}{})
	case w.topic == discounts:
		return c.discount(w.order)
	default:
		return script.Ask(orderbot.StatusTool, orderbot.StatusArguments{OrderID: w.order, IncludeHistory: w.history})
	}
}

func (c *conversation) checkStock() script.Step {
	if c.wish.product != "" {
		c.product = c.wish.product
	}
	if c.product == "" {
		return script.Say(`Which product? Ask, for example: "Is the desk lamp in stock?"`)
	}
	return script.Ask(orderbot.InventoryTool, orderbot.InventoryArguments{SKU: c.product, Zip: c.wish.zip})
}

func (c *conversation) discount(order string) script.Step {
	if c.wish.code == "" {
		return script.Ask(orderbot.OffersTool, orderbot.OffersArguments{OrderID: order})
	}
	return script.Propose("", orderbot.DiscountTool, orderbot.DiscountArguments{OrderID: order, Code: c.wish.code})
}

// Result implements [script.Player].
func (c *conversation) Result(message schemas.Message) script.Step {
	switch message.Tool {
	case orderbot.StatusTool:
		return script.Then(message, c.afterStatus)
	case orderbot.CustomerTool:
		return script.Then(message, c.afterCustomer)
	case orderbot.InventoryTool:
		return script.Then(message, func(i orderbot.Inventory) script.Step { return tellInventory(i, c.wish.zip) })
	case orderbot.OffersTool:
		return script.Then(message, func(o orderbot.Offers) script.Step { c.order = o.OrderID; return tellOffers(o) })
	default:
		return script.Then(message, func(o orderbot.Outcome) script.Step { c.wish, c.order = wish{}, o.OrderID; return tellOutcome(o) })
	}
}

func (c *conversation) afterStatus(status orderbot.OrderStatus) script.Step {
	c.order = status.OrderID
	if c.wish.topic == returning {
		return c.proposeReturn([]orderbot.Purchase{status.Purchase})
	}
	return tellStatus(status)
}

func (c *conversation) afterCustomer(standing orderbot.Standing) script.Step {
	if c.wish.topic == account || len(standing.Orders) == 0 {
		return tellAccount(standing)
	} else if c.wish.topic == returning {
		return c.proposeReturn(standing.Orders)
	}
	if named, ambiguous := c.itemsNamed(standing.Orders); len(named) > 0 && !ambiguous {
		c.wish.order = named[0].order
		return c.begin()
	}
	return script.Say("Which order do you mean?\n", listOrders(standing.Orders))
}
