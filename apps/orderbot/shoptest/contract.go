// Package shoptest checks that a [shop.Shop] keeps what OrderBot relies on.
package shoptest

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/apps/orderbot/shop"
)

// racers is how many commits are made at once.
const racers = 8

// Run runs the contract. open returns a new shop that holds only the data.
func Run(t *testing.T, open func(*testing.T, shop.Data) shop.Shop) {
	for name, check := range map[string]func(trial){
		"reads what was loaded":               trial.reads,
		"hides other customers' records":      trial.hides,
		"searches products":                   trial.searches,
		"commits a discount and a return":     trial.commits,
		"commits an exchange whole or not":    trial.exchanges,
		"commits an operation once":           trial.dropsRepeats,
		"excludes a customer's other commits": trial.excludes,
		"never oversells between customers":   trial.sharesStock,
	} {
		t.Run(name, func(t *testing.T) { check(trial{t, open(t, Data())}) })
	}
}

type trial struct {
	*testing.T
	shop shop.Shop
}

func (t trial) same(what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (t trial) fails(what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("%s gave the error %v, want %v", what, err, want)
	}
}

func (t trial) order(id string) shop.Order {
	order, err := t.shop.Order(t.Context(), Buyer, id)
	t.fails("Order", err, nil)
	return order
}

func (t trial) buyer() shop.Customer {
	customer, err := t.shop.Customer(t.Context(), Buyer)
	t.fails("Customer", err, nil)
	return customer
}

func (t trial) products(search shop.Search) []shop.Product {
	products, err := t.shop.Products(t.Context(), search)
	t.fails("Products", err, nil)
	return products
}

func (t trial) speakersLeft() (left int) {
	for _, held := range t.products(shop.Search{SKUs: []string{"SPK-1"}, Limit: 1})[0].Stock {
		left += held.Quantity
	}
	return left
}

func (t trial) commit(account shop.Account, operation string, change shop.Change) error {
	_, err := t.shop.Commit(t.Context(), account, operation, func(shop.Reader) (shop.Change, error) { return change, nil })
	return err
}

func returnOf(order string, method shop.Method) shop.Change {
	return shop.Change{Record: shop.Record{OrderID: order, Return: &shop.Return{
		ID: "RET-1", Method: method, Refund: 300_00, Items: []shop.ReturnedItem{{ItemID: "speaker", Quantity: 1, Reason: shop.Defective, Value: 300_00}},
	}}}
}

func exchangeOf(order shop.Order, replacementID string, picks ...shop.Pick) shop.Change {
	change := returnOf(order.ID, shop.Exchange)
	change.Return.Refund, change.Return.Picks = 0, picks
	order.ID, order.Replaces, order.Code, order.Shipments = replacementID, order.ID, "TEN", nil
	order.Items = []shop.Item{{ID: "1", SKU: "SPK-1", Name: "Speaker XB-10", Category: "electronics", Quantity: 1, Price: 300_00, Discount: 30_00}}
	change.Replacement = &order
	return change
}

func (t trial) reads() {
	data := Data()
	want := data.Orders[0]
	want.Warehouse = data.Warehouses[1]
	want.Items[0].Name, want.Items[0].Category, want.Items[1].Name, want.Items[1].Category = "Speaker XB-10", "electronics", "Mug", "home"
	t.same("the order", t.order("ORD-100"), want)
	t.same("the customer", t.buyer(), data.Customers[0])
	for skip, page := range [][]shop.Order{{t.order("ORD-200")}, {want}} {
		got, err := t.shop.Orders(t.Context(), Buyer, skip, 1)
		t.fails("Orders", err, nil)
		t.same("a page of orders", got, page)
	}
	running, err := t.shop.Promotions(t.Context(), Today)
	t.fails("Promotions", err, nil)
	t.same("the promotions", running, []shop.Promotion{data.Promotions[2], data.Promotions[1], data.Promotions[0]})
}

func (t trial) hides() {
	t.fails("a return", t.commit(Buyer, "own", returnOf("ORD-100", shop.StoreCredit)), nil)
	for _, other := range []shop.Account{Stranger, {Tenant: "elsewhere", ID: Buyer.ID}, {ID: "nobody"}} {
		_, err := t.shop.Order(t.Context(), other, "ORD-100")
		t.fails("another's order", err, shop.ErrNotFound)
		_, err = t.shop.Committed(t.Context(), other, "own")
		t.fails("another's operation", err, shop.ErrNotFound)
		t.fails("a change to another's order", t.commit(other, "theft", returnOf("ORD-100", shop.StoreCredit)), shop.ErrNotFound)
		orders, err := t.shop.Orders(t.Context(), other, 0, 10)
		t.fails("Orders", err, nil)
		for _, order := range orders {
			t.same("an order listed for "+other.ID, order.ID, "ORD-300")
		}
	}
	_, err := t.shop.Customer(t.Context(), shop.Account{Tenant: "elsewhere", ID: Buyer.ID})
	t.fails("another tenant's customer", err, shop.ErrNotFound)
}

