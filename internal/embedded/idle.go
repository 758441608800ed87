package embedded

import (
	"context"
	"errors"
)

// ErrInUse means that a process is serving the folder.
var ErrInUse = errors.New("a running command is using the data folder")

// WhileIdle runs do while no process serves the store in dir, so that its files can be copied.
// Processes that open the folder meanwhile wait. If one is serving, the error is [ErrInUse].
func WhileIdle(ctx context.Context, dir string, do func() error) error {
	f := folder(dir)
	claiming, err := f.lockClaims(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = claiming.Unlock() }()
	serving := f.newLock(serveLockFile)
	if free, err := serving.TryLock(); err != nil {
		return f.unwritable(err)
	} else if !free {
		return ErrInUse
	}
	defer func() { _ = serving.Unlock() }()
	return do()
}
