package orderbot

import (
	"fmt"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
)

// returnDraft counts the order's earlier returns towards the limit, so splitting one gains nothing.
func (b bot) returnDraft(c *claim) agent.Draft {
	var lines []string
	for _, item := range c.Items {
		lines = append(lines, fmt.Sprintf("%d × %s (%s)", item.Quantity, item.Name, strings.ReplaceAll(string(item.Reason), "_", " ")))
	}
	draft := agent.Draft{Target: "order " + c.order.ID, Summary: fmt.Sprintf("Return %s from order %s, for %s.", strings.Join(lines, ", "), c.order.ID, c.remedy())}
	total := c.Value()
	for _, earlier := range c.order.Returns {
		total += earlier.Value()
	}
	if total > b.Rules.RefundLimit {
		draft.SecondApprover = Supervisor
		draft.Summary += fmt.Sprintf(" This order's returns then come to %s, which is over the limit of %s.", total, b.Rules.RefundLimit)
	}
	return draft
}

func (c *claim) remedy() string {
	remedy := fmt.Sprintf("a refund of %s to %s", c.Refund, c.order.PaidWith)
	switch c.Method {
	case shop.StoreCredit:
		remedy = fmt.Sprintf("%s in store credit", c.Refund)
	case shop.Exchange:
		remedy = fmt.Sprintf("a free replacement worth %s", c.Value())
	}
	if c.PointsBack > 0 {
		remedy += fmt.Sprintf(" and %d points back", c.PointsBack)
	}
	return remedy
}

func (c *claim) timeline() string {
	switch c.Method {
	case shop.StoreCredit:
		return fmt.Sprintf("%s of store credit is on the account now.", c.Refund)
	case shop.Exchange:
		return fmt.Sprintf("The replacement is reserved as order %s.", c.ReplacementID)
	default:
		return fmt.Sprintf("%s goes back to %s within 7 business days of the parcel's arrival.", c.Refund, c.order.PaidWith)
	}
}

func returnReceipt(_ ReturnArguments, outcome Outcome) string {
	r := outcome.Return
	return fmt.Sprintf("Return %s is open for order %s. %s %s Label: %s", r.ID, outcome.OrderID, r.Timeline, r.Instructions, r.Label)
}

func discountDraft(order shop.Order, name string, discount shop.Discount) agent.Draft {
	return agent.Draft{Target: "order " + order.ID, Summary: fmt.Sprintf("Apply %s (%s) to order %s: %s goes back to %s, and the total becomes %s.",
		discount.Code, name, order.ID, discount.Saving, order.PaidWith, discount.NewTotal)}
}

func discountReceipt(_ DiscountArguments, outcome Outcome) string {
	d := outcome.Discount
	return fmt.Sprintf("Applied %s to order %s: %s off, for a new total of %s.", d.Code, outcome.OrderID, d.Saving, d.NewTotal)
}
