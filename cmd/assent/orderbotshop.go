package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/apps/orderbot/sqlshop"
	"github.com/assent/assent/cli"
)

func (s *orderbotSetup) shopCommand() cli.Command {
	return cli.Command{Use: "shop", Short: "Load OrderBot's shop, or list what it has done", Subcommands: []cli.Command{
		{Use: "load FILE", Short: "Add or update warehouses, products, promotions, customers and orders from JSON", Args: 1, Run: s.withStore(s.load)},
		{Use: "changes", Short: "Print every return and discount as a line of JSON, oldest first", Run: s.withStore(printChanges)},
	}}
}

func (s *orderbotSetup) withStore(run func(context.Context, cli.Invocation, *sqlshop.Shop) error) func(context.Context, cli.Invocation) error {
	return func(ctx context.Context, call cli.Invocation) error {
		store, err := s.open(call.Env)
		if err != nil {
			return err
		}
		return errors.Join(run(ctx, call, store), store.Close())
	}
}

func (s *orderbotSetup) load(ctx context.Context, call cli.Invocation, store *sqlshop.Shop) error {
	if s.hasSamples(call.Env) {
		return errors.New("the demo's own shop holds only samples: leave out --demo, or name another with --shop")
	}
	file, err := os.Open(call.Args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := shop.ReadData(file)
	if err == nil {
		err = store.Load(ctx, data)
	}
	if err != nil {
		return fmt.Errorf("%s was not loaded: %w", file.Name(), err)
	}
	_, err = fmt.Fprintf(call.Stdout, "Loaded into %s\nWarehouses: %d. Products: %d. Promotions: %d. Customers: %d. Orders: %d.\n",
		store, len(data.Warehouses), len(data.Products), len(data.Promotions), len(data.Customers), len(data.Orders))
	return err
}

func printChanges(ctx context.Context, call cli.Invocation, store *sqlshop.Shop) error {
	out := bufio.NewWriter(call.Stdout)
	lines := json.NewEncoder(out)
	return errors.Join(store.Operations(ctx, func(operation sqlshop.Operation) error { return lines.Encode(operation) }), out.Flush())
}
