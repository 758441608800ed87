package shop

// Warehouse holds stock, and takes back what it has sent.
type Warehouse struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Address string `json:"address"`
	Zip     string `json:"zip"`
}

// Product is something that the shop sells.
type Product struct {
	SKU      string  `json:"sku"`
	Name     string  `json:"name"`
	Category string  `json:"category"`
	Price    Cents   `json:"price_cents"`
	Stock    []Stock `json:"stock,omitempty"`
}

// Stock is how many of a product one warehouse holds.
type Stock struct {
	WarehouseID string `json:"warehouse"`
	Quantity    int    `json:"quantity"`
	RestockOn   Date   `json:"restock_on,omitempty"`
	// Warehouse is filled in by a [Reader].
	Warehouse Warehouse `json:"-"`
}

// Promotion is a code that each customer may use once. It has either PercentOff or AmountOff.
// A condition left at its zero value does not apply.
type Promotion struct {
	Code       string `json:"code"`
	Name       string `json:"name"`
	PercentOff int    `json:"percent_off,omitempty"`
	AmountOff  Cents  `json:"amount_off_cents,omitempty"`
	// Category limits the promotion, and what counts towards MinSpend, to those items.
	Category string `json:"category,omitempty"`
	MinSpend Cents  `json:"min_spend_cents,omitempty"`
	MinTier  Tier   `json:"min_tier,omitempty"`
	// StartsOn and EndsOn are both included.
	StartsOn Date `json:"starts_on,omitempty"`
	EndsOn   Date `json:"ends_on,omitempty"`
}
