package main

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
)

// chaosTenant is the demo's, on a cluster.
const chaosTenant = "demo"

// errands each lead to a proposal. Half are the planner's, and the laptop needs a supervisor.
var errands = []server.NewMessage{
	{Agent: "planner", Text: demo.FirstMessage},
	{Agent: "orderbot", Text: "I want to return the headphones from ORD-78234. They broke after two days."},
	{Agent: "planner", Text: "Find an hour for a run tomorrow after 6 p.m."},
	{Agent: "orderbot", Text: "Apply WELCOME10 to ORD-79001."},
	{Agent: "planner", Text: demo.FirstMessage},
	{Agent: "orderbot", Text: "I want to return the laptop from ORD-77120. It is broken."},
}

// readEffects reads the providers' own files. The result is by owner.
func (c *chaos) readEffects() map[string][]effect {
	names := map[string]string{}
	for _, v := range c.visitors {
		names[schemas.Digest(chaosTenant, v.name)[:32]] = v.name
	}
	effects := map[string][]effect{}
	found := func(ownerDigest string, e effect) {
		effects[names[ownerDigest]] = append(effects[names[ownerDigest]], e)
	}
	c.readCalendars(found)
	c.readShop(found)
	return effects
}

func (c *chaos) openShop() *sql.DB {
	db, err := sql.Open("sqlite", "file:"+c.path(".assent/demo/shop/shop.db")+"?mode=rw")
	must(c.t, err)
	return db
}

// stallShop takes the shop's write lock, unless it has no file yet or a worker holds the lock.
func (c *chaos) stallShop() (release func()) {
	db := c.openShop()
	_, _ = db.ExecContext(c.t.Context(), "BEGIN IMMEDIATE")
	return func() { must(c.t, db.Close()) }
}

func (c *chaos) readShop(found func(string, effect)) {
	db := c.openShop()
	defer db.Close()
	rows, err := db.QueryContext(c.t.Context(), "SELECT tenant, id, order_id, amount_cents FROM shop_operations")
	must(c.t, err)
	for rows.Next() {
		var owner, operation, order string
		var cents shop.Cents
		must(c.t, rows.Scan(&owner, &operation, &order, &cents))
		found(owner, effect{operation, []string{order, cents.String()}})
	}
	must(c.t, rows.Err())

	var unexplained int
	must(c.t, db.QueryRowContext(c.t.Context(), `SELECT (SELECT total(returned * price_cents + discount_cents) FROM shop_items) - total(amount_cents) FROM shop_operations`).Scan(&unexplained))
	if unexplained != 0 {
		c.t.Errorf("the orders and the shop's operations differ by %d cents", unexplained)
	}
}

var eventField = regexp.MustCompile(`(?m)^(UID|SUMMARY|DTSTART|DTEND):(.*)\r$`)

func (c *chaos) readCalendars(found func(string, effect)) {
	zone, err := time.LoadLocation(demo.Timezone)
	must(c.t, err)
	clock := func(stamp string) string {
		at, err := time.Parse("20060102T150405Z", stamp)
		must(c.t, err)
		return at.In(zone).Format("15:04")
	}
	must(c.t, filepath.WalkDir(c.path(".assent"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ics" || strings.HasPrefix(entry.Name(), "sample-") {
			return err
		}
		content, err := os.ReadFile(path)
		fields := map[string]string{}
		for _, match := range eventField.FindAllStringSubmatch(string(content), -1) {
			fields[match[1]] = match[2]
		}
		found(filepath.Base(filepath.Dir(filepath.Dir(path))), effect{fields["UID"], []string{fields["SUMMARY"], clock(fields["DTSTART"]) + "-" + clock(fields["DTEND"])}})
		return err
	}))
}
