package profile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// MaxFileBytes is the size of the largest profile that a [Folder] keeps.
const MaxFileBytes = 64 << 10

const (
	ownerOnlyFolder = 0o700
	ownerOnlyFile   = 0o600
	lockInterval    = 10 * time.Millisecond
)

// Folder is a [Store] with one JSON file for each user, which only the folder's owner can read.
// The files are not encrypted. Several processes may share the folder.
type Folder struct {
	// Dir is created at the first update.
	Dir string
	// Initial is the profile of a user for whom nothing was ever saved.
	Initial agent.Profile
}

var _ Store = Folder{}

// path is a digest, so that no id can name a file outside the folder.
func (f Folder) path(user agent.User) string {
	return filepath.Join(f.Dir, schemas.Digest(user.Tenant, user.ID)[:32]+".json")
}

// Load implements [Store]. A damaged file is an error, never an empty profile.
func (f Folder) Load(_ context.Context, user agent.User) (agent.Profile, error) {
	stored := agent.Profile{}
	content, err := readUpTo(f.path(user), MaxFileBytes+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		maps.Copy(stored, f.Initial)
	case err != nil:
		return nil, fmt.Errorf("read the profile: %w", err)
	case len(content) > MaxFileBytes || json.Unmarshal(content, &stored) != nil || stored == nil:
		return nil, fmt.Errorf("the profile %s is damaged: delete the file, and set the profile again", f.path(user))
	}
	return stored, nil
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// Update implements [Store].
func (f Folder) Update(ctx context.Context, user agent.User, change func(agent.Profile) error) error {
	if err := os.MkdirAll(f.Dir, ownerOnlyFolder); err != nil {
		return f.unwritable(err)
	}
	lock := flock.New(filepath.Join(f.Dir, "lock"), flock.SetPermissions(ownerOnlyFile))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return f.unwritable(err)
	}
	stored, err := f.Load(ctx, user)
	if err != nil {
		return err
	}
	if err := change(stored); err != nil {
		return err
	}
	content, _ := json.MarshalIndent(stored, "", "  ") // A map of strings always marshals.
	if len(content) > MaxFileBytes {
		return fmt.Errorf("the profile is %d bytes, and the limit is %d: store less in it", len(content), MaxFileBytes)
	}
	if err := f.replace(f.path(user), content); err != nil {
		return f.unwritable(err)
	}
	return nil
}

// replace renames a finished draft over the file, so that no reader sees part of one.
func (f Folder) replace(path string, content []byte) error {
	draft, err := os.CreateTemp(f.Dir, ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	if folder, err := os.Open(f.Dir); err == nil {
		_ = errors.Join(folder.Sync(), folder.Close()) // Not every system can sync a folder.
	}
	return nil
}

func (f Folder) unwritable(cause error) error {
	return fmt.Errorf("the profile could not be saved (%w): check that %s can be written to", cause, f.Dir)
}
