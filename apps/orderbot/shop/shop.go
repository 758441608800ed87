// Package shop is what OrderBot needs from an online shop: its records, and the [Shop] interface
// that stores them. The rules are OrderBot's, so a backend only reads records and commits changes.
//
// Package sqlshop is a Shop on SQLite or PostgreSQL, and package shoptest checks any other.
package shop

import (
	"context"
	"errors"
)

var (
	// ErrNotFound also stands for a record that is another customer's.
	ErrNotFound = errors.New("the shop has no such record")
	// ErrOutOfStock means that a change picks more from a warehouse than it holds.
	ErrOutOfStock = errors.New("the stock has run out")
)

// Account identifies a customer. Customers and orders belong to a tenant; the catalogue is shared.
type Account struct {
	Tenant, ID string
}

// Reader reads a shop. A method that returns one record returns [ErrNotFound] if there is none.
type Reader interface {
	Customer(context.Context, Account) (Customer, error)
	// Order returns one of the customer's own orders.
	Order(ctx context.Context, account Account, id string) (Order, error)
	// Orders returns up to limit of the customer's orders, newest first, after skipping some.
	Orders(ctx context.Context, account Account, skip, limit int) ([]Order, error)
	Products(context.Context, Search) ([]Product, error)
	// Promotions returns those that run on a day, in the order of their codes.
	Promotions(ctx context.Context, on Date) ([]Promotion, error)
}

// Shop is a shop's backend. It is safe for concurrent use.
type Shop interface {
	Reader
	// Commit calls decide and stores its change whole, in a transaction that excludes the
	// customer's other commits. decide reads through that transaction; its error is returned with
	// nothing stored. If the operation has been committed before, Commit only returns its record.
	Commit(ctx context.Context, account Account, operationID string, decide func(Reader) (Change, error)) (Record, error)
	// Committed returns the record of one of the customer's operations, or [ErrNotFound].
	Committed(ctx context.Context, account Account, operationID string) (Record, error)
}

// Search selects up to Limit products, by one of the other fields.
type Search struct {
	// SKUs match exactly.
	SKUs []string
	// Text matches the products whose SKU, name and category together contain all of its [Words].
	// Shorter names come first.
	Text string
	// AlternativesTo matches the others in its category that are in stock, closest in price first.
	AlternativesTo *Product
	Limit          int
}
