package shop

import (
	"io"

	"github.com/assent/assent/apps/internal/jsonfile"
)

// MaxDataBytes limits the file that [ReadData] reads.
const MaxDataBytes = 256 << 20

// Data is records to add to a shop, or to update in it. Every list may be empty.
type Data struct {
	// Tenant is that of the customers and orders.
	Tenant     string      `json:"tenant,omitempty"`
	Warehouses []Warehouse `json:"warehouses,omitempty"`
	Products   []Product   `json:"products,omitempty"`
	Promotions []Promotion `json:"promotions,omitempty"`
	Customers  []Customer  `json:"customers,omitempty"`
	Orders     []Order     `json:"orders,omitempty"`
}

// ReadData decodes a JSON file, and refuses fields that it does not know. See also [Data.Check].
func ReadData(file io.Reader) (Data, error) { return jsonfile.Read[Data](file, MaxDataBytes) }
