package embedded

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const (
	stampFile = "stamp.json"

	// storeFormat changes with the store's layout, shard count or cluster name.
	storeFormat = 1
)

// stamp says which builds can open a store. Temporal neither checks nor migrates a SQLite file, and
// its visibility schema changes under one version label, so the schema's text is what identifies it.
type stamp struct {
	Format int    `json:"format"`
	Schema string `json:"schema"`
}

func (s stamp) String() string {
	return fmt.Sprintf("format %d with Temporal schema %.12s", s.Format, s.Schema)
}

func currentStamp() (stamp, error) {
	hash := sha256.New()
	for _, file := range []databaseFile{historyFile, visibilityFile} {
		script, err := file.schema()
		if err != nil {
			return stamp{}, err
		}
		hash.Write(script)
	}
	return stamp{Format: storeFormat, Schema: hex.EncodeToString(hash.Sum(nil))}, nil
}

func encodeCurrentStamp() ([]byte, error) {
	current, err := currentStamp()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(current)
	return append(text, '\n'), err
}

// checkStamp refuses a store that this build cannot open. A folder with no store passes. It only reads.
func (f folder) checkStamp() error {
	if exists, err := f.hasStore(); err != nil || !exists {
		return err
	}
	want, err := currentStamp()
	if err != nil {
		return err
	}
	found, err := f.readStamp()
	if err != nil {
		return fmt.Errorf("the store in %s has no readable stamp; restore it from a backup or choose another folder: %w", f, err)
	}
	if found != want {
		return fmt.Errorf("the store in %s has %s, but this version of assent needs %s; "+
			"open it with the version that wrote it, or choose another folder", f, found, want)
	}
	return nil
}

func (f folder) readStamp() (found stamp, err error) {
	text, err := os.ReadFile(f.path(storeFolder, stampFile))
	if err != nil {
		return stamp{}, err
	}
	err = json.Unmarshal(text, &found)
	return found, err
}

func (f folder) hasStore() (bool, error) {
	_, err := os.Stat(f.path(storeFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("cannot read the data folder %s; make it readable or choose another folder: %w", f, err)
	}
	return err == nil, nil
}
