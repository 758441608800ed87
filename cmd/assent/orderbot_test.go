package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/internal/demo"
)

// documentedJSON returns the first block of JSON on a page of the docs.
func documentedJSON(t testing.TB, page string) string {
	text, err := os.ReadFile("../../docs/" + page)
	must(t, err)
	_, rest, _ := strings.Cut(string(text), "```json\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func TestTheOrderBotDemo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	messages := strings.Join([]string{demo.LateOrderMessage, demo.ReturnMessage, "yes", demo.StockMessage, ""}, "\n")
	u.run(messages, "chat", "--demo", "--agent", "orderbot").succeeds("severe weather", card, "$349.99", receipt, "Label:", "Oakland warehouse: 3")
	changes := decodeLines[sqlshop.Operation](u.run("", "shop", "changes", "--demo").succeeds())
	if len(changes) != 1 || changes[0].Return.Refund != 349_99 {
		t.Errorf("the changes are %+v", changes)
	}
	u.run("Return the mugs, all broken\nall\n", "chat", "--demo", "--agent", "orderbot", "--refund-limit", "47.9").succeeds("$48.00", "$47.90")
	u.lacks(".assent/shop")
	u.lacks(".assent/demo/appointments")
}

func TestAShopStartsEmptyAndLoadsTheDocumentedFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	const status = `{"order_id":"ORD-10001"}`
	u.run("", "call", "check_weather", "--forecast-url", "http://127.0.0.1:1").exits(1, "location")
	u.lacks(".assent/shop")
	u.lacks(".assent/appointments")
	u.run("", "call", "get_order_status", status).exits(1, "no account")

	u.write("dollars.json", strings.Replace(documentedJSON(t, "orderbot.md"), "4550", "45.50", 1))
	u.run("", "shop", "load", "dollars.json").exits(1, "line 3", "price_cents must be a whole number")
	u.write("shop.json", documentedJSON(t, "orderbot.md"))
	u.run("", "shop", "load", "shop.json", "--demo").exits(1, "only samples")
	u.run("", "shop", "load", "shop.json").succeeds("Orders: 1.")
	u.run("", "call", "get_order_status", status).succeeds("Desk Lamp", "1Z999")
	u.run("", "call", "get_order_status", `{"order_id":"ORD-78234"}`, "--demo", "--shop", ".assent/shop/shop.db").exits(1, "no order")

	for _, address := range []string{"postgres://me:hunter2@127.0.0.1:1/shop", "me:hunter2@127.0.0.1:1/shop", "host=127.0.0.1 password=hunter2"} {
		u.with("ASSENT_SHOP="+address).run("", "shop", "load", "shop.json").exits(1, "PostgreSQL").prints(0, "hunter2")
	}
}

func TestTheConciergeDemoAndTheDocumentedProviders(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("Weather in Lisbon?\n"+demo.ConciergeMessage+"\nyes\n", "chat", "--demo", "--agent", "concierge").
		succeeds("Lisbon, Portugal", "Stand-in forecast", card, receipt, "APT-")
	u.lacks(".assent/demo/shop")
	u.write("providers.json", documentedJSON(t, "tutorial.md"))
	u.run("", "call", "list_appointments", `{"service_type":"haircut","date":"2026-12-25"}`, "--providers", "providers.json").succeeds("Corner Salon", `"open_times": []`)
}

func TestAServedReturnLinksToItsLabel(t *testing.T) {
	t.Parallel()
	_, api := newUser(t).with("ASSENT_DEMO=true").serve()
	api.await("return/messages", fmt.Sprintf(`{"agent": "orderbot", "text": %q}`, demo.LateOrderMessage))
	receipts := api.await("return/proposals/"+api.propose("return", demo.ReturnMessage).ID+"/approve", "").Receipts
	_, path, linked := strings.Cut(receipts[0].Text, "Label: "+api.url)
	if !linked || !strings.Contains(api.do(http.StatusOK, http.MethodGet, path, ""), "ORD-78234") {
		t.Fatalf("the receipt links to no label: %s", receipts[0].Text)
	}
	api.as("").do(http.StatusUnauthorized, http.MethodGet, path, "")
	for _, name := range []string{"", "%2e", "..%2fshop.db", "..%2f..%2fkeys"} {
		api.do(http.StatusNotFound, http.MethodGet, "/files/orderbot/"+name, "")
	}
}
