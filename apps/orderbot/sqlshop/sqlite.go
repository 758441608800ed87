package sqlshop

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // Registers the driver.
)

// SQLite returns the shop in a file. The first use creates it, and its folder, for their owner only.
func SQLite(path string) (*Shop, error) {
	address := "file:" + url.PathEscape(path) +
		"?_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)"
	reads, readsErr := sql.Open("sqlite", address)
	writes, writesErr := sql.Open("sqlite", address)
	if err := errors.Join(readsErr, writesErr); err != nil {
		return nil, err
	}
	reads.SetMaxOpenConns(connections)
	reads.SetMaxIdleConns(connections)
	writes.SetMaxOpenConns(1)  // Writers queue here, in place of polling the file's lock.
	const nothing = `SELECT 1` // An immediate transaction already excludes every other.
	return newShop(backend{
		name: path, reads: reads, writes: writes, begin: nothing, lockSchema: nothing, lockCommits: nothing,
		create: func() error { return createPrivate(path) },
	}), nil
}

// createPrivate never opens a file that exists: closing it would drop this process's locks on it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}
