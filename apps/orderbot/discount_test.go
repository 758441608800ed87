package orderbot_test

import (
	"testing"

	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
	"github.com/assent/assent/schemas"
)

func offers(d desk, arguments string) (lines []string) {
	for _, offer := range must(read[orderbot.Offers](d, orderbot.OffersTool, arguments)).Offers {
		lines = append(lines, offer.Code+" "+offer.NewTotal.String())
	}
	return lines
}

func TestOffers(t *testing.T) {
	d := newDesk(t)
	equal(t, "an order", offers(d, `{"order_id":"ORD-200"}`), "[TEN $567.00 HOME $620.00 POINTS-1000 $620.00 POINTS-500 $625.00]")
	equal(t, "one mug", offers(d, `{"product_ids":["MUG-1"]}`), "[POINTS-1000 $0.00 POINTS-500 $5.00 TEN $9.00]")
	equal(t, "three, for a gold member", offers(d.as(shoptest.Stranger), `{"product_ids":["MUG-1","MUG-1","MUG-1"]}`), "[GOLD $15.00 HOME $20.00 TEN $27.00]")
	refused(t, second(read[orderbot.Offers](d, orderbot.OffersTool, `{}`)), schemas.CodeInvalidArguments, "either")
	refused(t, second(read[orderbot.Offers](d, orderbot.OffersTool, `{"product_ids":["NONE"]}`)), schemas.CodeNotFound, "NONE")
	d.load(func(data *shop.Data) { data.Products[4].Category = "gift_card" })
	equal(t, "a final sale", offers(d, `{"product_ids":["MUG-1"]}`), "[]")
}

func TestDiscountsThatAreRefused(t *testing.T) {
	d := newDesk(t, deliverMugs)
	for code, why := range map[string]string{
		"OVER": "No promotion", "SOON": "No promotion", "GOLD": "gold tier", "POINTS-1500": "has 1200",
		"POINTS-700": "multiples of 500", "POINTS-0": "multiples", "POINTS--500": "multiples", "POINTS-99999999999999999999500": "multiples",
	} {
		refused(t, second(d.proposeDiscount("ORD-200", code)), orderbot.CodeNotEligible, why)
	}
	refused(t, second(d.proposeDiscount("ORD-100", "TEN")), orderbot.CodeNotEligible, "delivered")
	d.giveBack("ORD-200", "mug", 1, shop.StoreCredit)
	refused(t, second(d.proposeDiscount("ORD-200", "TEN")), orderbot.CodeNotEligible, "has a return")
}

func TestACodeAndPointsAreSpentOnce(t *testing.T) {
	for code, why := range map[string]string{"TEN": "already been used", "POINTS-1000": "has 200"} {
		d := newDesk(t, func(data *shop.Data) { data.Orders[0].Shipments = nil })
		one, other, stacked := must(d.proposeDiscount("ORD-100", code)), must(d.proposeDiscount("ORD-200", code)), must(d.proposeDiscount("ORD-100", "HOME"))
		must(one.execute())
		refused(t, second(other.execute()), orderbot.CodeNotEligible, why)
		refused(t, second(stacked.execute()), orderbot.CodeNotEligible, "takes one code")
	}
}
