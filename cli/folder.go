package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	ownerOnlyFolder = 0o700
	ownerOnlyFile   = 0o600

	demoFolder = "demo"
)

// dataFolder is the absolute path of the folder that --data names, or of the demo's inside it.
type dataFolder string

func (f dataFolder) keys() string       { return filepath.Join(string(f), "keys") }
func (f dataFolder) log() string        { return filepath.Join(string(f), "assent.log") }
func (f dataFolder) temporal() string   { return filepath.Join(string(f), "temporal") }
func (f dataFolder) profiles() string   { return filepath.Join(string(f), "profiles") }
func (f dataFolder) workerLock() string { return filepath.Join(string(f), "worker.lock") }

// create makes the folder, for its owner only. One that exists and holds files keeps its mode,
// since it may have other uses.
func (f dataFolder) create() error {
	if err := os.MkdirAll(string(f), ownerOnlyFolder); err != nil {
		return f.unusable(err)
	}
	entries, err := os.ReadDir(string(f))
	if err != nil {
		return f.unusable(err)
	}
	if len(entries) == 0 {
		_ = os.Chmod(string(f), ownerOnlyFolder) // A mounted volume may be another user's. Each file is private anyway.
	}
	return nil
}

// hasStore reports whether Temporal has ever run in the folder.
func (f dataFolder) hasStore() (bool, error) {
	_, err := os.Stat(f.temporal())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, f.unusable(err)
	}
	return err == nil, nil
}

func (f dataFolder) unusable(cause error) error {
	return fmt.Errorf("cannot use the data folder %s (%w): give --data a folder that you can write to", f, cause)
}
