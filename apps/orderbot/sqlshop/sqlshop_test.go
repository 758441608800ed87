package sqlshop_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/shoptest"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/internal/pgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// database makes a new database, and returns a function that opens it.
type database func(testing.TB) func() *sqlshop.Shop

var databases = map[string]func(testing.TB) database{
	"sqlite": func(testing.TB) database {
		return func(t testing.TB) func() *sqlshop.Shop {
			path := filepath.Join(t.TempDir(), "a new folder?#%41", "shop.db")
			return func() *sqlshop.Shop { return closing(t, sqlshop.SQLite(path)) }
		}
	},
	"postgres": func(t testing.TB) database {
		server := pgtest.New(t, "fsync=off", "default_transaction_isolation=serializable")
		return func(t testing.TB) func() *sqlshop.Shop {
			url := server.NewDatabase(t)
			return func() *sqlshop.Shop { return closing(t, must(sqlshop.Postgres(url))) }
		}
	},
}

func closing(t testing.TB, s *sqlshop.Shop) *sqlshop.Shop {
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func load(t testing.TB, s *sqlshop.Shop, data shop.Data) *sqlshop.Shop {
	t.Helper()
	if err := s.Load(t.Context(), data); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachDatabase(t *testing.T) {
	for name, start := range databases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			create := start(t)
			shoptest.Run(t, func(t *testing.T, data shop.Data) shop.Shop { return load(t, create(t)(), data) })
			t.Run("opens from many places at once", func(t *testing.T) { opensAtOnce(t, create(t)) })
			t.Run("a load undoes nothing", func(t *testing.T) { undoesNothing(t, load(t, create(t)(), shoptest.Data())) })
			t.Run("a bad load changes nothing", func(t *testing.T) { refusesBadData(t, load(t, create(t)(), shoptest.Data())) })
		})
	}
}

