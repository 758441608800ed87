package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/schema"
	"go.temporal.io/server/schema/sqlite"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/assent/assent/schemas"
)

const (
	storeFolder = "store"
	draftFolder = "store.tmp"

	// retention is how long a closed run is kept: 50 years.
	retention = 50 * 8766 * time.Hour
)

// databaseFile is one of the store's SQLite files. There are two, with a connection each, so that
// indexing and listing never hold up a workflow's next step.
type databaseFile struct {
	name       string
	schemaPath string
}

var (
	historyFile    = databaseFile{name: "history.db", schemaPath: "sqlite/v3/temporal/schema.sql"}
	visibilityFile = databaseFile{name: "visibility.db", schemaPath: "sqlite/v3/visibility/schema.sql"}
)

func (d databaseFile) schema() ([]byte, error) {
	return fs.ReadFile(schema.Assets(), d.schemaPath)
}

func (f folder) openStore(ctx context.Context, n *node) (storage, error) {
	if err := f.ensureStore(ctx); err != nil {
		return storage{}, err
	}
	history, err := openDatabase(ctx, f.path(storeFolder, historyFile.name))
	if err != nil {
		return storage{}, err
	}
	n.onStop(history.close)
	visibility, err := openDatabase(ctx, f.path(storeFolder, visibilityFile.name))
	if err != nil {
		return storage{}, err
	}
	n.onStop(visibility.close)
	return storage{history: history.config, visibility: visibility.config, shards: historyShards}, nil
}

// ensureStore builds the store if there is none. The caller holds the lease.
func (f folder) ensureStore(ctx context.Context) error {
	exists, err := f.hasStore()
	if err != nil {
		return err
	}
	if exists {
		return f.checkStamp()
	}
	if err := f.createStore(ctx); err != nil {
		return fmt.Errorf("cannot create a store in %s; check that it is writable and that the disk has room: %w", f, err)
	}
	return nil
}

// createStore builds under another name and renames, so that a store is whole or absent.
func (f folder) createStore(ctx context.Context) error {
	draft := f.path(draftFolder)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, ownerOnlyFolder); err != nil {
		return err
	}
	if err := fillStore(ctx, draft); err != nil {
		return err
	}
	if err := os.Rename(draft, f.path(storeFolder)); err != nil {
		return err
	}
	return syncFolder(string(f))
}

func fillStore(ctx context.Context, dir string) error {
	if err := createDatabase(ctx, dir, historyFile, createNamespace); err != nil {
		return err
	}
	if err := createDatabase(ctx, dir, visibilityFile, func(*config.SQL) error { return nil }); err != nil {
		return err
	}
	text, err := encodeCurrentStamp()
	if err != nil {
		return err
	}
	if err := writeDurably(filepath.Join(dir, stampFile), text); err != nil {
		return err
	}
	return syncFolder(dir)
}

func createDatabase(ctx context.Context, dir string, file databaseFile, seed func(*config.SQL) error) (err error) {
	script, err := file.schema()
	if err != nil {
		return err
	}
	// SQLite gives a database's journal files the permissions of the database.
	path := filepath.Join(dir, file.name)
	if err := os.WriteFile(path, nil, ownerOnlyFile); err != nil {
		return err
	}
	db, err := openDatabase(ctx, path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.close()) }()
	if _, err := db.pool.ExecContext(ctx, "BEGIN;\n"+string(script)+"\nCOMMIT;"); err != nil {
		return err
	}
	return seed(db.config)
}

// createNamespace does nothing if the namespace exists. It works on any SQL database.
func createNamespace(db *config.SQL) error {
	// Added later, the attribute would take seconds to become usable.
	attributes := map[string]enums.IndexedValueType{schemas.IndexAttribute: enums.INDEXED_VALUE_TYPE_KEYWORD_LIST}
	namespace, err := sqlite.NewNamespaceConfig(clusterName, Namespace, false, attributes)
	if err != nil {
		return err
	}
	namespace.Detail.Config.Retention = durationpb.New(retention)
	return sqlite.CreateNamespaces(db, namespace)
}

func writeDurably(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnlyFile)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}

// syncFolder makes a folder's entries survive a power cut. Windows has no such call.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
