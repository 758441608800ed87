package shop

// Record is what one operation did to an order: a Return or a Discount.
type Record struct {
	OrderID  string    `json:"order_id"`
	Return   *Return   `json:"return,omitempty"`
	Discount *Discount `json:"discount,omitempty"`
}

// Change is a record to commit, with the effects that its fields describe.
type Change struct {
	Record
	// Replacement is the order that an exchange adds, with its Code, Replaces and discounts.
	Replacement *Order
}

// Method is how a return is made good.
type Method string

// The methods.
const (
	OriginalPayment Method = "original_payment"
	StoreCredit     Method = "store_credit"
	Exchange        Method = "exchange"
)

// Reason is why an item is returned.
type Reason string

// The reasons.
const (
	Defective      Reason = "defective"
	WrongItem      Reason = "wrong_item"
	NotAsDescribed Reason = "not_as_described"
	ChangedMind    Reason = "changed_mind"
	ArrivedLate    Reason = "arrived_late"
)

// Return sends items back. Committing it adds it to the order's Returns.
type Return struct {
	ID     string `json:"return_id"`
	Method Method `json:"refund_method"`
	// Items add to each item's Returned. One item may appear with several reasons.
	Items []ReturnedItem `json:"items"`
	// Refund is zero for an exchange. With [StoreCredit] it adds to the customer's.
	Refund Cents `json:"refund_cents"`
	// PointsBack comes off the customer's PointsSpent.
	PointsBack int64 `json:"points_back,omitempty"`
	// Picks come off the stock, for the replacement order.
	Picks         []Pick `json:"picks,omitempty"`
	ReplacementID string `json:"replacement_order_id,omitempty"`
	// Label is the path or URL of the return label.
	Label        string `json:"label"`
	Instructions string `json:"instructions"`
	Timeline     string `json:"timeline"`
}

// Value returns what the customer had paid for the items.
func (r Return) Value() (value Cents) {
	for _, item := range r.Items {
		value += item.Value
	}
	return value
}

// ReturnedItem is a line of a return.
type ReturnedItem struct {
	ItemID   string `json:"item_id"`
	Name     string `json:"name"`
	Quantity int    `json:"quantity"`
	Reason   Reason `json:"reason"`
	Value    Cents  `json:"value_cents"`
}

// Pick takes stock from a warehouse.
type Pick struct {
	SKU         string `json:"sku"`
	WarehouseID string `json:"warehouse"`
	Quantity    int    `json:"quantity"`
}

// Discount lowers an order's total.
type Discount struct {
	// Code becomes the order's, and joins the customer's UsedCodes.
	Code string `json:"code"`
	// ByItem becomes each item's Discount. It adds up to Saving.
	ByItem   map[string]Cents `json:"by_item_cents"`
	Saving   Cents            `json:"saving_cents"`
	NewTotal Cents            `json:"new_total_cents"`
	// Points add to the customer's PointsSpent.
	Points int64 `json:"points_spent,omitempty"`
}

// PointsPrefix starts the codes that redeem points, such as POINTS-500, and no promotion's.
const PointsPrefix = "POINTS-"
