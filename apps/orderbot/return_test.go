package orderbot_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/pgtest"
	"github.com/assent/assent/schemas"
)

func TestWritesAreSafeOnEachDatabase(t *testing.T) {
	check := func(t *testing.T, open func() desk) {
		d := open()
		for arguments, name := range map[string]string{
			returnArguments("ORD-100", "mug", 1, shop.Defective, shop.OriginalPayment): orderbot.ReturnTool,
			returnArguments("ORD-100", "mug", 1, shop.Defective, shop.StoreCredit):     orderbot.ReturnTool,
			returnArguments("ORD-100", "mug", 1, shop.Defective, shop.Exchange):        orderbot.ReturnTool,
			`{"order_id":"ORD-200","code":"POINTS-500"}`:                               orderbot.DiscountTool,
		} {
			tool, _ := d.tool(name)
			if err := assenttest.CheckWrite(t.Context(), assenttest.WriteCase{Tool: tool, User: d.user, Arguments: arguments, Effects: d.operations}); err != nil {
				t.Error(err)
			}
		}
		equal(t, "labels", len(must(os.ReadDir(d.labels))), "3")

		d = open()
		var rivals []approved
		for range 8 {
			rivals = append(rivals, must(d.proposeReturn("ORD-100", "mug", 3, shop.StoreCredit)))
		}
		var group sync.WaitGroup
		for _, rival := range rivals {
			group.Go(func() {
				if _, err := rival.execute(); err != nil {
					refused(t, err, orderbot.CodeNotEligible, "already been returned")
				}
			})
		}
		group.Wait()
		equal(t, "credit after eight approvals for the same mugs", d.standing().StoreCredit, "$30.00")
	}
	t.Run("sqlite", func(t *testing.T) { check(t, func() desk { return newDesk(t) }) })
	t.Run("postgres", func(t *testing.T) {
		server := pgtest.New(t, "fsync=off")
		check(t, func() desk { return deskOn(t, must(sqlshop.Postgres(server.NewDatabase(t)))) })
	})
}

