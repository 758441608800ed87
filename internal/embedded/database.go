package embedded

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"reflect"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/metrics"
	persistencesql "go.temporal.io/server/common/persistence/sql"
	"go.temporal.io/server/common/persistence/sql/sqlplugin"
	sqliteplugin "go.temporal.io/server/common/persistence/sql/sqlplugin/sqlite"
	"go.temporal.io/server/common/resolver"
)

// drainTimeout bounds the wait for the last query on a database that is closing.
const drainTimeout = 5 * time.Second

// durabilityPragmas put every commit on disk before it is acknowledged.
var durabilityPragmas = map[string]string{"journal_mode": "wal", "synchronous": "2"}

// openings counts the databases opened by this process.
var openings atomic.Uint64

// database is an open SQLite file. A server given config uses exactly this pool.
//
// Temporal's plugin keeps one pool per connection string and never closes it. Holding the pool
// here lets Close fold the log into the file, and cut off the server's last goroutines before
// another process takes the folder.
type database struct {
	config *config.SQL
	pool   *sqlx.DB
}

func openDatabase(ctx context.Context, path string) (*database, error) {
	cfg := connectionConfig(path)
	handle, err := persistencesql.NewSQLAdminDB(sqlplugin.DbKindUnknown, cfg,
		resolver.NewNoopResolver(), log.NewNoopLogger(), metrics.NoopMetricsHandler)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s; check its permissions and that the disk has room, or else restore the folder from a backup: %w", path, err)
	}
	pool, err := poolOf(handle)
	if err != nil {
		return nil, err
	}
	db := &database{config: cfg, pool: pool}
	if err := db.checkDurability(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot use %s: %w", path, err), db.close())
	}
	return db, nil
}

// close returns once the file is closed. The pool's own Close leaves a connection in use open.
func (d *database) close() error {
	if err := d.pool.Close(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	for d.pool.Stats().OpenConnections > 0 {
		if err := pause(ctx, retryInterval); err != nil {
			return fmt.Errorf("a query on the store did not end; it is safe to exit the process: %w", err)
		}
	}
	return nil
}

// checkDurability asks the connection, since SQLite ignores a pragma that it cannot honour.
func (d *database) checkDurability(ctx context.Context) error {
	for pragma, want := range durabilityPragmas {
		var got string
		if err := d.pool.GetContext(ctx, &got, "PRAGMA "+pragma); err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("its %s is %s instead of %s; choose a folder on a local disk", pragma, got, want)
		}
	}
	return nil
}

func connectionConfig(path string) *config.SQL {
	attributes := map[string]string{
		"mode":         "rw",
		"busy_timeout": "5000",
		// SQLite ignores this pragma. It keeps the plugin from handing back a pool that was closed.
		"assent_opening": strconv.FormatUint(openings.Add(1), 10),
	}
	maps.Copy(attributes, durabilityPragmas)
	return &config.SQL{
		PluginName: sqliteplugin.PluginName,
		// The plugin pastes the name into a URI as it stands.
		DatabaseName:      (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(),
		ConnectAttributes: attributes,
	}
}

// poolOf reads the pool from the plugin's handle, which has no method that returns or closes it.
func poolOf(handle sqlplugin.AdminDB) (*sqlx.DB, error) {
	field := reflect.Indirect(reflect.ValueOf(handle)).FieldByName("db")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*sqlx.DB]() {
		return nil, errors.New("this Temporal server's SQLite plugin is not supported; build with the version in assent's go.mod")
	}
	return (*sqlx.DB)(field.UnsafePointer()), nil
}
