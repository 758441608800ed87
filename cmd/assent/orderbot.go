package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/internal/demo"
)

// introWait is how long a chat's banner waits for the shop.
const introWait = 3 * time.Second

// orderbotSetup wires OrderBot to a shop, as its flags say.
type orderbotSetup struct {
	address     shopAddress
	refundLimit dollars
	labels      cli.Path

	// store is set by build.
	store *sqlshop.Shop
}

func orderbotApp() cli.App {
	s := &orderbotSetup{refundLimit: dollars(orderbot.DefaultRules().RefundLimit)}
	return cli.App{Name: orderbot.Name, Flags: s.flags, Build: s.build, Intro: s.intro, Files: s.labelFolder, Commands: []cli.Command{s.shopCommand()}}
}

func (s *orderbotSetup) flags(flags *pflag.FlagSet) {
	flags.Var(&s.address, "shop", "OrderBot's shop: `FILE|URL`, for SQLite or PostgreSQL (default <data>/shop/shop.db)")
	flags.Var(&s.refundLimit, "refund-limit", "the `DOLLARS` of one order's returns above which a supervisor must approve")
	flags.Var(&s.labels, "labels", "keep return labels in this `FOLDER` (default <data>/shop/labels)")
}

func (s *orderbotSetup) build(_ context.Context, env cli.Env) (built agent.Agent, err error) {
	labels := orderbot.LabelFolder{Dir: s.labelFolder(env), URL: env.FilesURL(orderbot.Name)}
	if s.store, err = s.open(env); err != nil {
		return built, err
	}
	config := orderbot.Config{Model: env.Model, Shop: s.store, Labels: labels, Rules: orderbot.DefaultRules()}
	config.Rules.RefundLimit = shop.Cents(s.refundLimit)
	if s.hasSamples(env) {
		config.Shop = demo.SampleShop(s.store)
	}
	return orderbot.New(config)
}

// hasSamples keeps the demo's samples out of any shop that was named.
func (s *orderbotSetup) hasSamples(env cli.Env) bool { return env.Demo != nil && s.address == "" }

func (s *orderbotSetup) labelFolder(env cli.Env) string {
	return cmp.Or(string(s.labels), filepath.Join(env.DataDir, "shop", "labels"))
}

func (s *orderbotSetup) open(env cli.Env) (*sqlshop.Shop, error) {
	address := string(s.address)
	if s.address.IsPath(address) {
		return sqlshop.SQLite(cmp.Or(address, filepath.Join(env.DataDir, "shop", "shop.db"))), nil
	}
	store, err := sqlshop.Postgres(address)
	if err != nil {
		return nil, env.Invalid(err, "shop")
	}
	return store, nil
}

func (s *orderbotSetup) intro(env cli.Env) cli.Intro {
	limit := cli.Fact{Label: "Refunds", Value: fmt.Sprintf("above %s an order, a supervisor must approve too", shop.Cents(s.refundLimit))}
	if s.hasSamples(env) {
		return cli.Intro{Facts: []cli.Fact{{Label: "Shop", Value: "sample orders and stock, for the demo"}, limit}, Suggestion: demo.LateOrderMessage}
	}
	ctx, cancel := context.WithTimeout(context.Background(), introWait)
	defer cancel()
	state := s.store.String()
	if _, err := s.store.Customer(ctx, shop.Account{Tenant: env.User.Tenant, ID: env.User.ID}); errors.Is(err, shop.ErrNotFound) {
		state += fmt.Sprintf("\nhas no customer %q: run `assent shop load FILE`, or choose a --user", env.User.ID)
	} else if err != nil {
		state = err.Error()
	}
	return cli.Intro{Facts: []cli.Fact{{Label: "Shop", Value: state}, limit}}
}

// shopAddress is the value of --shop: a file's absolute path, or a URL.
type shopAddress string

// serverShop also takes what is meant as a server but is no URL, so that a password never becomes a file's name.
var serverShop = regexp.MustCompile(`(?i)://|^postgres(ql)?:|^[^/\\]*:[^/\\]*@|\b(host|password|dbname|user)\s*=`)

// Set leaves a URL unchecked, since the flag parser's errors quote the text.
func (a *shopAddress) Set(text string) error {
	if *a = shopAddress(text); a.IsPath(text) {
		return (*cli.Path)(a).Set(text)
	}
	return nil
}

func (a *shopAddress) String() string        { return string(*a) }
func (*shopAddress) Type() string            { return "shop" }
func (*shopAddress) IsPath(text string) bool { return !serverShop.MatchString(text) }

// dollars is a flag that is typed in dollars and held in cents.
type dollars shop.Cents

var typedDollars = regexp.MustCompile(`^\$?([0-9]{1,9})(?:\.([0-9]{1,2}))?$`)

func (d *dollars) Set(text string) error {
	found := typedDollars.FindStringSubmatch(text)
	if found == nil {
		return fmt.Errorf("%q is not an amount: give dollars with no commas, such as 500 or 99.99", text)
	}
	cents, err := strconv.ParseInt(found[1]+(found[2] + "00")[:2], 10, 64)
	*d = dollars(cents)
	return err
}

func (d *dollars) String() string { return strings.TrimPrefix(shop.Cents(*d).String(), "$") }
func (*dollars) Type() string     { return "dollars" }
