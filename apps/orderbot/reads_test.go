package orderbot_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
	"github.com/assent/assent/schemas"
)

func TestAnothersOrderLooksAbsentAndIsNotTagged(t *testing.T) {
	d := newDesk(t, func(data *shop.Data) { data.Orders[2].Shipments[0].Contents = map[string]int{"mug": 1} })
	for name, arguments := range map[string]string{
		orderbot.StatusTool:   `{"order_id":"%s"}`,
		orderbot.OffersTool:   `{"order_id":"%s","customer_id":"stranger"}`,
		orderbot.DiscountTool: `{"order_id":"%s","customer_id":"stranger","code":"TEN"}`,
		orderbot.ReturnTool:   returnArguments("%s", "mug", 1, shop.Defective, shop.StoreCredit),
	} {
		call := func(d desk, order string) string {
			ctx, tags := agent.CollectTags(t.Context())
			handler, bound := d.bind(name, fmt.Sprintf(arguments, order))
			if handler.Read != nil {
				return fmt.Sprint(second(handler.Read(ctx, d.user, bound)), " ", tags())
			}
			return fmt.Sprint(second(handler.Propose(ctx, d.user, bound)), " ", tags())
		}
		equal(t, name+" by the owner", call(d.as(shoptest.Stranger), "ORD-300"), fmt.Sprint("<nil> ", []schemas.Tag{{Name: "order", Value: "ORD-300"}}))
		equal(t, name+" by another", call(d, "ORD-300"), "There is no order ORD-300 on this account. []")
		equal(t, name+" of nothing", call(d, "ORD-999"), "There is no order ORD-999 on this account. []")
		equal(t, name+" from another tenant", call(d.as(shop.Account{Tenant: "elsewhere", ID: "stranger"}), "ORD-300"), "The shop has no account for this user. []")
	}
}

func TestStatusAcrossCarriers(t *testing.T) {
	today := shoptest.Today
	d := newDesk(t, deliverMugs, func(data *shop.Data) {
		data.Orders[1].Shipments = append(data.Orders[1].Shipments,
			shop.Shipment{Carrier: "FedEx", Tracking: "7", Contents: map[string]int{"speaker": 1}, PromisedBy: today, EstimatedOn: today.Add(1), History: []shop.Scan{{At: time.Now(), Status: "Held"}}},
			shop.Shipment{Carrier: "USPS", Tracking: "9", Contents: map[string]int{"speaker": 1}, PromisedBy: today.Add(-1), EstimatedOn: today.Add(-1)})
	})
	describe := func(arguments string) (lines []string) {
		status := must(read[orderbot.OrderStatus](d, orderbot.StatusTool, arguments))
		for _, s := range status.Shipments {
			lines = append(lines, fmt.Sprintf("%s,%s,%v,%d", s.Carrier, s.EstimatedOn, s.Late, len(s.History)))
		}
		return append(lines, string(status.Status), string(status.Items[0].ReturnBy+"/"+status.Items[1].ReturnBy))
	}
	equal(t, "status", describe(`{"order_id":"ORD-200"}`), "[UPS,,false,0 FedEx,2026-07-19,true,0 USPS,,true,0 partly_delivered /2026-08-17]")
	equal(t, "with history", describe(`{"order_id":"ORD-200","include_history":true}`)[1], "FedEx,2026-07-19,true,1")
}

func TestPurchaseHistoryIsPaged(t *testing.T) {
	d := newDesk(t, func(data *shop.Data) {
		for i := range 9 {
			order := data.Orders[1]
			order.ID = fmt.Sprint("ORD-20", i+1)
			data.Orders = append(data.Orders, order)
		}
	})
	first, last := d.standing(), must(read[orderbot.Standing](d, orderbot.CustomerTool, `{"page":2}`))
	equal(t, "pages", []any{len(first.Orders), first.NextPage, len(last.Orders), last.Orders[0].OrderID, last.NextPage}, "[10 2 1 ORD-100 0]")
}

func TestInventory(t *testing.T) {
	d := newDesk(t)
	check := func(arguments string) []orderbot.Availability {
		return must(read[orderbot.Inventory](d, orderbot.InventoryTool, arguments)).Products
	}
	equal(t, "low, by name", check(`{"sku":"speaker xb10","zip_code":"94102-1234"}`),
		"[{{SPK-1 Speaker XB-10 $320.00 2} true [{West 1 } {East 1 2026-07-23}] [{RAD-1 Radio $400.00 6} {SPK-2 Small Speaker XB-5 $100.00 9}]}]")
	equal(t, "from the east", check(`{"sku":"SPK-1","zip_code":"10001"}`)[0].Warehouses[0].Warehouse, "East")
	equal(t, "enough", check(`{"sku":"RAD-1"}`), "[{{RAD-1 Radio $400.00 6} false [{West 6 }] []}]")
	refused(t, second(read[orderbot.Inventory](d, orderbot.InventoryTool, `{"sku":"'; --\u0000"}`)), schemas.CodeNotFound, "No product")
}
