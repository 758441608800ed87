package orderbot

import (
	"errors"
	"slices"

	"github.com/assent/assent/apps/orderbot/shop"
)

// Rules are the shop's terms. Start from [DefaultRules]: a zero here means zero.
type Rules struct {
	// RefundLimit is the most that one order's returns and exchanges may be worth, together,
	// without a [Supervisor].
	RefundLimit shop.Cents

	// ReturnDays is how long after its order an item can be returned, unless CategoryDays names
	// its category. TierDays adds to either.
	ReturnDays   int
	CategoryDays map[string]int
	TierDays     map[shop.Tier]int
	// FaultDays is the least for an item that is defective, wrong or not as described.
	FaultDays int
	// DeliveryDays is the least after delivery, so that a slow parcel does not use up the time.
	DeliveryDays int
	// FinalSale lists the categories that take no return and no discount, and FaultOnly those
	// that can be returned only for a fault.
	FinalSale, FaultOnly []string

	// PointsStep is the multiple in which points are redeemed. A point is worth a cent.
	PointsStep int64
	// LowStock is the quantity, across warehouses, at or under which stock is low.
	LowStock int
}

// DefaultRules returns the rules that docs/orderbot.md describes.
func DefaultRules() *Rules {
	return &Rules{
		RefundLimit:  500_00,
		ReturnDays:   30,
		CategoryDays: map[string]int{"electronics": 15},
		TierDays:     map[shop.Tier]int{shop.Silver: 15, shop.Gold: 30},
		FaultDays:    90,
		DeliveryDays: 7,
		FinalSale:    []string{"gift_card"},
		FaultOnly:    []string{"personal_care"},
		PointsStep:   500,
		LowStock:     5,
	}
}

func (r *Rules) check() error {
	if r.PointsStep < 1 || r.RefundLimit < 0 {
		return errors.New("orderbot: Rules.PointsStep must be 1 or more, and Rules.RefundLimit 0 or more")
	}
	return nil
}

func isFault(reason shop.Reason) bool {
	return reason == shop.Defective || reason == shop.WrongItem || reason == shop.NotAsDescribed
}

// delivery is what has arrived of one item.
type delivery struct {
	quantity, late int
	lastOn         shop.Date
}

func deliveryOf(order shop.Order, item shop.Item) (d delivery) {
	for _, shipment := range order.Shipments {
		quantity := shipment.Contents[item.ID]
		if quantity == 0 || shipment.DeliveredOn == "" {
			continue
		}
		d.quantity, d.lastOn = d.quantity+quantity, max(d.lastOn, shipment.DeliveredOn)
		if shipment.Late(shipment.DeliveredOn) {
			d.late += quantity
		}
	}
	return d
}

// lastDay returns the last day on which an item can be returned for a reason, or "" if it never can.
func (r *Rules) lastDay(tier shop.Tier, order shop.Order, item shop.Item, reason shop.Reason) shop.Date {
	if slices.Contains(r.FinalSale, item.Category) || slices.Contains(r.FaultOnly, item.Category) && !isFault(reason) {
		return ""
	}
	days, special := r.CategoryDays[item.Category]
	if !special {
		days = r.ReturnDays
	}
	if days += r.TierDays[tier]; isFault(reason) {
		days = max(days, r.FaultDays)
	}
	return max(order.PlacedOn.Add(days), deliveryOf(order, item).lastOn.Add(r.DeliveryDays))
}
