// Package sqlitefile opens the SQLite files of the apps.
package sqlitefile

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
)

const options = "?_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)"

// Open returns a pool of connections to a file. The first use creates it, and its folder, for
// their owner only. A transaction excludes every other, also those of other processes, and
// a commit is synced to disk.
func Open(path string, connections int) *sql.DB {
	db := sql.OpenDB(file(path))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

type file string

func (file) Driver() driver.Driver { return &sqlite.Driver{} }

func (f file) Connect(context.Context) (driver.Conn, error) {
	if _, err := os.Stat(string(f)); errors.Is(err, fs.ErrNotExist) {
		if err := f.create(); err != nil {
			return nil, err
		}
	}
	return f.open()
}

func (f file) open() (driver.Conn, error) {
	return f.Driver().Open("file:" + url.PathEscape(string(f)) + options)
}

// create puts a finished file in place, since two connections that switch one file to WAL at once
// fail without waiting for each other.
func (f file) create() error {
	dir := filepath.Dir(string(f))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".new-*.db")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	connection, err := file(draft.Name()).open()
	if err != nil {
		return err
	}
	if err := connection.Close(); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), string(f)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
