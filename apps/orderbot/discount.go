package orderbot

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
)

// DiscountArguments are those of apply_discount.
type DiscountArguments struct {
	CustomerID string `json:"customer_id,omitempty" trusted:"user_id"`
	OrderID    string `json:"order_id" jsonschema:"The number of the order to discount, such as ORD-78234" pattern:"^[A-Z]{1,8}-?[0-9]{3,18}$"`
	Code       string `json:"code" jsonschema:"A code from list_discounts or from the customer, in capitals, such as WELCOME10 or POINTS-500" pattern:"^[A-Z0-9][A-Z0-9-]{1,31}$"`
}

func (b bot) discountTool() agent.Tool {
	return write(b.Shop, DiscountTool,
		"Call alone, when the customer has chosen a promotion or a redemption of points for an order that is not yet fully delivered. "+
			"An order takes one code. Shows the customer the saving to approve. Returns the saving and the new total, in cents; "+
			"any other result means that you must not say it was applied.",
		b.planDiscount, discountReceipt)
}

func (b bot) planDiscount(ctx context.Context, from shop.Reader, user agent.User, arguments DiscountArguments) (plan, error) {
	customer, order, err := ownOrder(ctx, from, user, arguments.OrderID)
	if err != nil {
		return plan{}, err
	}
	if err := checkDiscountable(order); err != nil {
		return plan{}, err
	}
	promotion, err := b.promotionOf(ctx, from, arguments.Code)
	if err != nil {
		return plan{}, err
	}
	discount, err := b.Rules.discount(customer, order.Items, promotion)
	return plan{draft: discountDraft(order, promotion.Name, discount), change: func(context.Context, string) (shop.Change, error) {
		return shop.Change{Record: shop.Record{OrderID: order.ID, Discount: &discount}}, nil
	}}, err
}

// checkDiscountable refuses an order with a return, whose refund was at the undiscounted price.
func checkDiscountable(order shop.Order) error {
	switch stage := stageOf(order); {
	case stage == Cancelled || stage == Delivered:
		return notEligible("Order %s has been %s, so it takes no discount.", order.ID, stage)
	case order.Replaces != "":
		return notEligible("Order %s is a replacement, so it takes no discount.", order.ID)
	case order.Code != "":
		return notEligible("Order %s already has %s, and an order takes one code.", order.ID, order.Code)
	case len(order.Returns) > 0:
		return notEligible("Order %s has a return, so it takes no discount.", order.ID)
	}
	return nil
}

func (b bot) promotionOf(ctx context.Context, from shop.Reader, code string) (shop.Promotion, error) {
	if digits, redeems := strings.CutPrefix(code, shop.PointsPrefix); redeems {
		step := b.Rules.PointsStep
		points, err := strconv.ParseInt(digits, 10, 64)
		if err != nil || points < step || points%step != 0 {
			return shop.Promotion{}, notEligible("Points are redeemed in multiples of %d, with a code such as %s.", step, redemption(step).Code)
		}
		return redemption(points), nil
	}
	running, err := from.Promotions(ctx, b.today())
	if err != nil {
		return shop.Promotion{}, err
	}
	if i := slices.IndexFunc(running, func(p shop.Promotion) bool { return p.Code == code }); i >= 0 {
		return running[i], nil
	}
	return shop.Promotion{}, notEligible("No promotion with the code %s is running today.", code)
}

// redemption is spending points, as a promotion. It needs a spend of as much, so none is wasted.
func redemption(points int64) shop.Promotion {
	return shop.Promotion{
		Code: fmt.Sprint(shop.PointsPrefix, points), Name: fmt.Sprintf("spend %d points", points),
		AmountOff: shop.Cents(points), MinSpend: shop.Cents(points),
	}
}

func pointsFor(promotion shop.Promotion) int64 {
	if strings.HasPrefix(promotion.Code, shop.PointsPrefix) {
		return int64(promotion.AmountOff)
	}
	return 0
}

// checkEntitled applies the conditions that do not depend on what is bought.
func checkEntitled(customer shop.Customer, promotion shop.Promotion) error {
	switch points := pointsFor(promotion); {
	case points > customer.Points():
		return notEligible("%s needs %d points, and the account has %d.", promotion.Code, points, customer.Points())
	case points == 0 && slices.Contains(customer.UsedCodes, promotion.Code):
		return notEligible("%s has already been used on this account.", promotion.Code)
	case !customer.Tier.AtLeast(promotion.MinTier):
		return notEligible("%s is for the %s tier and above.", promotion.Code, promotion.MinTier)
	}
	return nil
}

// covered returns the items to which a promotion for a category, or for "", applies, and their cost.
func (r *Rules) covered(items []shop.Item, category string) (covered []shop.Item, spend shop.Cents) {
	for _, item := range items {
		if (category == "" || category == item.Category) && !slices.Contains(r.FinalSale, item.Category) {
			covered, spend = append(covered, item), spend+item.Cost()
		}
	}
	return covered, spend
}

// discount shares the saving among the covered items by their cost, to the cent. Any error is a refusal.
func (r *Rules) discount(customer shop.Customer, items []shop.Item, promotion shop.Promotion) (shop.Discount, error) {
	covered, spend := r.covered(items, promotion.Category)
	saving := min(spend, promotion.AmountOff+spend.Share(int64(promotion.PercentOff), 100))
	switch err := checkEntitled(customer, promotion); {
	case err != nil:
		return shop.Discount{}, err
	case saving == 0:
		return shop.Discount{}, notEligible("%s applies to none of these items.", promotion.Code)
	case spend < promotion.MinSpend:
		return shop.Discount{}, notEligible("%s needs %s of items that it applies to, and these come to %s.", promotion.Code, promotion.MinSpend, spend)
	}
	discount := shop.Discount{
		Code: promotion.Code, ByItem: map[string]shop.Cents{}, Saving: saving,
		NewTotal: shop.Order{Items: items}.Total() - saving, Points: pointsFor(promotion),
	}
	var counted, shared shop.Cents
	for _, item := range covered {
		counted += item.Cost()
		discount.ByItem[item.ID] = saving.Share(int64(counted), int64(spend)) - shared
		shared += discount.ByItem[item.ID]
	}
	return discount, nil
}
