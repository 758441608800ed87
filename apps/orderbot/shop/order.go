package shop

import "time"

// Customer is a user of the shop.
type Customer struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Tier Tier   `json:"tier"`
	// PointsEarned leaves out what OrderBot has done, so loading it again restores no spent points.
	PointsEarned int64 `json:"points_earned,omitempty"`

	// The rest follows from committed changes.

	PointsSpent int64    `json:"-"`
	StoreCredit Cents    `json:"-"`
	UsedCodes   []string `json:"-"`
}

// Points returns what the customer has left to spend.
func (c Customer) Points() int64 { return max(0, c.PointsEarned-c.PointsSpent) }

// Order is a purchase.
type Order struct {
	ID         string `json:"id"`
	CustomerID string `json:"customer"`
	PlacedOn   Date   `json:"placed_on"`
	Cancelled  bool   `json:"cancelled,omitempty"`
	// PaidWith is shown to the customer and to the model: "Visa ending 4242".
	PaidWith    string     `json:"paid_with"`
	ShipTo      string     `json:"ship_to"`
	WarehouseID string     `json:"warehouse"`
	Items       []Item     `json:"items"`
	Shipments   []Shipment `json:"shipments,omitempty"`

	// Warehouse is filled in by a [Reader].
	Warehouse Warehouse `json:"-"`

	// The rest follows from committed changes.

	// Code is that of the order's discount, if it has one.
	Code string `json:"-"`
	// Replaces is the order from which this one is an exchange, if it is.
	Replaces string `json:"-"`
	// Returns is oldest first.
	Returns []Return `json:"-"`
}

// Total returns what the order costs after its discount, before any return.
func (o Order) Total() (total Cents) {
	for _, item := range o.Items {
		total += item.Cost() - item.Discount
	}
	return total
}

// Item is a line of an order.
type Item struct {
	// ID is unique in the order.
	ID       string `json:"id"`
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
	// Price is what the customer paid for one.
	Price Cents `json:"price_cents"`

	// Name and Category are the product's, filled in by a [Reader].
	Name     string `json:"-"`
	Category string `json:"-"`
	// Discount, for the whole line, and Returned follow from committed changes.
	Discount Cents `json:"-"`
	Returned int   `json:"-"`
}

// Cost returns the price of the whole line, before its discount.
func (i Item) Cost() Cents { return i.Price * Cents(i.Quantity) }

// Shipment is a parcel with a carrier.
type Shipment struct {
	Carrier  string `json:"carrier"`
	Tracking string `json:"tracking_number"`
	// Contents gives quantities by item id.
	Contents    map[string]int `json:"contents"`
	Location    string         `json:"location,omitempty"`
	PromisedBy  Date           `json:"promised_by,omitempty"`
	EstimatedOn Date           `json:"estimated_on,omitempty"`
	DeliveredOn Date           `json:"delivered_on,omitempty"`
	Exceptions  []string       `json:"exceptions,omitempty"`
	History     []Scan         `json:"history,omitempty"`
}

// Late reports whether the shipment came, or can only be expected, after the day promised.
func (s Shipment) Late(today Date) bool {
	arrival := s.DeliveredOn
	if arrival == "" {
		arrival = max(s.EstimatedOn, today)
	}
	return s.PromisedBy != "" && arrival > s.PromisedBy
}

// Scan is an entry in a carrier's history of a parcel.
type Scan struct {
	At       time.Time `json:"at"`
	Location string    `json:"location,omitempty"`
	Status   string    `json:"status"`
}
