package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
)

// retail is the shop of tau2-bench.
type retail struct {
	Products map[string]struct {
		Name     string
		Variants map[string]struct{ Price float64 }
	}
	Users  map[string]struct{}
	Orders map[string]struct {
		User   string `json:"user_id"`
		Status string
		Items  []retailItem
	}
}

type retailItem struct {
	ID    string `json:"item_id"`
	Price float64
}

type retailReturn struct {
	Task    string
	Order   string   `json:"order_id"`
	Items   []string `json:"item_ids"`
	Payment string   `json:"payment_method_id"`
}

func retailCents(dollars float64) shop.Cents { return shop.Cents(math.Round(dollars * 100)) }
func retailOrderID(id string) string         { return strings.Replace(id, "#W", "ORD-", 1) }

// data supplies the dates, tiers and warehouse that the source lacks.
func (r retail) data() shop.Data {
	today := shop.DateOf(time.Now().UTC())
	data := shop.Data{Warehouses: []shop.Warehouse{{ID: "main", Name: "Main", Address: "1 Dock Road", Zip: "10001"}}}
	for _, product := range r.Products {
		for sku, variant := range product.Variants {
			data.Products = append(data.Products, shop.Product{SKU: sku, Name: product.Name, Category: "general", Price: retailCents(variant.Price)})
		}
	}
	for id := range r.Users {
		data.Customers = append(data.Customers, shop.Customer{ID: id, Name: id, Tier: shop.Standard})
	}
	for id, source := range r.Orders {
		order := shop.Order{
			ID: retailOrderID(id), CustomerID: source.User, PlacedOn: today.Add(-6), Cancelled: source.Status == "cancelled",
			PaidWith: "the first payment method", ShipTo: "the saved address", WarehouseID: "main",
		}
		contents := map[string]int{}
		for line, item := range source.Items {
			order.Items = append(order.Items, shop.Item{ID: fmt.Sprint(line + 1), SKU: item.ID, Quantity: 1, Price: retailCents(item.Price)})
			contents[fmt.Sprint(line+1)] = 1
		}
		if source.Status == "delivered" {
			order.Shipments = []shop.Shipment{{Carrier: "UPS", Tracking: id, Contents: contents, DeliveredOn: today.Add(-2)}}
		}
		data.Orders = append(data.Orders, order)
	}
	return data
}

func TestTheReferenceReturns(t *testing.T) {
	dir := filepath.Join("..", "..", "shared", "data", "retail")
	text, err := os.ReadFile(filepath.Join(dir, "db.json"))
	if err != nil {
		t.Skip("the public retail data is not in ../shared/data beside the module")
	}
	var source retail
	equal(t, "reading the shop", json.Unmarshal(text, &source), nil)
	data, lines := source.data(), slices.Collect(bytes.Lines(must(os.ReadFile(filepath.Join(dir, "returns.jsonl")))))
	equal(t, "orders and returns", []int{len(data.Orders), len(lines)}, []int{1000, 23})
	for _, line := range lines {
		var reference retailReturn
		equal(t, "reading a return", json.Unmarshal(line, &reference), nil)
		t.Run(reference.Task+reference.Order, func(t *testing.T) {
			t.Parallel()
			s := newShopOnDisk(t)
			equal(t, "loading", s.Load(t.Context(), data), nil)
			source.check(t, s, reference)
		})
	}
}

func (r retail) check(t *testing.T, s shopOnDisk, reference retailReturn) {
	order := r.Orders[reference.Order]
	call := orderbot.ReturnArguments{OrderID: retailOrderID(reference.Order), Method: shop.OriginalPayment}
	message := fmt.Sprintf("I changed my mind. Please return %s from %s.", strings.Join(reference.Items, " and "), call.OrderID)
	if strings.HasPrefix(reference.Payment, "gift_card") {
		call.Method, message = shop.StoreCredit, message+" Store credit is fine."
	}
	var dollars float64
	for _, id := range reference.Items {
		line := slices.IndexFunc(order.Items, func(item retailItem) bool { return item.ID == id })
		dollars += order.Items[line].Price
		call.Items = append(call.Items, orderbot.ReturnItem{ItemID: fmt.Sprint(line + 1), Quantity: 1, Reason: shop.ChangedMind})
	}
	want, direct, key := fmt.Sprintf("$%.2f", dollars), string(must(json.Marshal(call))), uuid.NewString()

	owner := connect(t, configFor(serverAddress, key), agent.User{ID: order.User}, newOrderBot(t, s))
	owner.Chat = owner.client.Chat(owner.user, key)
	stranger := owner.client.Chat(agent.User{ID: "noah_brown_6181"}, key)
	equal(t, "another customer", results(owner.ok(stranger.Send(owner.ctx, direct)).Events), []string{"not_found"})

	proposal := owner.converse(message, want).Proposal
	turn := owner.approve(proposal)
	if dollars > 500 {
		equal(t, "refunds before the supervisor", s.refunds(), nil)
		turn = owner.ok(owner.AsRole("another", orderbot.Supervisor).Approve(owner.ctx, proposal))
	}
	equal(t, "receipts", len(turn.Receipts), 1)
	equal(t, "a repeat", results(owner.send(direct).Events), []string{"not_eligible"})
	equal(t, "refunds", fmt.Sprint(s.refunds()), "["+want+"]")
}