func (t trial) searches() {
	data := Data()
	speaker := data.Products[0]
	for want, search := range map[string]shop.Search{
		"SPK-1 SPK-2 SPK-3 ": {Text: "SPEAKER", Limit: 5},
		"SPK-1 SPK-2 ":       {Text: "speaker", Limit: 2},
		"SPK-3 ":             {Text: " xb20,  speaker?", Limit: 5},
		"MUG-1 ":             {SKUs: []string{"MUG-1", "MUG"}, Limit: 5},
		"RAD-1 SPK-2 ":       {AlternativesTo: &speaker, Limit: 5},
		"":                   {Text: "% _ '", Limit: 5},
	} {
		var got string
		for _, product := range t.products(search) {
			got += product.SKU + " "
		}
		t.same(fmt.Sprintf("the search %+v", search), got, want)
	}
	speaker.Stock[0].Warehouse, speaker.Stock[1].Warehouse = data.Warehouses[0], data.Warehouses[1]
	t.same("a product", t.products(shop.Search{SKUs: []string{"SPK-1"}, Limit: 1}), []shop.Product{speaker})
}

func (t trial) commits() {
	discount := shop.Discount{Code: "POINTS-1000", ByItem: map[string]shop.Cents{"speaker": 952, "mug": 48}, Saving: 1000, Points: 1000}
	t.fails("a discount", t.commit(Buyer, "discount", shop.Change{Record: shop.Record{OrderID: "ORD-100", Discount: &discount}}), nil)
	credited := returnOf("ORD-100", shop.StoreCredit)
	credited.Return.PointsBack = 476
	t.fails("a return for credit", t.commit(Buyer, "credit", credited), nil)
	refunded := returnOf("ORD-100", shop.OriginalPayment)
	t.fails("a refund", t.commit(Buyer, "refund", refunded), nil)

	order, buyer := t.order("ORD-100"), t.buyer()
	t.same("code, total, discount and returned", []any{order.Code, order.Total(), order.Items[1].Discount, order.Items[0].Returned}, []any{"POINTS-1000", shop.Cents(620_00), shop.Cents(48), 2})
	t.same("the returns", order.Returns, []shop.Return{*credited.Return, *refunded.Return})
	t.same("points, credit and codes", []any{buyer.Points(), buyer.StoreCredit, buyer.UsedCodes}, []any{int64(676), shop.Cents(300_00), []string{"POINTS-1000"}})
	found, err := t.shop.Committed(t.Context(), Buyer, "credit")
	t.fails("Committed", err, nil)
	t.same("the record", found, credited.Record)
}

func (t trial) exchanges() {
	before := t.order("ORD-100")
	east, west := shop.Pick{SKU: "SPK-1", WarehouseID: "east", Quantity: 1}, shop.Pick{SKU: "SPK-1", WarehouseID: "west", Quantity: 2}
	t.fails("picking too much", t.commit(Buyer, "exchange", exchangeOf(before, "EXC-100", east, west)), shop.ErrOutOfStock)
	_, err := t.shop.Committed(t.Context(), Buyer, "exchange")
	t.fails("the failed operation", err, shop.ErrNotFound)
	t.same("the order and stock after a failure", []any{t.order("ORD-100"), t.speakersLeft()}, []any{before, 2})

	change := exchangeOf(before, "EXC-100", east)
	t.fails("an exchange", t.commit(Buyer, "exchange", change), nil)
	t.same("the replacement and stock", []any{t.order("EXC-100"), t.speakersLeft()}, []any{*change.Replacement, 1})
}

// race returns how many of its simultaneous runs succeeded. Any error but the loser's fails the test.
func (t trial) race(loser error, run func(racer int) error) int {
	var group sync.WaitGroup
	var won atomic.Int32
	for racer := range racers {
		group.Go(func() {
			if err := run(racer); err == nil {
				won.Add(1)
			} else if !errors.Is(err, loser) {
				t.Error(err)
			}
		})
	}
	group.Wait()
	return int(won.Load())
}

func (t trial) dropsRepeats() {
	answered := t.race(nil, func(int) error { return t.commit(Buyer, "once", returnOf("ORD-100", shop.StoreCredit)) })
	t.same("answers and credit", []any{answered, t.buyer().StoreCredit}, []any{racers, shop.Cents(300_00)})
}

func (t trial) excludes() {
	errReturned := errors.New("the order has a return")
	won := t.race(errReturned, func(racer int) error {
		_, err := t.shop.Commit(t.Context(), Buyer, fmt.Sprint("racer-", racer), func(tx shop.Reader) (shop.Change, error) {
			order, err := tx.Order(t.Context(), Buyer, "ORD-100")
			if err == nil && len(order.Returns) > 0 {
				err = errReturned
			}
			return returnOf("ORD-100", shop.StoreCredit), err
		})
		return err
	})
	t.same("winners and credit", []any{won, t.buyer().StoreCredit}, []any{1, shop.Cents(300_00)})
}

func (t trial) sharesStock() {
	won := t.race(shop.ErrOutOfStock, func(racer int) error {
		order := Data().Orders[racer%2*2]
		change := exchangeOf(order, fmt.Sprint("EXC-10", racer), shop.Pick{SKU: "SPK-1", WarehouseID: "west", Quantity: 1})
		return t.commit(shop.Account{ID: order.CustomerID}, fmt.Sprint("racer-", racer), change)
	})
	t.same("winners and stock", []any{won, t.speakersLeft()}, []any{1, 1})
}
