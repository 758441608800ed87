package icsfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/assent/assent/providers/calendar"
)

// receipt records that an operation added its event. It outlives the event, so that a late retry
// cannot bring back what the owner has deleted.
type receipt struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

func (f *Folder) receiptPath(id string) string { return f.statePath(id + ".json") }

// writeReceipt makes the event durable first, so that no receipt survives a power cut without it.
func (f *Folder) writeReceipt(event calendar.Event) error {
	if err := syncFolder(f.dir); err != nil {
		return err
	}
	text, err := json.Marshal(receipt{event.Start, event.End})
	if err != nil {
		return err
	}
	if err := f.publish(f.receiptPath(event.ID), text); err != nil {
		return err
	}
	return syncFolder(f.statePath(""))
}

func (f *Folder) readReceipt(id string) (calendar.Event, error) {
	text, err := os.ReadFile(f.receiptPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return calendar.Event{}, calendar.ErrNotFound
	}
	var r receipt
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil {
		return calendar.Event{}, fmt.Errorf("the receipt %s cannot be read; repair or remove it: %w", f.receiptPath(id), err)
	}
	return calendar.Event{ID: id, Interval: calendar.Interval{Start: r.Start, End: r.End}}, nil
}
