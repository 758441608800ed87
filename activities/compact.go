package activities

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

const (
	defaultContextTokens = 100_000
	// bytesPerToken is low for prose, because tool results are dense.
	bytesPerToken = 3
	// maxEntries keeps the cost of a step level in a long conversation of short messages.
	maxEntries = 200
)

// room is how many bytes of transcript are kept before older ones are summarised: three quarters
// of what the context leaves beside the prompt and the tools.
func (m modelCall) room() int {
	settings := m.snapshot.Transcript.Settings
	window := cmp.Or(m.contextTokens, defaultContextTokens) * bytesPerToken
	fixed := len(settings.Prompt)
	for _, tool := range settings.Tools {
		fixed += len(tool.Description) + len(tool.Parameters)
	}
	return min(max(window-fixed, window/4)*3/4, schemas.MaxTranscriptBytes/2)
}

// cutAheadOfLimit returns how many entries to summarise before the next answer, if any.
func (m modelCall) cutAheadOfLimit() int {
	transcript := m.snapshot.Transcript
	if transcript.Size() <= m.room() && len(transcript.Entries) <= maxEntries {
		return 0
	}
	return transcript.Cut(min(m.room(), transcript.Size()) / 4)
}

// cutAfterOverflow is for a context that proved smaller than configured.
func (m modelCall) cutAfterOverflow() int {
	return m.snapshot.Transcript.Cut(m.snapshot.Transcript.Size() / 4)
}

// compact summarises the oldest entries. If they overflow the model too, it leaves out their
// older half, and so on.
func (m modelCall) compact(ctx context.Context, removed int) (*schemas.Compaction, error) {
	transcript := m.snapshot.Transcript
	for excerpt := (agent.Excerpt{To: removed, MessageBytes: m.room() / 2}); ; excerpt.From += (removed - excerpt.From + 1) / 2 {
		request := excerpt.Request(transcript)
		response, err := m.model.Generate(ctx, request, func(string) {})
		switch {
		case err == nil && strings.TrimSpace(response.Text) == "":
			return nil, errors.New("it gave an empty summary of the earlier conversation")
		case err == nil:
			compaction := excerpt.Compaction(response.Text)
			compaction.Usage = m.price.Charge(response.Usage)
			return &compaction, nil
		case classify(err).Kind != agent.Overflow || excerpt.From == removed:
			return nil, err
		}
	}
}
