package orderbot_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t testing.TB, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func refused(t testing.TB, err error, code schemas.Code, text string) {
	t.Helper()
	if refusal, ok := errors.AsType[*agent.Refusal](err); !ok || refusal.Reason.Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want the refusal %s with %q", err, code, text)
	}
}

// desk is OrderBot's tools, as one user calls them.
type desk struct {
	t      testing.TB
	shop   *sqlshop.Shop
	labels string
	agent  agent.Agent
	user   agent.User
}

func newDesk(t testing.TB, changes ...func(*shop.Data)) desk {
	return deskOn(t, sqlshop.SQLite(filepath.Join(t.TempDir(), "shop.db")), changes...)
}

func deskOn(t testing.TB, store *sqlshop.Shop, changes ...func(*shop.Data)) desk {
	t.Cleanup(func() { _ = store.Close() })
	d := desk{t: t, shop: store, labels: filepath.Join(t.TempDir(), "labels"), user: agent.User{ID: shoptest.Buyer.ID}}
	d.load(changes...)
	d.agent = must(orderbot.New(orderbot.Config{
		Model: assenttest.Script(), Shop: store, Labels: orderbot.LabelFolder{Dir: d.labels},
		Now: func() time.Time { return must(time.Parse(time.DateOnly, string(shoptest.Today))) },
	}))
	return d
}

func (d desk) load(changes ...func(*shop.Data)) {
	data := shoptest.Data()
	for _, change := range changes {
		change(&data)
	}
	if err := d.shop.Load(d.t.Context(), data); err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) as(account shop.Account) desk {
	d.user = agent.User{Tenant: account.Tenant, ID: account.ID}
	return d
}

func (d desk) tool(name string) (agent.Tool, *agent.Handler) {
	for _, tool := range d.agent.Tools {
		if handler := must(tool.Handler()); handler.Spec.Name == name {
			return tool, handler
		}
	}
	panic("no tool " + name)
}

func (d desk) bind(name, arguments string) (*agent.Handler, json.RawMessage) {
	_, handler := d.tool(name)
	bound, invalid := handler.Parameters.Bind(arguments, d.user)
	if invalid != nil {
		d.t.Fatal(invalid)
	}
	return handler, bound.Arguments
}

func decode[T any](output json.RawMessage, err error) (result T, _ error) {
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	return result, err
}

func read[T any](d desk, name, arguments string) (T, error) {
	handler, bound := d.bind(name, arguments)
	return decode[T](handler.Read(d.t.Context(), d.user, bound))
}

func (d desk) standing() orderbot.Standing {
	return must(read[orderbot.Standing](d, orderbot.CustomerTool, `{}`))
}

// approved is a proposal that can be executed, with no recheck by the runtime.
type approved struct {
	agent.Draft
	execute func() (orderbot.Outcome, error)
}

func (d desk) propose(name, arguments string) (approved, error) {
	handler, bound := d.bind(name, arguments)
	draft, err := handler.Propose(d.t.Context(), d.user, bound)
	operation := agent.Operation{ID: rand.Text(), User: d.user, Draft: draft}
	return approved{draft, func() (orderbot.Outcome, error) {
		done, err := handler.Execute(d.t.Context(), operation, bound)
		return decode[orderbot.Outcome](done.Result, err)
	}}, err
}

func returnArguments(order, item string, quantity int, reason shop.Reason, method shop.Method) string {
	return fmt.Sprintf(`{"order_id":%q,"items":[{"item_id":%q,"quantity":%d,"reason":%q}],"refund_method":%q}`, order, item, quantity, reason, method)
}

func (d desk) proposeReturn(order, item string, quantity int, method shop.Method) (approved, error) {
	return d.propose(orderbot.ReturnTool, returnArguments(order, item, quantity, shop.Defective, method))
}

func (d desk) giveBack(order, item string, quantity int, method shop.Method) *shop.Return {
	return must(must(d.proposeReturn(order, item, quantity, method)).execute()).Return
}

func (d desk) proposeDiscount(order, code string) (approved, error) {
	return d.propose(orderbot.DiscountTool, fmt.Sprintf(`{"order_id":%q,"code":%q}`, order, code))
}

func (d desk) operations() (count int) {
	if err := d.shop.Operations(d.t.Context(), func(sqlshop.Operation) error { count++; return nil }); err != nil {
		d.t.Fatal(err)
	}
	return count
}

func second[T any](_ T, err error) error { return err }

// deliverAll delivers ORD-200.
func deliverAll(data *shop.Data) { data.Orders[1].Shipments = data.Orders[0].Shipments }

// deliverMugs leaves ORD-200 open both to a return and to a discount.
func deliverMugs(data *shop.Data) {
	data.Orders[1].Shipments = []shop.Shipment{{Carrier: "UPS", Tracking: "1Z", Contents: map[string]int{"mug": 2}, DeliveredOn: shoptest.Today}}
}
