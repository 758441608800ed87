package icsfolder

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/assent/assent/providers/calendar/ics"
)

// Two edits within one tick of the file system's clock get the same timestamp, so a file is cached
// only once its last change is older than a tick. Whole seconds betray a coarse clock.
const (
	fineTick   = 50 * time.Millisecond
	coarseTick = 3 * time.Second
)

// cache holds parsed files for as long as they are unchanged.
type cache struct {
	options ics.Options
	// turn is a lock that a caller can give up waiting for. It guards parsed.
	turn   chan struct{}
	parsed map[string]parsedFile
}

type parsedFile struct {
	info     fs.FileInfo
	document *ics.Document
}

func newCache(options ics.Options) *cache {
	return &cache{options: options, turn: make(chan struct{}, 1), parsed: map[string]parsedFile{}}
}

// documents returns everything under dir as it is now.
func (c *cache) documents(ctx context.Context, dir string) ([]*ics.Document, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	began := time.Now()
	found, err := list(ctx, dir)
	if err != nil {
		return nil, err
	}
	loaded := mapInParallel(ctx, found.files, func(f file) parsedFile { return c.load(ctx, f, began) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	clear(c.parsed)
	documents := slices.Grow(found.unreadable, len(loaded))
	for i, parsed := range loaded {
		documents = append(documents, parsed.document)
		if parsed.info != nil {
			c.parsed[found.files[i].path] = parsed
		}
	}
	return documents, nil
}

// load leaves out the info of a result that must not be cached.
func (c *cache) load(ctx context.Context, f file, listed time.Time) parsedFile {
	if known, cached := c.parsed[f.path]; cached && unchanged(known.info, f.info) {
		return known
	}
	document, err := parseFile(ctx, f.path, c.options)
	switch {
	case err != nil:
		return parsedFile{document: unreadable(f.path, err)}
	case !settled(f.info, listed):
		return parsedFile{document: document}
	}
	return parsedFile{f.info, document}
}

func parseFile(ctx context.Context, path string, options ics.Options) (*ics.Document, error) {
	text, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = text.Close() }()
	return ics.Parse(ctx, path, text, options)
}

func unchanged(old, now fs.FileInfo) bool {
	return os.SameFile(old, now) && old.Size() == now.Size() &&
		old.ModTime().Equal(now.ModTime()) && changeTime(old).Equal(changeTime(now))
}

func settled(info fs.FileInfo, now time.Time) bool {
	changed := changeTime(info)
	if changed.Nanosecond() == 0 {
		return now.Sub(changed) > coarseTick
	}
	return now.Sub(changed) > fineTick
}
