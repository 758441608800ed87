package sqlshop

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresURL allows "@" only before the host. Elsewhere it means that a password holds an
// unescaped "/", "?" or "#", and would be read, and quoted in errors, as the database's name.
var postgresURL = regexp.MustCompile(`^postgres(ql)?://([^/?#]*@)?[^@]*$`)

// Postgres returns the shop in the database at a URL, which libpq's PG* variables complete.
// No error holds the password.
func Postgres(url string) (*Shop, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil || !postgresURL.MatchString(url) {
		return nil, errors.New("that is not a usable PostgreSQL URL: write postgres://USER@HOST:5432/DATABASE, " +
			"check any parameters and the files that they name, and put the password in PGPASSWORD or percent-encode it")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return newShop(backend{
		name:  fmt.Sprintf("PostgreSQL at %s:%d/%s", config.Host, config.Port, config.Database),
		reads: db, writes: db,
		// A worker that freezes in a transaction must not keep its locks for ever. And a plan made
		// while a table was small must not scan it for each row of a large load.
		begin:       `SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL enable_seqscan = off`,
		lockSchema:  `SELECT pg_advisory_xact_lock(hashtext('shop_format'))`,
		lockCommits: `LOCK TABLE shop_customers IN EXCLUSIVE MODE`,
	}), nil
}
