package orderbot

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

const (
	maxMatches      = 5
	maxAlternatives = 3
)

// InventoryArguments are those of check_inventory.
type InventoryArguments struct {
	SKU string `json:"sku" jsonschema:"The product's SKU, or words of its name, such as Sony WH-1000XM5" minLength:"1" maxLength:"200"`
	Zip string `json:"zip_code,omitempty" jsonschema:"The customer's US ZIP code, such as 94102, to list the nearest warehouse first. Leave it out if they gave none" pattern:"^[0-9]{5}(-[0-9]{4})?$"`
}

// Inventory is the result of check_inventory.
type Inventory struct {
	OK       bool           `json:"ok"`
	Products []Availability `json:"products"`
	// MoreMatches means that the words fit further products.
	MoreMatches bool `json:"more_matches,omitempty"`
}

// Listing is a product, and how many all the warehouses hold.
type Listing struct {
	SKU     string     `json:"sku"`
	Name    string     `json:"name"`
	Price   shop.Cents `json:"price_cents"`
	InStock int        `json:"in_stock"`
}

// Availability says where a product is. It has Alternatives if the stock is low or gone.
type Availability struct {
	Listing
	LowStock     bool      `json:"low_stock"`
	Warehouses   []Holding `json:"warehouses"`
	Alternatives []Listing `json:"alternatives,omitempty"`
}

// Holding is one warehouse's stock of a product.
type Holding struct {
	Warehouse string    `json:"warehouse"`
	Quantity  int       `json:"quantity"`
	RestockOn shop.Date `json:"restock_on,omitempty"`
}

func (b bot) inventoryTool() agent.Tool {
	return agent.Read(InventoryTool,
		"Call when the customer asks whether a product is available, or to find its SKU. Returns up to five matching products, each "+
			"with its price in cents, stock per warehouse, a low-stock alert, restock dates as YYYY-MM-DD and, if it is low or out, alternatives.",
		b.inventory)
}

func (b bot) inventory(ctx context.Context, _ agent.User, arguments InventoryArguments) (Inventory, error) {
	products, err := b.Shop.Products(ctx, shop.Search{SKUs: []string{arguments.SKU}, Limit: 1})
	if err == nil && len(products) == 0 {
		products, err = b.Shop.Products(ctx, shop.Search{Text: arguments.SKU, Limit: maxMatches + 1})
	}
	if err != nil {
		return Inventory{}, err
	} else if len(products) == 0 {
		return Inventory{}, agent.Refuse(schemas.CodeNotFound, "No product matches %q. Fewer words may find it.", arguments.SKU)
	}
	inventory := Inventory{OK: true, MoreMatches: len(products) > maxMatches}
	for _, product := range products[:min(len(products), maxMatches)] {
		available, err := b.availability(ctx, product, arguments.Zip)
		if err != nil {
			return Inventory{}, err
		}
		inventory.Products = append(inventory.Products, available)
	}
	return inventory, nil
}

func (b bot) availability(ctx context.Context, product shop.Product, zip string) (Availability, error) {
	a := Availability{Listing: listingOf(product), Warehouses: []Holding{}}
	for _, held := range nearestFirst(product.Stock, zip) {
		if held.RestockOn < b.today() {
			held.RestockOn = "" // A date that has passed promises nothing.
		}
		a.Warehouses = append(a.Warehouses, Holding{Warehouse: held.Warehouse.Name, Quantity: held.Quantity, RestockOn: held.RestockOn})
	}
	if a.LowStock = a.InStock <= b.Rules.LowStock; !a.LowStock {
		return a, nil
	}
	others, err := b.Shop.Products(ctx, shop.Search{AlternativesTo: &product, Limit: maxAlternatives})
	for _, other := range others {
		a.Alternatives = append(a.Alternatives, listingOf(other))
	}
	return a, err
}

func listingOf(product shop.Product) Listing {
	listing := Listing{SKU: product.SKU, Name: product.Name, Price: product.Price}
	for _, held := range product.Stock {
		listing.InStock += held.Quantity
	}
	return listing
}

// nearestFirst takes the difference between ZIP codes for distance, since they rise from east to west.
func nearestFirst(stock []shop.Stock, zip string) []shop.Stock {
	if len(zip) < 5 {
		return stock
	}
	here, _ := strconv.Atoi(zip[:5]) // Both have been checked.
	distance := func(s shop.Stock) int {
		there, _ := strconv.Atoi(s.Warehouse.Zip)
		return max(here-there, there-here)
	}
	return slices.SortedStableFunc(slices.Values(stock), func(a, b shop.Stock) int { return cmp.Compare(distance(a), distance(b)) })
}
