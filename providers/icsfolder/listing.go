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
	if l.entries += len(entries); l.entries > MaxEntries {
		return errTooLarge
	}
	for _, e := range mapInParallel(ctx, entries, func(named fs.DirEntry) entry { return examine(dir, named) }) {
		err := l.addEntry(ctx, e)
		if ctx.Err() != nil || errors.Is(err, errTooLarge) {
			return errors.Join(ctx.Err(), err)
		}
		if err != nil {
			l.unreadable = append(l.unreadable, unreadable(e.path, err))
		}
	}
	return nil
}

// entry is what a name in a folder turns out to be. The zero value is of no interest.
type entry struct {
	file
	isCalendar, isPacked bool
	err                  error
}

func examine(dir string, named fs.DirEntry) entry {
	name := strings.ToLower(named.Name())
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	mayBeFolder := named.Type()&(fs.ModeDir|fs.ModeSymlink|fs.ModeIrregular) != 0
	e := entry{file: file{path: filepath.Join(dir, named.Name())}, isCalendar: hasSuffix(".ics")}
	switch {
	case strings.HasPrefix(name, "._"), strings.HasPrefix(name, ".#"): // macOS metadata and editors' locks.
		return entry{}
	case !named.IsDir() && slices.ContainsFunc(packedSuffixes, hasSuffix):
		e.isPacked = true
	case e.isCalendar, mayBeFolder && !strings.HasPrefix(name, "."):
		e.info, e.err = os.Stat(e.path)
	}
	return e
}

func (l *listing) addEntry(ctx context.Context, e entry) error {
	switch {
	case e.isPacked:
		l.skip(e.path, "a calendar is not a plain .ics file; unpack, download or rename it, and remove the original")
	case e.info == nil:
		return e.err
	case e.info.IsDir():
		return l.addFolder(ctx, e.path)
	case e.isCalendar:
		return l.addFile(e.file)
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
