package orderbot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

// ReturnArguments are those of process_return.
type ReturnArguments struct {
	OrderID string       `json:"order_id" jsonschema:"The number of the order that the items came in, such as ORD-78234" pattern:"^[A-Z]{1,8}-?[0-9]{3,18}$"`
	Items   []ReturnItem `json:"items" jsonschema:"Everything that the customer is returning from this order" minItems:"1" maxItems:"20"`
	Method  shop.Method  `json:"refund_method" jsonschema:"How to make it good. An exchange sends the same product again" enum:"original_payment,store_credit,exchange"`
}

// ReturnItem is a line of [ReturnArguments].
type ReturnItem struct {
	ItemID   string      `json:"item_id" jsonschema:"The item's item_id, copied from get_order_status or get_customer" pattern:"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"`
	Quantity int         `json:"quantity" jsonschema:"How many to return" minimum:"1" maximum:"10000"`
	Reason   shop.Reason `json:"reason" jsonschema:"The reason that the customer gave" enum:"defective,wrong_item,not_as_described,changed_mind,arrived_late"`
}

func (b bot) returnTool() agent.Tool {
	return write(b.Shop, ReturnTool,
		"Call alone, when the customer wants to return or exchange delivered items and you have their item ids. Checks eligibility by order "+
			"date, category and tier, and shows the customer the refund to approve. Returns the return id, label, instructions, "+
			"refund in cents and timeline; any other result means that you must not say it was done.",
		b.planReturn, returnReceipt)
}

// claim is a return being worked out.
type claim struct {
	shop.Return
	customer shop.Customer
	order    shop.Order
	// going holds the units that go back, as the lines of a new order.
	going []shop.Item
}

func (b bot) planReturn(ctx context.Context, from shop.Reader, user agent.User, arguments ReturnArguments) (plan, error) {
	customer, order, err := ownOrder(ctx, from, user, arguments.OrderID)
	if err != nil {
		return plan{}, err
	} else if order.Cancelled {
		return plan{}, notEligible("Order %s was cancelled, so it has nothing to return.", order.ID)
	}
	order.Items = slices.Clone(order.Items)
	c := &claim{Return: shop.Return{Method: arguments.Method}, customer: customer, order: order}
	for _, asked := range arguments.Items {
		if err := b.add(c, asked); err != nil {
			return plan{}, err
		}
	}
	if c.Method == shop.Exchange {
		c.Picks, err = pick(ctx, from, c.going, order.Warehouse.Zip)
	} else {
		c.refund()
	}
	return plan{
		draft:  b.returnDraft(c),
		change: func(ctx context.Context, operationID string) (shop.Change, error) { return b.open(ctx, c, operationID) },
	}, err
}

// add puts units in the claim, at what was paid for them. A line's discount is shared out so that
// its refunds add up to exactly what it cost, however they are split.
func (b bot) add(c *claim, asked ReturnItem) error {
	i := slices.IndexFunc(c.order.Items, func(item shop.Item) bool { return item.ID == asked.ItemID })
	if i < 0 {
		return agent.Refuse(schemas.CodeNotFound, "Order %s has no item %s. Read the order for its item ids.", c.order.ID, asked.ItemID)
	}
	item := &c.order.Items[i]
	if err := b.checkEligible(c, *item, asked); err != nil {
		return err
	}
	discountOnFirst := func(units int) shop.Cents { return item.Discount.Share(int64(units), int64(item.Quantity)) }
	going := shop.Item{
		ID: strconv.Itoa(len(c.going) + 1), SKU: item.SKU, Name: item.Name, Quantity: asked.Quantity, Price: item.Price,
		Discount: discountOnFirst(item.Returned+asked.Quantity) - discountOnFirst(item.Returned),
	}
	item.Returned += asked.Quantity
	c.going = append(c.going, going)
	c.Items = append(c.Items, shop.ReturnedItem{ItemID: item.ID, Name: item.Name, Quantity: asked.Quantity, Reason: asked.Reason, Value: going.Cost() - going.Discount})
	return nil
}

