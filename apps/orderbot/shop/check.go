package shop

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assent/assent/schemas"
)

// The limits of one record.
const (
	maxTextBytes = 256
	maxPrice     = 100_000_000
	maxCount     = 1_000_000_000
	maxQuantity  = 10_000
	maxListed    = 100
)

type format struct {
	pattern *regexp.Regexp
	wanted  string
}

// The first three are also in the tools' schemas.
var (
	orderID  = format{regexp.MustCompile(`^[A-Z]{1,8}-?[0-9]{3,18}$`), "1 to 8 capitals, then 3 to 18 digits, such as ORD-78234"}
	plainID  = format{regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`), `1 to 64 letters, digits, ".", "_" or "-"`}
	code     = format{regexp.MustCompile(`^[A-Z0-9][A-Z0-9-]{1,31}$`), `2 to 32 capitals, digits or "-"`}
	category = format{regexp.MustCompile(`^[a-z0-9_]{1,64}$`), `lower-case letters, digits or "_", such as personal_care`}
	zip      = format{regexp.MustCompile(`^[0-9]{5}$`), "five digits"}
	tier     = format{regexp.MustCompile(`^(standard|silver|gold)$`), "standard, silver or gold"}
)

func (f format) check(field, value string) error {
	return want(f.pattern.MatchString(value), field, value, f.wanted)
}

func want(ok bool, field, value, wanted string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%s is %q: give %s", field, schemas.Clip(value, 80), wanted)
}

// text keeps out whatever could add a line to a proposal, or reorder one.
func text(field, value string) error {
	hidden := strings.ContainsFunc(value, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) })
	return want(value != "" && value == strings.TrimSpace(value) && len(value) <= maxTextBytes && !hidden,
		field, value, "one line of 1 to 256 bytes, with no space at either end")
}

func date(field, value string) error {
	return want(Date(value).Add(0) != "", field, value, "a date such as 2026-07-18")
}

func optional[T ~string](check func(field, value string) error, field string, value T) error {
	if value == "" {
		return nil
	}
	return check(field, string(value))
}

func between[T ~int | ~int64](field string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d: give %d to %d", field, value, least, most)
	}
	return nil
}

// each checks the records of a list, whose ids must differ unless they are empty.
func each[T any](list string, records []T, check func(T) (id string, err error)) error {
	seen := make(map[string]bool, len(records))
	for i, record := range records {
		id, err := check(record)
		if err == nil && id != "" && seen[id] {
			err = errors.New("it is listed twice: keep one")
		}
		if err != nil {
			return fmt.Errorf("%s[%d] %q: %w", list, i, schemas.Clip(id, 80), err)
		}
		seen[id] = true
	}
	return nil
}

// Check returns the first mistake in the records, naming its place and the fix. It does not follow
// references between lists, since the shop may hold the other end.
func (d Data) Check() error {
	return cmp.Or(
		optional(text, "tenant", d.Tenant),
		each("warehouses", d.Warehouses, Warehouse.check),
		each("products", d.Products, Product.check),
		each("promotions", d.Promotions, Promotion.check),
		each("customers", d.Customers, Customer.check),
		each("orders", d.Orders, Order.check),
	)
}

func (w Warehouse) check() (string, error) {
	return w.ID, cmp.Or(plainID.check("id", w.ID), text("name", w.Name), text("address", w.Address), zip.check("zip", w.Zip))
}

func (p Product) check() (string, error) {
	return p.SKU, cmp.Or(
		plainID.check("sku", p.SKU), text("name", p.Name), category.check("category", p.Category),
		between("price_cents", p.Price, 1, maxPrice),
		between("the length of stock", len(p.Stock), 0, maxListed), each("stock", p.Stock, Stock.check),
	)
}

func (s Stock) check() (string, error) {
	return s.WarehouseID, cmp.Or(plainID.check("warehouse", s.WarehouseID), between("quantity", s.Quantity, 0, maxCount), optional(date, "restock_on", s.RestockOn))
}

func (p Promotion) check() (string, error) {
	if (p.PercentOff == 0) == (p.AmountOff == 0) {
		return p.Code, errors.New("give one of percent_off and amount_off_cents")
	}
	return p.Code, cmp.Or(
		code.check("code", p.Code), text("name", p.Name),
		want(!strings.HasPrefix(p.Code, PointsPrefix), "code", p.Code, "one that does not start with "+PointsPrefix),
		between("percent_off", p.PercentOff, 0, 100), between("amount_off_cents", p.AmountOff, 0, maxPrice),
		between("min_spend_cents", p.MinSpend, 0, maxPrice),
		optional(category.check, "category", p.Category), optional(tier.check, "min_tier", p.MinTier),
		optional(date, "starts_on", p.StartsOn), optional(date, "ends_on", p.EndsOn),
		want(p.EndsOn == "" || p.EndsOn >= p.StartsOn, "ends_on", string(p.EndsOn), "a date that is not before starts_on"),
	)
}

func (c Customer) check() (string, error) {
	return c.ID, cmp.Or(text("id", c.ID), text("name", c.Name), tier.check("tier", string(c.Tier)), between("points_earned", c.PointsEarned, 0, maxCount))
}

func (o Order) check() (string, error) {
	unshipped := map[string]int{}
	for _, item := range o.Items {
		unshipped[item.ID] = item.Quantity
	}
	return o.ID, cmp.Or(
		orderID.check("id", o.ID), text("customer", o.CustomerID), date("placed_on", string(o.PlacedOn)),
		text("paid_with", o.PaidWith), text("ship_to", o.ShipTo), plainID.check("warehouse", o.WarehouseID),
		between("the length of items", len(o.Items), 1, maxListed), each("items", o.Items, Item.check),
		between("the length of shipments", len(o.Shipments), 0, maxListed),
		each("shipments", o.Shipments, func(s Shipment) (string, error) { return s.Tracking, cmp.Or(s.check(), s.takeFrom(unshipped)) }),
	)
}

func (i Item) check() (string, error) {
	return i.ID, cmp.Or(plainID.check("id", i.ID), plainID.check("sku", i.SKU), between("quantity", i.Quantity, 1, maxQuantity), between("price_cents", i.Price, 1, maxPrice))
}

func (s Shipment) check() error {
	return cmp.Or(
		text("carrier", s.Carrier), text("tracking_number", s.Tracking), optional(text, "location", s.Location),
		optional(date, "promised_by", s.PromisedBy), optional(date, "estimated_on", s.EstimatedOn), optional(date, "delivered_on", s.DeliveredOn),
		between("the length of contents", len(s.Contents), 1, maxListed),
		between("the length of exceptions", len(s.Exceptions), 0, maxListed),
		each("exceptions", s.Exceptions, func(exception string) (string, error) { return "", text("it", exception) }),
		between("the length of history", len(s.History), 0, maxListed), each("history", s.History, Scan.check),
	)
}

func (s Shipment) takeFrom(unshipped map[string]int) error {
	for _, id := range slices.Sorted(maps.Keys(s.Contents)) {
		if unshipped[id] == 0 {
			return want(false, "an id in contents", id, "that of an item of the order that is not yet all shipped")
		}
		if err := between("contents."+id, s.Contents[id], 1, unshipped[id]); err != nil {
			return err
		}
		unshipped[id] -= s.Contents[id]
	}
	return nil
}

func (s Scan) check() (string, error) {
	return "", cmp.Or(want(!s.At.IsZero(), "at", "", "a time such as 2026-07-18T09:30:00Z"), text("status", s.Status), optional(text, "location", s.Location))
}
