package icsfolder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assent/assent/providers/calendar/ics"
)

const (
	// MaxEntries is the number of files and subfolders, of any kind, that one read looks at.
	MaxEntries = 500_000
	// MaxBytes is the total size of the .ics files that one read takes in.
	MaxBytes = 1 << 30
)

// packedSuffixes mark calendars in a form that is not read: Google's export, a compressed file,
// another extension, and the stub that iCloud Drive leaves for a file it has evicted.
var packedSuffixes = []string{".ical.zip", ".ics.zip", ".ics.gz", ".ical", ".ics.icloud"}

var errTooLarge = errors.New("the folder is too large")

// file is an .ics file as it was when listed.
type file struct {
	path string
	info fs.FileInfo
}

// listing is the calendar files under a folder, and stand-ins for what could not be listed.
type listing struct {
	files      []file
	unreadable []*ics.Document
	// visited holds real paths, so that a loop of symbolic links ends.
	visited map[string]bool
	entries int
	bytes   int64
}

func list(ctx context.Context, dir string) (*listing, error) {
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	l := &listing{visited: map[string]bool{}}
	err := l.addFolder(ctx, dir)
	if errors.Is(err, errTooLarge) {
		cause := fmt.Sprintf("the folder holds more than %d entries or %d MiB of calendars; keep only current calendars in it",
			MaxEntries, MaxBytes>>20)
		return &listing{unreadable: []*ics.Document{ics.Unreadable(dir, cause)}}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("list the calendar folder: %w", err)
	}
	return l, nil
}

func (l *listing) addFolder(ctx context.Context, dir string) error {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil || l.visited[resolved] {
		return err
	}
	l.visited[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	l.entries += len(entries)
	for _, entry := range entries {
		if l.entries > MaxEntries {
			return errTooLarge
		}
		path := filepath.Join(dir, entry.Name())
		err := l.addEntry(ctx, path, entry)
		if ctx.Err() != nil || errors.Is(err, errTooLarge) {
			return errors.Join(ctx.Err(), err)
		}
		if err != nil {
			l.unreadable = append(l.unreadable, unreadable(path, err))
		}
	}
	return nil
}

func (l *listing) addEntry(ctx context.Context, path string, entry fs.DirEntry) error {
	name := strings.ToLower(entry.Name())
	isCalendar, hidden := strings.HasSuffix(name, ".ics"), strings.HasPrefix(name, ".")
	mayBeFolder := entry.Type()&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) != 0
	switch {
	case strings.HasPrefix(name, "._"), strings.HasPrefix(name, ".#"): // macOS metadata and editors' locks.
		return nil
	case !entry.IsDir() && slices.ContainsFunc(packedSuffixes, func(s string) bool { return strings.HasSuffix(name, s) }):
		l.skip(path, "a calendar is not a plain .ics file; unpack, download or rename it, and remove the original")
		return nil
	case !isCalendar && (hidden || !mayBeFolder):
		return nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return l.addFolder(ctx, path)
	case isCalendar:
		return l.addFile(file{path, info})
	}
	return nil
}

func (l *listing) addFile(f file) error {
	switch {
	case !f.info.Mode().IsRegular():
		l.skip(f.path, "an .ics entry is a pipe or device, not a file; remove it")
	case f.info.Size() > ics.MaxBytes:
		l.skip(f.path, fmt.Sprintf("a file is larger than %d MiB; split it", ics.MaxBytes>>20))
	default:
		l.files = append(l.files, f)
		l.bytes += f.info.Size()
	}
	if l.bytes > MaxBytes {
		return errTooLarge
	}
	return nil
}

func (l *listing) skip(path, cause string) {
	l.unreadable = append(l.unreadable, ics.Unreadable(path, cause))
}

// unreadable does not pass on the error's text, which holds the file's name.
func unreadable(path string, err error) *ics.Document {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return ics.Unreadable(path, "a file or subfolder may not be read; grant read permission")
	case errors.Is(err, fs.ErrNotExist):
		return ics.Unreadable(path, "a link leads nowhere, or a file vanished during the read; repair the link or try again")
	}
	return ics.Unreadable(path, "a file or subfolder could not be read; check the disk and any links")
}
