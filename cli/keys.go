package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/starter"
)

// clusterKeys returns the keys in ASSENT_KEYS. None is made up: every process on a cluster needs
// the same ones.
func clusterKeys() ([]string, error) {
	secrets := strings.Fields(strings.ReplaceAll(os.Getenv("ASSENT_KEYS"), ",", " "))
	if _, err := keys.Parse(secrets); err != nil {
		return nil, fmt.Errorf("TEMPORAL_ADDRESS is set, so ASSENT_KEYS must hold the keys, separated by commas: %w", err)
	}
	return secrets, nil
}

// loadKeys returns the folder's keys, and makes one if the folder has no store yet.
func (f dataFolder) loadKeys() ([]string, error) {
	// Keys are made before the store, so looking in the other order could mistake another
	// command's first start for a loss.
	stored, err := f.hasStore()
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(f.keys())
	if errors.Is(err, fs.ErrNotExist) {
		if stored {
			return nil, fmt.Errorf("the keys file %s is gone, and the conversations beside it cannot be read without it: "+
				"restore it from a backup, or start afresh with another --data", f.keys())
		}
		if err = createOnce(f.keys(), starter.NewKey()+"\n"); err == nil {
			content, err = os.ReadFile(f.keys())
		}
	}
	if err != nil {
		return nil, f.unusable(err)
	}
	secrets := strings.Fields(string(content))
	if _, err := keys.Parse(secrets); err != nil {
		return nil, fmt.Errorf("the keys file %s is damaged: it must hold one base64 key of 32 bytes on each line; restore it from a backup", f.keys())
	}
	return secrets, nil
}

// createOnce puts a whole, owner-only file on disk, unless another process gets there first.
func createOnce(path, content string) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".keys-*")
	if err != nil {
		return err
	}
	_, err = draft.WriteString(content)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		// Unlike a rename, a link never replaces a file.
		if err = os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(draft.Name()), syncFolder(filepath.Dir(path)))
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
