package shoptest

import "github.com/assent/assent/apps/orderbot/shop"

// Today is the day for which [Data] is dated.
const Today shop.Date = "2026-07-18"

// The customers in [Data].
var (
	Buyer    = shop.Account{ID: "buyer"}
	Stranger = shop.Account{ID: "stranger"}
)

// Data returns a small shop. The Buyer has ORD-100, which is delivered, and ORD-200, which has not
// been sent. The Stranger has ORD-300, which is like ORD-100.
func Data() shop.Data {
	order := func(id string, owner shop.Account, daysAgo int, delivered bool) shop.Order {
		o := shop.Order{
			ID: id, CustomerID: owner.ID, PlacedOn: Today.Add(-daysAgo), PaidWith: "Visa ending 4242", ShipTo: "1 Example Street", WarehouseID: "west",
			Items: []shop.Item{{ID: "speaker", SKU: "SPK-1", Quantity: 2, Price: 300_00}, {ID: "mug", SKU: "MUG-1", Quantity: 3, Price: 10_00}},
		}
		if delivered {
			o.Shipments = []shop.Shipment{{
				Carrier: "UPS", Tracking: "1Z" + id, Contents: map[string]int{"speaker": 2, "mug": 3}, PromisedBy: Today.Add(-8), DeliveredOn: Today.Add(-8),
			}}
		}
		return o
	}
	return shop.Data{
		Warehouses: []shop.Warehouse{
			{ID: "east", Name: "East", Address: "2 Dock Road", Zip: "07102"},
			{ID: "west", Name: "West", Address: "3 Dock Road", Zip: "94607"},
		},
		Products: []shop.Product{
			{SKU: "SPK-1", Name: "Speaker XB-10", Category: "electronics", Price: 320_00, Stock: []shop.Stock{
				{WarehouseID: "east", Quantity: 1, RestockOn: Today.Add(5)}, {WarehouseID: "west", Quantity: 1, RestockOn: Today.Add(-1)},
			}},
			{SKU: "SPK-2", Name: "Small Speaker XB-5", Category: "electronics", Price: 100_00, Stock: []shop.Stock{{WarehouseID: "east", Quantity: 9}}},
			{SKU: "SPK-3", Name: "Large Speaker XB-20", Category: "electronics", Price: 330_00, Stock: []shop.Stock{{WarehouseID: "east"}}},
			{SKU: "RAD-1", Name: "Radio", Category: "electronics", Price: 400_00, Stock: []shop.Stock{{WarehouseID: "west", Quantity: 6}}},
			{SKU: "MUG-1", Name: "Mug", Category: "home", Price: 10_00, Stock: []shop.Stock{{WarehouseID: "west", Quantity: 50}}},
		},
		Promotions: []shop.Promotion{
			{Code: "TEN", Name: "10% off", PercentOff: 10, StartsOn: Today, EndsOn: Today},
			{Code: "HOME", Name: "$10 off home goods", AmountOff: 10_00, Category: "home", MinSpend: 30_00},
			{Code: "GOLD", Name: "Half price", PercentOff: 50, MinTier: shop.Gold},
			{Code: "OVER", Name: "Ended", PercentOff: 20, EndsOn: Today.Add(-1)},
			{Code: "SOON", Name: "Not begun", PercentOff: 20, StartsOn: Today.Add(1)},
		},
		Customers: []shop.Customer{
			{ID: Buyer.ID, Name: "The Buyer", Tier: shop.Standard, PointsEarned: 1200},
			{ID: Stranger.ID, Name: "The Stranger", Tier: shop.Gold},
		},
		Orders: []shop.Order{order("ORD-100", Buyer, 10, true), order("ORD-200", Buyer, 0, false), order("ORD-300", Stranger, 10, true)},
	}
}
