package sqlshop

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assent/assent/apps/orderbot/shop"
)

// rowsPerStatement keeps round trips few, and SQLite's binding of parameters, which is quadratic, quick.
const rowsPerStatement = 32

// reader reads the shop, through the pool or through a transaction.
type reader struct {
	query func(ctx context.Context, query string, arguments ...any) (*sql.Rows, error)
}

type transaction struct {
	*sql.Tx
	reader
}

func (b backend) inTransaction(ctx context.Context, work func(transaction) error) error {
	// Each statement must see what was committed before the locks were won, whatever the server's default.
	tx, err := b.writes.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It fails after a commit.
	if _, err := tx.ExecContext(ctx, b.begin); err != nil {
		return err
	}
	if err := work(transaction{tx, reader{tx.QueryContext}}); err != nil {
		return err
	}
	return tx.Commit()
}

func (tx transaction) exec(ctx context.Context, statement string, arguments ...any) error {
	_, err := tx.ExecContext(ctx, statement, arguments...)
	return err
}

// update returns none if the statement changes no row.
func (tx transaction) update(ctx context.Context, none error, statement string, arguments ...any) error {
	result, err := tx.ExecContext(ctx, statement, arguments...)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed > 0 {
		return err
	}
	return none
}

// table says how to store rows in one.
type table struct {
	name string
	// key and updated are the columns of a row, in order, with commas between.
	key, updated string
}

// upsert adds the rows, and updates those whose key exists.
func (tx transaction) upsert(ctx context.Context, t table, rows [][]any) error {
	var assignments []string
	for column := range strings.SplitSeq(t.updated, ", ") {
		assignments = append(assignments, column+" = excluded."+column)
	}
	for chunk := range slices.Chunk(rows, rowsPerStatement) {
		var all parameters
		values := make([]string, len(chunk))
		for i, row := range chunk {
			values[i] = list(&all, row)
		}
		statement := fmt.Sprintf(`INSERT INTO %s (%s, %s) VALUES %s ON CONFLICT (%[2]s) DO UPDATE SET %[5]s`,
			t.name, t.key, t.updated, strings.Join(values, ", "), strings.Join(assignments, ", "))
		if err := tx.exec(ctx, statement, all...); err != nil {
			return err
		}
	}
	return nil
}

// parameters collects the arguments of a statement as it is written.
type parameters []any

// add returns the value's placeholder.
func (p *parameters) add(value any) string {
	*p = append(*p, value)
	return "$" + strconv.Itoa(len(*p))
}

// list returns the placeholders of one or more values, in brackets.
func list[T any](p *parameters, values []T) string {
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = p.add(value)
	}
	return "(" + strings.Join(placeholders, ", ") + ")"
}

// scanEach scans each row of a query into the columns of a T, and passes it on.
func scanEach[T any](ctx context.Context, r reader, columns func(*T) []any, use func(T) error, query string, arguments ...any) error {
	rows, err := r.query(ctx, query, arguments...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var row T
		if err := rows.Scan(columns(&row)...); err != nil {
			return err
		}
		if err := use(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

func collect[T any](ctx context.Context, r reader, columns func(*T) []any, query string, arguments ...any) (all []T, err error) {
	err = scanEach(ctx, r, columns, func(row T) error { all = append(all, row); return nil }, query, arguments...)
	return all, err
}

func oneColumn[T any](value *T) []any { return []any{value} }

func first[T any](all []T, err error) (one T, _ error) {
	if err != nil {
		return one, err
	} else if len(all) == 0 {
		return one, shop.ErrNotFound
	}
	return all[0], nil
}

// fromJSON scans a column of JSON into a value.
type fromJSON struct{ into any }

func (j fromJSON) Scan(column any) error {
	text, _ := column.(string) // Anything else is reported as empty JSON.
	return json.Unmarshal([]byte(text), j.into)
}
