package sqlshop_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
)

const ordersPerCustomer = 10

func customerOf(order int) shop.Account {
	return shop.Account{ID: fmt.Sprint("customer-", order/ordersPerCustomer)}
}

func orderID(order int) string { return fmt.Sprintf("ORD-%07d", order) }

// largeShop has a customer and a product for every ten orders.
func largeShop(orders int) shop.Data {
	data := shoptest.Data()
	for i := range orders {
		order := data.Orders[0]
		order.ID, order.CustomerID = orderID(i), customerOf(i).ID
		data.Orders = append(data.Orders, order)
		if i%ordersPerCustomer == 0 {
			data.Customers = append(data.Customers, shop.Customer{ID: order.CustomerID, Name: "A Customer", Tier: shop.Standard})
			data.Products = append(data.Products, shop.Product{SKU: fmt.Sprint("P-", i), Name: fmt.Sprint("Kettle model ", i), Category: "home", Price: 20_00})
		}
	}
	return data
}

func BenchmarkReads(b *testing.B) {
	for name, start := range databases {
		for _, orders := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", name, orders), func(b *testing.B) {
				data, empty, began := largeShop(orders), start(b)(b)(), time.Now()
				s, random := load(b, empty, data), rand.New(rand.NewPCG(1, 2))
				loading := time.Since(began).Seconds()
				for read, run := range map[string]func(order int){
					"order":    func(i int) { must(s.Order(b.Context(), customerOf(i), orderID(i))) },
					"customer": func(i int) { must(s.Customer(b.Context(), customerOf(i))) },
					"history":  func(i int) { must(s.Orders(b.Context(), customerOf(i), 0, ordersPerCustomer)) },
					"search":   func(int) { must(s.Products(b.Context(), shop.Search{Text: "speaker xb10", Limit: 6})) },
				} {
					b.Run(read, func(b *testing.B) {
						for b.Loop() {
							run(random.IntN(orders))
						}
						b.ReportMetric(loading, "s/load")
					})
				}
			})
		}
	}
}
