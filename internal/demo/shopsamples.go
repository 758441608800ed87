package demo

import (
	"time"

	"github.com/assent/assent/apps/orderbot/shop"
)

const (
	sampleCustomer = "sample"

	headphones = "SONY-WH1000XM5"
	stand      = "STAND-OAK"
	laptop     = "LAPTOP-14"
	lamp       = "LAMP-DESK"
	mug        = "MUG-350"
	giftCard   = "GIFT-50"
)

func sampleCatalogue(today shop.Date) shop.Data {
	held := func(west, central, east int) []shop.Stock {
		stock := []shop.Stock{{WarehouseID: "west", Quantity: west}, {WarehouseID: "central", Quantity: central}, {WarehouseID: "east", Quantity: east}}
		if central == 0 {
			stock[1].RestockOn = today.Add(6)
		}
		return stock
	}
	return shop.Data{
		Warehouses: []shop.Warehouse{
			{ID: "west", Name: "Oakland warehouse", Address: "1 Sample Way, Oakland, CA 94607", Zip: "94607"},
			{ID: "central", Name: "Dallas warehouse", Address: "2 Sample Way, Dallas, TX 75201", Zip: "75201"},
			{ID: "east", Name: "Newark warehouse", Address: "3 Sample Way, Newark, NJ 07102", Zip: "07102"},
		},
		Products: []shop.Product{
			{SKU: headphones, Name: "Sony WH-1000XM5 Headphones", Category: "electronics", Price: 349_99, Stock: held(3, 0, 1)},
			{SKU: "STUDIO-ANC", Name: "Studio Noise-Cancelling Headphones", Category: "electronics", Price: 279_00, Stock: held(25, 40, 18)},
			{SKU: "BUDS-2", Name: "Wireless Earbuds", Category: "electronics", Price: 89_00, Stock: held(60, 75, 44)},
			{SKU: laptop, Name: "14-inch Laptop", Category: "electronics", Price: 1249_00, Stock: held(0, 0, 0)},
			{SKU: stand, Name: "Oak Monitor Stand", Category: "home", Price: 59_00, Stock: held(12, 30, 9)},
			{SKU: lamp, Name: "Desk Lamp", Category: "home", Price: 45_50, Stock: held(20, 14, 31)},
			{SKU: mug, Name: "Stoneware Mug", Category: "home", Price: 12_00, Stock: held(200, 150, 90)},
			{SKU: giftCard, Name: "Gift Card", Category: "gift_card", Price: 50_00, Stock: held(500, 500, 500)},
		},
		Promotions: []shop.Promotion{
			{Code: "WELCOME10", Name: "10% off", PercentOff: 10},
			{Code: "HOME15", Name: "$15 off $75 of home goods", AmountOff: 15_00, Category: "home", MinSpend: 75_00},
			{Code: "GOLD20", Name: "20% off for gold members", PercentOff: 20, MinTier: shop.Gold},
		},
	}
}

// sampleOrders has one order for each path: late, above the refund limit, out of time, and open to a discount.
func sampleOrders(tenant string, today shop.Date) shop.Data {
	order := func(id string, daysAgo int, items []shop.Item, shipments ...shop.Shipment) shop.Order {
		return shop.Order{
			ID: id, CustomerID: sampleCustomer, PlacedOn: today.Add(-daysAgo), PaidWith: "Visa ending 4242",
			ShipTo: "10 Example Street, San Francisco, CA 94102", WarehouseID: "west", Items: items, Shipments: shipments,
		}
	}
	scan := func(daysAgo int, location, status string) shop.Scan {
		midnight, _ := time.Parse(time.DateOnly, string(today.Add(-daysAgo))) // It is a date.
		return shop.Scan{At: midnight.Add(17 * time.Hour), Location: location, Status: status}
	}
	delivered := func(tracking string, daysAgo int, contents map[string]int) shop.Shipment {
		return shop.Shipment{
			Carrier: "UPS", Tracking: tracking, Contents: contents, Location: "San Francisco, CA", PromisedBy: today.Add(1 - daysAgo), DeliveredOn: today.Add(-daysAgo),
			History: []shop.Scan{scan(daysAgo+2, "Oakland, CA", "Picked up"), scan(daysAgo, "San Francisco, CA", "Delivered")},
		}
	}
	late := shop.Shipment{
		Carrier: "FedEx", Tracking: "770000782342", Contents: map[string]int{"2": 1}, Location: "Memphis, TN",
		PromisedBy: today.Add(-2), EstimatedOn: today.Add(2), Exceptions: []string{"Held by severe weather"},
		History: []shop.Scan{scan(6, "Newark, NJ", "Picked up"), scan(4, "Memphis, TN", "Arrived at hub"), scan(3, "Memphis, TN", "Held by severe weather")},
	}
	return shop.Data{
		Tenant:    tenant,
		Customers: []shop.Customer{{ID: sampleCustomer, Name: "Sample Customer", Tier: shop.Silver, PointsEarned: 2340}},
		Orders: []shop.Order{
			order("ORD-78234", 8, []shop.Item{{ID: "1", SKU: headphones, Quantity: 1, Price: 349_99}, {ID: "2", SKU: stand, Quantity: 1, Price: 59_00}},
				delivered("1Z0000782341", 4, map[string]int{"1": 1}), late),
			order("ORD-77120", 14, []shop.Item{{ID: "1", SKU: laptop, Quantity: 1, Price: 1249_00}},
				delivered("1Z0000771201", 11, map[string]int{"1": 1})),
			order("ORD-70455", 70, []shop.Item{{ID: "1", SKU: mug, Quantity: 4, Price: 12_00}, {ID: "2", SKU: giftCard, Quantity: 1, Price: 50_00}},
				delivered("1Z0000704551", 66, map[string]int{"1": 4, "2": 1})),
			order("ORD-79001", 0, []shop.Item{{ID: "1", SKU: lamp, Quantity: 2, Price: 45_50}}),
		},
	}
}
