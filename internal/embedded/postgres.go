package embedded

import (
	"context"
	"fmt"
	"io/fs"
	"net/netip"

	"github.com/iancoleman/strcase"
	"github.com/jackc/pgx/v5"
	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
	"go.temporal.io/server/schema"
	postgresschema "go.temporal.io/server/schema/postgresql/v12"
)

const (
	// postgresShards is how many transactions can be under way at once. It is recorded in the database.
	postgresShards = 8
	// postgresConnections limits each service's pool, so that all fit in PostgreSQL's default of 100.
	postgresConnections = 10
)

// postgresPart is one of Temporal's two sets of tables. Here they share a database.
type postgresPart struct{ name, version string }

var (
	postgresHistory    = postgresPart{name: "temporal", version: postgresschema.Version}
	postgresVisibility = postgresPart{name: "visibility", version: postgresschema.VisibilityVersion}
)

// OpenPostgres serves the PostgreSQL database at url on that port of 127.0.0.1, or with 0 on a
// free one. In an empty database it creates Temporal's tables and [Namespace]. Only one server at
// a time may use a database: nothing is joined, and nothing stands by.
func OpenPostgres(ctx context.Context, url string, port uint16, options Options) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()

	frontend, err := listenPatiently(ctx, netip.AddrPortFrom(loopback, port), takeoverPatience)
	if err != nil {
		return nil, fmt.Errorf("the Temporal server needs port %d on %s: %w", port, loopback, err)
	}
	s := &Server{address: addressOf(frontend), failed: make(chan error, 1), stopStandby: func() {}}
	at := site{
		name: "PostgreSQL", frontend: frontend,
		release: func() error { return closeListener(frontend) },
		open:    func(ctx context.Context, _ *node) (storage, error) { return openPostgres(ctx, url) },
	}
	if s.node, err = startNode(ctx, at, options, s.fail); err != nil {
		return nil, err
	}
	return s, nil
}

func openPostgres(ctx context.Context, url string) (storage, error) {
	if err := ensureTables(ctx, url); err != nil {
		return storage{}, fmt.Errorf("cannot create Temporal's tables in PostgreSQL: %w", err)
	}
	opened := storage{history: postgresHistory.config(url), visibility: postgresVisibility.config(url), shards: postgresShards}
	return opened, createNamespace(opened.history)
}

// ensureTables works in one transaction, so that the tables are all there or all absent.
func ensureTables(ctx context.Context, url string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var exist bool
	if err := conn.QueryRow(ctx, "SELECT to_regclass('schema_version') IS NOT NULL").Scan(&exist); err != nil || exist {
		return err
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "CREATE TABLE schema_version (version_partition INT, db_name TEXT, curr_version TEXT)"); err != nil {
			return err
		}
		if err := postgresHistory.create(ctx, tx); err != nil {
			return err
		}
		return postgresVisibility.create(ctx, tx)
	})
}

func (p postgresPart) create(ctx context.Context, tx pgx.Tx) error {
	script, err := fs.ReadFile(schema.Assets(), "postgresql/v12/"+p.name+"/schema.sql")
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, string(script)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "INSERT INTO schema_version VALUES (0, $1, $2)", p.name, p.version)
	return err
}

// config names the part where Temporal expects a database, since it finds the version by that name.
func (p postgresPart) config(url string) *config.SQL {
	return &config.SQL{PluginName: postgresql.PluginNamePGX, DatabaseName: p.name, Connect: func(*config.SQL) (*sqlx.DB, error) {
		pool, err := sqlx.Connect("pgx", url)
		if err != nil {
			return nil, err
		}
		pool.SetMaxOpenConns(postgresConnections)
		pool.SetMaxIdleConns(postgresConnections)
		pool.MapperFunc(strcase.ToSnake)
		return pool, nil
	}}
}
