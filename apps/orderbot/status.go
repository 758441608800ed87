package orderbot

import (
	"context"
	"slices"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
)

// StatusArguments are those of get_order_status.
type StatusArguments struct {
	OrderID        string `json:"order_id" jsonschema:"The order's number, in capitals, such as ORD-78234" pattern:"^[A-Z]{1,8}-?[0-9]{3,18}$"`
	IncludeHistory bool   `json:"include_history" jsonschema:"Whether to add every scan of each shipment. The default is false" default:"false"`
}

// Stage is how far an order has come.
type Stage string

// The stages.
const (
	Processing      Stage = "processing"
	InTransit       Stage = "in_transit"
	PartlyDelivered Stage = "partly_delivered"
	Delivered       Stage = "delivered"
	Cancelled       Stage = "cancelled"
)

// Purchase is an order in brief.
type Purchase struct {
	OrderID  string          `json:"order_id"`
	PlacedOn shop.Date       `json:"placed_on"`
	Status   Stage           `json:"status"`
	Total    shop.Cents      `json:"total_cents"`
	Code     string          `json:"discount_code,omitempty"`
	Replaces string          `json:"replaces_order,omitempty"`
	Items    []PurchasedItem `json:"items"`
}

// PurchasedItem is a line of a [Purchase].
type PurchasedItem struct {
	ItemID    string     `json:"item_id"`
	SKU       string     `json:"sku"`
	Name      string     `json:"name"`
	Price     shop.Cents `json:"price_cents"`
	Quantity  int        `json:"quantity"`
	Delivered int        `json:"delivered"`
	Returned  int        `json:"returned"`
	// ReturnBy and ReturnFaultyBy are the last days for a return, if one is allowed at all.
	ReturnBy       shop.Date `json:"return_by,omitempty"`
	ReturnFaultyBy shop.Date `json:"return_if_faulty_by,omitempty"`
}

// OrderStatus is the result of get_order_status. It leaves out the customer's address.
type OrderStatus struct {
	OK bool `json:"ok"`
	Purchase
	Shipments []Tracked     `json:"shipments"`
	Returns   []shop.Return `json:"returns,omitempty"`
}

// Tracked is a shipment as of today.
type Tracked struct {
	shop.Shipment
	Late bool `json:"late"`
}

func (b bot) statusTool() agent.Tool {
	return agent.Read(StatusTool,
		"Call when the customer asks where an order is, and before a return, for its item ids. Returns the order's status and items, "+
			"its returns with their labels, and for each shipment the carrier, tracking number, location, estimated delivery, "+
			"exceptions and whether it is late. Dates are YYYY-MM-DD, and amounts are in cents.",
		b.status)
}

func (b bot) status(ctx context.Context, user agent.User, arguments StatusArguments) (OrderStatus, error) {
	customer, order, err := ownOrder(ctx, b.Shop, user, arguments.OrderID)
	if err != nil {
		return OrderStatus{}, err
	}
	status := OrderStatus{OK: true, Purchase: b.purchase(customer, order), Shipments: []Tracked{}, Returns: order.Returns}
	for _, shipment := range order.Shipments {
		if !arguments.IncludeHistory {
			shipment.History = nil
		}
		if shipment.DeliveredOn != "" || shipment.EstimatedOn < b.today() {
			shipment.EstimatedOn = "" // An estimate that has passed is none.
		}
		status.Shipments = append(status.Shipments, Tracked{Shipment: shipment, Late: shipment.Late(b.today())})
	}
	return status, nil
}

func (b bot) purchase(customer shop.Customer, order shop.Order) Purchase {
	p := Purchase{OrderID: order.ID, PlacedOn: order.PlacedOn, Status: stageOf(order), Total: order.Total(), Code: order.Code, Replaces: order.Replaces}
	for _, item := range order.Items {
		line := PurchasedItem{
			ItemID: item.ID, SKU: item.SKU, Name: item.Name, Price: item.Price,
			Quantity: item.Quantity, Delivered: deliveryOf(order, item).quantity, Returned: item.Returned,
		}
		if !order.Cancelled && line.Delivered > line.Returned {
			line.ReturnBy = b.Rules.lastDay(customer.Tier, order, item, shop.ChangedMind)
			line.ReturnFaultyBy = b.Rules.lastDay(customer.Tier, order, item, shop.Defective)
		}
		p.Items = append(p.Items, line)
	}
	return p
}

func stageOf(order shop.Order) Stage {
	switch {
	case order.Cancelled:
		return Cancelled
	case len(order.Shipments) == 0:
		return Processing
	case !slices.ContainsFunc(order.Shipments, func(s shop.Shipment) bool { return s.DeliveredOn != "" }):
		return InTransit
	case slices.ContainsFunc(order.Items, func(i shop.Item) bool { return deliveryOf(order, i).quantity < i.Quantity }):
		return PartlyDelivered
	default:
		return Delivered
	}
}