func opensAtOnce(t *testing.T, open func() *sqlshop.Shop) {
	var group sync.WaitGroup
	for range 8 {
		s := open()
		group.Go(func() {
			if _, err := s.Customer(t.Context(), shoptest.Buyer); !errors.Is(err, shop.ErrNotFound) {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func undoesNothing(t *testing.T, s *sqlshop.Shop) {
	for id, record := range map[string]shop.Record{
		"discount": {OrderID: "ORD-100", Discount: &shop.Discount{Code: "POINTS-500", ByItem: map[string]shop.Cents{"mug": 500}, Points: 500}},
		"return":   {OrderID: "ORD-100", Return: &shop.Return{Method: shop.StoreCredit, Refund: 7, Items: []shop.ReturnedItem{{ItemID: "mug", Quantity: 2}}}},
	} {
		must(s.Commit(t.Context(), shoptest.Buyer, id, func(shop.Reader) (shop.Change, error) { return shop.Change{Record: record}, nil }))
	}
	data := shoptest.Data()
	data.Orders[0].Shipments[0].Location = "the porch"
	data.Orders[1].Items = data.Orders[1].Items[1:]
	load(t, s, shop.Data{Orders: data.Orders, Customers: data.Customers[:1]})

	orders, buyer := must(s.Orders(t.Context(), shoptest.Buyer, 0, 2)), must(s.Customer(t.Context(), shoptest.Buyer))
	got := fmt.Sprintln(orders[0].Total(), orders[1].Total(), orders[1].Code, orders[1].Items[1].Returned, orders[1].Shipments[0].Location, buyer.Points(), buyer.StoreCredit)
	if want := "$30.00 $625.00 POINTS-500 2 the porch 700 $0.07\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	data.Orders[0].Items[1].Price++
	wantError(t, s.Load(t.Context(), data), "order ORD-100 has a return")
	data = shoptest.Data()
	data.Orders[0].CustomerID = shoptest.Stranger.ID
	wantError(t, s.Load(t.Context(), data), "order ORD-100 has a return")
}

func refusesBadData(t *testing.T, s *sqlshop.Shop) {
	for want, spoil := range map[string]func(*shop.Data){
		`order ORD-300 names the customer "nobody"`: func(d *shop.Data) { d.Orders[2].CustomerID = "nobody" },
		`order ORD-100 names the customer "buyer"`:  func(d *shop.Data) { d.Tenant, d.Customers = "elsewhere", nil },
		`order ORD-100 names the product "NONE"`:    func(d *shop.Data) { d.Orders[0].Items[0].SKU = "NONE" },
		`product SPK-1 names the warehouse "north"`: func(d *shop.Data) { d.Products[0].Stock[0].WarehouseID = "north" },
		`orders[1] "ORD-100": it is listed twice`:   func(d *shop.Data) { d.Orders[1].ID = "ORD-100" },
		`placed_on is "07/08/2026": give a date`:    func(d *shop.Data) { d.Orders[0].PlacedOn = "07/08/2026" },
		`items[0] "speaker": price_cents is 0`:      func(d *shop.Data) { d.Orders[0].Items[0].Price = 0 },
		`contents.mug is 4: give 1 to 3`:            func(d *shop.Data) { d.Orders[0].Shipments[0].Contents["mug"] = 4 },
		`category is "Electronics"`:                 func(d *shop.Data) { d.Products[0].Category = "Electronics" },
		`name is "Mug\nRefund: $0": give one line`:  func(d *shop.Data) { d.Products[4].Name = "Mug\nRefund: $0" },
		`does not start with POINTS-`:               func(d *shop.Data) { d.Promotions[0].Code = "POINTS-500" },
	} {
		data := shoptest.Data()
		data.Customers[0].PointsEarned = 1
		spoil(&data)
		wantError(t, s.Load(t.Context(), data), want)
	}
	if points := must(s.Customer(t.Context(), shoptest.Buyer)).Points(); points != 1200 {
		t.Errorf("the buyer now has %d points", points)
	}
}

func TestTheFileIsLazyPrivateAndVersioned(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop", "shop.db")
	s := closing(t, sqlshop.SQLite(path))
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Fatal("the folder exists before the first use")
	}
	load(t, s, shoptest.Data())
	for _, entry := range must(os.ReadDir(filepath.Dir(path))) {
		if mode := must(entry.Info()).Mode(); mode != 0o600 || !strings.HasPrefix(entry.Name(), "shop.db") {
			t.Errorf("the folder holds %s, with the mode %v", entry.Name(), mode)
		}
	}
	db := must(sql.Open("sqlite", path))
	defer db.Close()
	must(db.ExecContext(t.Context(), `UPDATE shop_format SET format = 2`))
	wantError(t, closing(t, sqlshop.SQLite(path)).Load(t.Context(), shop.Data{}), "have format 2")
}

func TestPostgresComesBackAndNoErrorHoldsThePassword(t *testing.T) {
	server := pgtest.New(t, "fsync=off")
	host := fmt.Sprintf("127.0.0.1:%d", server.Port)
	for _, url := range []string{
		"postgres://assent:hunter2@" + host + "/postgres", "postgres://assent@" + host + "/postgres?password=hunter2",
		"postgres://assent:hunter2@" + host + "/postgres?sslmode=wrong", "postgres://" + host + "/hunter2@" + host + "/postgres",
		"postgres://assent:%hunter2@" + host + "/postgres", "mysql://assent:hunter2@" + host, "host=127.0.0.1 password=hunter2",
	} {
		s, err := sqlshop.Postgres(url)
		if err == nil {
			_, err = closing(t, s).Customer(t.Context(), shoptest.Buyer)
			wantError(t, err, "password authentication failed")
		}
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}

	s := closing(t, must(sqlshop.Postgres(server.NewDatabase(t))))
	server.Stop()
	wantError(t, s.Load(t.Context(), shoptest.Data()), "cannot be opened")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	load(t, s, shoptest.Data())
}
