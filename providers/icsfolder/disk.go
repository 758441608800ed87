package icsfolder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/assent/assent/providers/internal/booking"
)

const (
	// stateFolder holds the lock, the draft and the receipts. Being hidden, it is never listed.
	stateFolder = ".assent"
	lockPoll    = 5 * time.Millisecond
	// The umask narrows these, as it does for any file that the owner saves.
	fileMode   = 0o666
	folderMode = 0o777
)

func (f *Folder) statePath(name string) string { return filepath.Join(f.dir, stateFolder, name) }

// lock excludes every other writer, in this process or another. It ends with the process.
func (f *Folder) lock(ctx context.Context) (unlock func(), err error) {
	if err := checkFolder(f.dir); err != nil {
		return nil, booking.Refusal(err)
	}
	if err := os.Mkdir(f.statePath(""), folderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, writeFailure(err)
	}
	held := flock.New(f.statePath("lock"), flock.SetPermissions(fileMode))
	if _, err := held.TryLockContext(ctx, lockPoll); err != nil {
		return nil, writeFailure(err)
	}
	return func() { _ = held.Unlock() }, nil
}

// publish makes a file appear whole or not at all. The caller holds the lock, so one name serves
// for every draft, and the next write clears away whatever a crash leaves.
func (f *Folder) publish(path string, text []byte) error {
	draftPath := f.statePath("draft")
	if err := os.Remove(draftPath); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.OpenFile(draftPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draftPath, path)
}

func probe(dir string) error {
	made, err := os.CreateTemp(dir, ".assent-probe-*")
	if err != nil {
		return err
	}
	return errors.Join(made.Close(), os.Remove(made.Name()))
}

// syncFolder makes the names in dir survive a power cut, where the system offers that.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	err = folder.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		err = nil
	}
	return errors.Join(err, folder.Close())
}

// writeFailure tells a refusal apart from a failure that may pass, such as a full disk.
func writeFailure(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return booking.Refusal(fmt.Errorf("make the folder writable or choose another: %w", err))
	}
	return fmt.Errorf("write to the calendar folder: %w", err)
}
