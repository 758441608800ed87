package icsfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
	"github.com/assent/assent/providers/internal/booking"
)

// CheckWritable implements [calendar.Calendar] by making and removing a hidden file.
func (f *Folder) CheckWritable(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := checkFolder(f.dir); err != nil {
		return booking.Refusal(err)
	}
	if err := probe(f.dir); err != nil {
		return writeFailure(err)
	}
	if err := probe(f.statePath("")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return writeFailure(err)
	}
	return nil
}

// Create implements [calendar.Calendar]. The operation id is 32 lower-case hexadecimal characters,
// and becomes the event's UID and file name.
//
// An event that overlaps busy time is refused with [calendar.ErrConflict]. One that is not valid,
// or whose time cannot be shown to be free, is refused with [calendar.ErrForbidden].
func (f *Folder) Create(ctx context.Context, operationID string, event calendar.NewEvent) (calendar.Event, error) {
	if err := booking.CheckOperationID(operationID); err != nil {
		return calendar.Event{}, booking.Refusal(err)
	}
	unlock, err := f.lock(ctx)
	if err != nil {
		return calendar.Event{}, err
	}
	defer unlock()
	if first, err := f.readReceipt(operationID); !errors.Is(err, calendar.ErrNotFound) {
		return first, err
	}
	created, err := f.addUnlessPresent(ctx, operationID, event)
	if err != nil {
		return calendar.Event{}, err
	}
	if err := f.writeReceipt(created); err != nil {
		return calendar.Event{}, fmt.Errorf("the event was added but not recorded; try again: %w", err)
	}
	return created, nil
}

func (f *Folder) addUnlessPresent(ctx context.Context, id string, event calendar.NewEvent) (calendar.Event, error) {
	documents, err := f.cache.documents(ctx, f.dir)
	if err != nil {
		return calendar.Event{}, err
	}
	if first, err := f.findIn(documents, id); !errors.Is(err, calendar.ErrNotFound) {
		return first, err
	}
	if event, err = booking.Prepare(event); err != nil {
		return calendar.Event{}, err
	}
	text, err := ics.Encode(id, event, time.Now())
	if err != nil {
		return calendar.Event{}, booking.Refusal(err)
	}
	if err := booking.CheckFree(ics.Busy(ctx, event.Interval, event.Zone, documents...)); err != nil {
		return calendar.Event{}, err
	}
	if err := f.publish(f.eventPath(id), text); err != nil {
		return calendar.Event{}, writeFailure(err)
	}
	return calendar.Event{ID: id, Interval: event.Interval}, nil
}

// Find implements [calendar.Calendar]. It returns the event as it was added, even if the owner has
// since changed or deleted it.
func (f *Folder) Find(ctx context.Context, operationID string) (calendar.Event, error) {
	if err := cmp.Or(ctx.Err(), booking.CheckOperationID(operationID)); err != nil {
		return calendar.Event{}, err
	}
	if first, err := f.readReceipt(operationID); !errors.Is(err, calendar.ErrNotFound) {
		return first, err
	}
	documents, err := f.cache.documents(ctx, f.dir)
	if err != nil {
		return calendar.Event{}, err
	}
	return f.findIn(documents, operationID)
}

// findIn goes by UID, since a syncer may have renamed or moved the file.
func (f *Folder) findIn(documents []*ics.Document, id string) (calendar.Event, error) {
	for _, document := range documents {
		if event, found := document.Event(id); found {
			return event, nil
		}
	}
	if _, err := os.Lstat(f.eventPath(id)); !errors.Is(err, fs.ErrNotExist) {
		return calendar.Event{}, fmt.Errorf("%s may hold the event but could not be read; try again, or repair the file", f.eventPath(id))
	}
	return calendar.Event{}, calendar.ErrNotFound
}

func (f *Folder) eventPath(id string) string { return filepath.Join(f.dir, id+".ics") }
