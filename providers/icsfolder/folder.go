// Package icsfolder is a calendar kept as a folder of .ics files.
//
// It reads exports and synchronised folders as they are, and adds each new event as a file of its
// own. Several processes may share one folder.
package icsfolder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

// Options configures a Folder. The zero value works.
type Options struct {
	// OwnerAddresses are the owner's e-mail addresses. An invitation that the owner declined is
	// free time; with no address, every invitation is busy.
	OwnerAddresses []string
}

// Folder is a calendar in a folder. Keep one for as long as you can: it caches parsed files.
type Folder struct {
	dir   string
	cache *cache
}

var _ calendar.Calendar = (*Folder)(nil)

// Open returns the calendar in dir, which must exist: a mistyped path would otherwise pass for an
// empty calendar.
func Open(dir string, options Options) (*Folder, error) {
	if dir == "" {
		return nil, errors.New("no calendar folder was given; name the folder that holds your .ics files")
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("locate the calendar folder %s: %w", dir, err)
	}
	parsing, err := ics.OptionsFor(options.OwnerAddresses)
	if err != nil {
		return nil, err
	}
	if err := checkFolder(absolute); err != nil {
		return nil, err
	}
	return &Folder{dir: absolute, cache: newCache(parsing)}, nil
}

func checkFolder(dir string) error {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the calendar folder %s does not exist; create it or correct the path", dir)
	case err != nil:
		return fmt.Errorf("the calendar folder cannot be reached; check its path and permissions: %w", err)
	case !info.IsDir():
		return fmt.Errorf("%s is a file, not a folder; name the folder that holds your .ics files", dir)
	}
	return nil
}

// Target returns the folder's absolute path.
func (f *Folder) Target() string { return f.dir }

// Busy implements [calendar.Calendar]. A folder that cannot be listed is an error; a file or
// subfolder that cannot be read is a problem.
func (f *Folder) Busy(ctx context.Context, window calendar.Interval, zone *time.Location) (calendar.Availability, error) {
	documents, err := f.cache.documents(ctx, f.dir)
	if err != nil {
		return calendar.Availability{}, err
	}
	return ics.Busy(ctx, window, zone, documents...)
}