func (b bot) checkEligible(c *claim, item shop.Item, asked ReturnItem) error {
	arrived, lastDay := deliveryOf(c.order, item), b.Rules.lastDay(c.customer.Tier, c.order, item, asked.Reason)
	switch left := min(arrived.quantity, item.Quantity) - item.Returned; {
	case slices.Contains(b.Rules.FinalSale, item.Category):
		return notEligible("%s is a final sale, and cannot be returned.", item.Name)
	case lastDay == "":
		return notEligible("%s can be returned only if it is defective, the wrong item or not as described.", item.Name)
	case item.Returned == item.Quantity:
		return notEligible("%s has already been returned.", item.Name)
	case left <= 0:
		return notEligible("%s has not been delivered yet, so it cannot be returned.", item.Name)
	case asked.Quantity > left:
		return notEligible("Only %d of %s can be returned: %d delivered, %d already returned.", left, item.Name, arrived.quantity, item.Returned)
	case asked.Reason == shop.ArrivedLate && arrived.late == 0:
		return notEligible("%s did not arrive after a promised date, so it cannot be returned as late.", item.Name)
	case b.today() > lastDay:
		return notEligible("The last day to return %s for that reason was %s.", item.Name, lastDay)
	}
	return nil
}

// refund gives back what was paid: money as money, and points as points.
func (c *claim) refund() {
	c.Refund = c.Value()
	if strings.HasPrefix(c.order.Code, shop.PointsPrefix) {
		for _, item := range c.going {
			c.PointsBack += int64(item.Discount)
		}
	}
}

// pick finds the replacements, in the warehouses nearest to the one that sent the order.
func pick(ctx context.Context, from shop.Reader, items []shop.Item, zip string) (picks []shop.Pick, err error) {
	needed, search := map[string]int{}, shop.Search{Limit: len(items)}
	for _, item := range items {
		needed[item.SKU] += item.Quantity
		search.SKUs = append(search.SKUs, item.SKU)
	}
	products, err := from.Products(ctx, search)
	if err != nil {
		return nil, err
	}
	for _, product := range products {
		for _, held := range nearestFirst(product.Stock, zip) {
			if taken := min(held.Quantity, needed[product.SKU]); taken > 0 {
				needed[product.SKU] -= taken
				picks = append(picks, shop.Pick{SKU: product.SKU, WarehouseID: held.WarehouseID, Quantity: taken})
			}
		}
	}
	if i := slices.IndexFunc(items, func(item shop.Item) bool { return needed[item.SKU] > 0 }); i >= 0 {
		return nil, agent.Refuse(CodeOutOfStock, "There is not enough stock of %s for an exchange. A refund or store credit is possible.", items[i].Name)
	}
	return picks, nil
}

// open turns the claim into a return. Its label is stored first, so that no return lacks one.
func (b bot) open(ctx context.Context, c *claim, operationID string) (change shop.Change, err error) {
	order, digits := c.order, digitsOf(operationID)
	c.ID = "RET-" + digits
	if c.Method == shop.Exchange {
		c.ReplacementID = "EXC-" + digits
		change.Replacement = &shop.Order{
			ID: c.ReplacementID, CustomerID: order.CustomerID, PlacedOn: b.today(), PaidWith: order.PaidWith, ShipTo: order.ShipTo,
			WarehouseID: c.Picks[0].WarehouseID, Items: c.going, Code: order.Code, Replaces: order.ID,
		}
	}
	c.Instructions = fmt.Sprintf("Print the label, pack the items, and send them to %s, %s.", order.Warehouse.Name, order.Warehouse.Address)
	c.Timeline = c.timeline()
	c.Label, err = b.storeLabel(ctx, c, operationID)
	change.Record = shop.Record{OrderID: order.ID, Return: &c.Return}
	return change, err
}

// digitsOf makes a number that can be read out, of 15 digits, from an operation's id.
func digitsOf(operationID string) string {
	number, _ := strconv.ParseUint(schemas.Digest("return", operationID)[:16], 16, 64) // A digest is hex.
	return fmt.Sprintf("%015d", number%1e15)
}
