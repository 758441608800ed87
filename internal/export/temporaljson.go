package export

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/internal/keys"
)

// ErrNoKey is wrapped by the error for a history that no key at hand opens.
var ErrNoKey = errors.New("it is a history in Temporal's JSON, which is encrypted")

// openHistory reads one run, as Temporal's command line and web pages save it.
func openHistory(content io.Reader, ring keys.Ring) (File, error) {
	whole, err := io.ReadAll(io.LimitReader(content, maxRunBytes+1))
	if err != nil {
		return File{}, err
	}
	if len(whole) > maxRunBytes {
		return File{}, fmt.Errorf("it is over the limit of %d MiB for one run", maxRunBytes>>20)
	}
	recorded, err := client.HistoryFromJSON(bytes.NewReader(whole), client.HistoryJSONOptions{})
	if err != nil {
		return File{}, fmt.Errorf("it is not a whole history in Temporal's JSON (%w): save it again", err)
	}
	for i, event := range recorded.GetEvents() {
		if event.GetEventId() != int64(i+1) {
			return File{}, fmt.Errorf("history event %d is missing or out of place: save the whole history again, oldest event first", i+1)
		}
	}
	if err := decrypt(recorded, ring); errors.Is(err, keys.ErrUnknown) {
		return File{}, fmt.Errorf("%w: %w", ErrNoKey, err)
	} else if err != nil {
		return File{}, err
	}
	if i := slices.IndexFunc(recorded.GetEvents(), altered); i >= 0 {
		return File{}, fmt.Errorf("history event %d is not as assent encrypted it: it was edited, or saved through a codec. Save a conversation's history as Temporal stores it", i+1)
	}
	return File{Level: Sealed, Runs: func(yield func(*historypb.History, error) bool) { yield(recorded, nil) }}, nil
}

// altered reports whether something that only assent writes failed to decrypt. Anyone may signal.
func altered(event *historypb.HistoryEvent) bool {
	own := append(slices.Collect(maps.Values(event.GetMarkerRecordedEventAttributes().GetDetails())),
		event.GetWorkflowExecutionStartedEventAttributes().GetInput(),
		event.GetActivityTaskScheduledEventAttributes().GetInput(),
		event.GetActivityTaskCompletedEventAttributes().GetResult(),
	)
	for _, payloads := range own {
		for _, payload := range payloads.GetPayloads() {
			if string(payload.GetMetadata()[converter.MetadataEncoding]) == foreign {
				return true
			}
		}
	}
	return false
}
