// Package sqlshop keeps a [shop.Shop] in SQLite or PostgreSQL, in tables named shop_*.
//
// Nothing is opened or created before the first use. Several processes may share a database.
package sqlshop

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/assent/assent/apps/orderbot/shop"
)

//go:embed schema.sql
var schema string

// format numbers the layout of the tables.
const format = 1

// connections limits those that one process holds for reading, and on PostgreSQL for writing too.
const connections = 16

// Shop is a shop in a SQL database. It is safe for concurrent use.
type Shop struct {
	reader
	backend
	preparing *semaphore.Weighted
	prepared  atomic.Bool
}

var _ shop.Shop = (*Shop)(nil)

// backend is all that differs between the databases.
type backend struct {
	name          string
	reads, writes *sql.DB
	// begin is the first statement of every transaction.
	begin string
	// lockSchema and lockCommits are statements that hold off, until the transaction ends, other
	// processes' creating the tables and committing changes.
	lockSchema, lockCommits string
}

func newShop(b backend) *Shop {
	s := &Shop{backend: b, preparing: semaphore.NewWeighted(1)}
	s.reader = reader{func(ctx context.Context, query string, arguments ...any) (*sql.Rows, error) {
		if err := s.prepare(ctx); err != nil {
			return nil, err
		}
		return s.reads.QueryContext(ctx, query, arguments...)
	}}
	return s
}

// String says which database this is. It holds no password.
func (s *Shop) String() string { return s.name }

// Close releases the connections.
func (s *Shop) Close() error { return errors.Join(s.reads.Close(), s.writes.Close()) }

// prepare creates the tables if need be. After a failure, the next use tries again.
func (s *Shop) prepare(ctx context.Context) error {
	if s.prepared.Load() {
		return nil
	}
	if err := s.preparing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.preparing.Release(1)
	if s.prepared.Load() {
		return nil
	}
	if err := s.createTables(ctx); err != nil {
		return fmt.Errorf("the shop (%s) cannot be opened: %w", s, err)
	}
	s.prepared.Store(true)
	return nil
}

func (s *Shop) createTables(ctx context.Context) error {
	const readFormat = `SELECT format FROM shop_format`
	var found int
	if s.reads.QueryRowContext(ctx, readFormat).Scan(&found) == nil && found == format {
		return nil // With no lock taken, so that a long load holds up no reader.
	}
	return s.inTransaction(ctx, func(tx transaction) error {
		if err := tx.exec(ctx, s.lockSchema+`; CREATE TABLE IF NOT EXISTS shop_format (format BIGINT NOT NULL)`); err != nil {
			return err
		}
		err := tx.QueryRowContext(ctx, readFormat).Scan(&found)
		if errors.Is(err, sql.ErrNoRows) {
			return tx.exec(ctx, fmt.Sprintf(`%s INSERT INTO shop_format VALUES (%d)`, schema, format))
		} else if err == nil && found != format {
			return fmt.Errorf("its tables have format %d, and this program reads format %d: use the version that made them", found, format)
		}
		return err
	})
}

func (s *Shop) write(ctx context.Context, work func(transaction) error) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	return s.inTransaction(ctx, work)
}