func TestEligibility(t *testing.T) {
	d := newDesk(t)
	for _, c := range []struct {
		category          string
		tier              shop.Tier
		placed, delivered int
		reason            shop.Reason
		refusal           string
	}{
		{"home", shop.Standard, 30, 8, shop.ChangedMind, ""},
		{"home", shop.Standard, 31, 8, shop.ChangedMind, "was 2026-07-17"},
		{"home", shop.Silver, 45, 8, shop.ChangedMind, ""},
		{"home", shop.Silver, 46, 8, shop.ChangedMind, "was 2026-07-17"},
		{"electronics", shop.Standard, 15, 8, shop.ChangedMind, ""},
		{"electronics", shop.Standard, 16, 8, shop.ChangedMind, "was 2026-07-17"},
		{"electronics", shop.Gold, 45, 8, shop.ChangedMind, ""},
		{"electronics", shop.Standard, 90, 8, shop.NotAsDescribed, ""},
		{"electronics", shop.Gold, 91, 8, shop.Defective, "was 2026-07-17"},
		{"home", shop.Standard, 200, 7, shop.ArrivedLate, ""},
		{"home", shop.Standard, 10, 8, shop.ArrivedLate, "cannot be returned as late"},
		{"personal_care", shop.Gold, 10, 8, shop.WrongItem, ""},
		{"personal_care", shop.Gold, 10, 8, shop.ChangedMind, "only if it is defective"},
		{"gift_card", shop.Gold, 10, 8, shop.Defective, "final sale"},
	} {
		d.load(func(data *shop.Data) {
			data.Products[4].Category, data.Customers[0].Tier = c.category, c.tier
			data.Orders[0].PlacedOn, data.Orders[0].Shipments[0].DeliveredOn = shoptest.Today.Add(-c.placed), shoptest.Today.Add(-c.delivered)
		})
		_, err := d.propose(orderbot.ReturnTool, returnArguments("ORD-100", "mug", 1, c.reason, shop.OriginalPayment))
		if c.refusal != "" {
			refused(t, err, orderbot.CodeNotEligible, c.refusal)
		} else if err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestOnlyWhatWasDeliveredAndKeptGoesBack(t *testing.T) {
	d := newDesk(t, deliverMugs, func(data *shop.Data) { data.Orders[0].Cancelled = true })
	refused(t, second(d.proposeReturn("ORD-100", "mug", 1, shop.StoreCredit)), orderbot.CodeNotEligible, "cancelled")
	refused(t, second(d.proposeReturn("ORD-200", "speaker", 1, shop.StoreCredit)), orderbot.CodeNotEligible, "not been delivered")
	refused(t, second(d.proposeReturn("ORD-200", "radio", 1, shop.StoreCredit)), schemas.CodeNotFound, "no item radio")
	d.giveBack("ORD-200", "mug", 1, shop.StoreCredit)
	refused(t, second(d.proposeReturn("ORD-200", "mug", 2, shop.StoreCredit)), orderbot.CodeNotEligible, "Only 1 of Mug")
	const mug = `{"item_id":"mug","quantity":1,"reason":"defective"}`
	refused(t, second(d.propose(orderbot.ReturnTool, `{"order_id":"ORD-200","refund_method":"store_credit","items":[`+mug+`,`+mug+`]}`)), orderbot.CodeNotEligible, "Mug")
}

func TestTheApprovalBindsTheAmount(t *testing.T) {
	d := newDesk(t, deliverMugs)
	early := must(d.proposeReturn("ORD-200", "mug", 1, shop.OriginalPayment))
	equal(t, "summary", early.Summary, "Return 1 × Mug (defective) from order ORD-200, for a refund of $10.00 to Visa ending 4242.")
	must(must(d.proposeDiscount("ORD-200", "TEN")).execute())
	refused(t, second(early.execute()), schemas.CodeChanged, "Nothing was done")
	equal(t, "the refund when asked again", d.giveBack("ORD-200", "mug", 1, shop.OriginalPayment).Refund, "$9.00")
}

func TestSplittingAReturnDoesNotAvoidTheSupervisor(t *testing.T) {
	d := newDesk(t)
	equal(t, "both at once", must(d.proposeReturn("ORD-100", "speaker", 2, shop.StoreCredit)).SecondApprover, "supervisor")
	one, other := must(d.proposeReturn("ORD-100", "speaker", 1, shop.Exchange)), must(d.proposeReturn("ORD-100", "speaker", 1, shop.StoreCredit))
	equal(t, "each alone", one.SecondApprover+other.SecondApprover, "")
	must(one.execute())
	refused(t, second(other.execute()), schemas.CodeChanged, "Nothing was done")
	equal(t, "the second half", must(d.proposeReturn("ORD-100", "speaker", 1, shop.StoreCredit)).SecondApprover, "supervisor")

	d = newDesk(t, func(data *shop.Data) { data.Orders[0].Items[0].Price = 250_00 })
	equal(t, "exactly the limit", must(d.proposeReturn("ORD-100", "speaker", 2, shop.StoreCredit)).SecondApprover, "")
}

func TestAnExchangeTakesStockAndMakesAnOrder(t *testing.T) {
	d := newDesk(t)
	rival := must(d.as(shoptest.Stranger).proposeReturn("ORD-300", "speaker", 1, shop.Exchange))
	made := d.giveBack("ORD-100", "speaker", 2, shop.Exchange)
	equal(t, "refund and picks", []any{made.Refund, made.Picks}, "[$0.00 [{SPK-1 west 1} {SPK-1 east 1}]]")
	status := must(read[orderbot.OrderStatus](d, orderbot.StatusTool, `{"order_id":"`+made.ReplacementID+`"}`))
	equal(t, "the replacement", []any{status.Status, status.Replaces, status.Items[0].SKU, status.Total}, "[processing ORD-100 SPK-1 $600.00]")
	refused(t, second(rival.execute()), orderbot.CodeOutOfStock, "Speaker XB-10")
	refused(t, second(d.proposeDiscount(made.ReplacementID, "TEN")), orderbot.CodeNotEligible, "replacement")
}

func TestRefundsAddUpToWhatWasPaid(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for round := range 12 {
		speaker, mug := shop.Cents(500+random.IntN(100_000)), shop.Cents(1000+random.IntN(500))
		priced := func(data *shop.Data) { data.Orders[1].Items[0].Price, data.Orders[1].Items[1].Price = speaker, mug }
		d := newDesk(t, priced)
		discount := must(must(d.proposeDiscount("ORD-200", []string{"TEN", "HOME", "POINTS-1000"}[round%3])).execute()).Discount
		equal(t, "the new total", discount.NewTotal+discount.Saving, (2*speaker + 3*mug).String())
		equal(t, "points after it", d.standing().Points, []string{"1200", "1200", "200"}[round%3])
		d.load(priced, deliverAll)
		for item, left := range map[string]int{"speaker": 2, "mug": 3} {
			for left > 0 {
				quantity := min(left, 1+round%2)
				d.giveBack("ORD-200", item, quantity, shop.StoreCredit)
				left -= quantity
			}
		}
		equal(t, "credit", d.standing().StoreCredit, discount.NewTotal.String())
		equal(t, "points at the end", d.standing().Points, "1200")
	}
}

func TestTheLabelIsAFileAndComesFirst(t *testing.T) {
	d := newDesk(t, func(data *shop.Data) { data.Products[4].Name = "<script>Mug" })
	if err := os.WriteFile(d.labels, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	proposal := must(d.proposeReturn("ORD-100", "mug", 1, shop.OriginalPayment))
	refused(t, second(proposal.execute()), schemas.CodeToolFailed, "label")
	equal(t, "operations with no room for a label", d.operations(), "0")
	equal(t, "making room", os.Remove(d.labels), "<nil>")
	made := must(proposal.execute()).Return
	page := string(must(os.ReadFile(made.Label)))
	for _, want := range []string{made.ID, "3 Dock Road", "1 Example Street", "1 × &lt;script&gt;Mug"} {
		if !strings.Contains(page, want) {
			t.Errorf("the label lacks %q:\n%s", want, page)
		}
	}
	link := must(orderbot.LabelFolder{Dir: d.labels, URL: "https://shop.example/labels/"}.Store(t.Context(), "a.html", nil))
	equal(t, "a link", link, "https://shop.example/labels/a.html")
}
