package embedded

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	ownerOnlyFolder = 0o700
	ownerOnlyFile   = 0o600
)

// folder is the absolute path of a data folder.
type folder string

// openFolder creates dir if it is missing. It refuses a store with another stamp before writing anything.
func openFolder(dir string) (folder, error) {
	if dir == "" {
		return "", errors.New("the data folder has no name; give the path of a folder")
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", fmt.Errorf("cannot locate the data folder %s; give an absolute path: %w", dir, err)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return "", fmt.Errorf("the data folder %s is a file; move it away or choose another folder", path)
	}
	f := folder(path)
	if err := os.MkdirAll(path, ownerOnlyFolder); err != nil {
		return "", f.unwritable(err)
	}
	return f, f.checkStamp()
}

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) unwritable(cause error) error {
	return fmt.Errorf("cannot write to the data folder %s; make it writable or choose another folder: %w", f, cause)
}
