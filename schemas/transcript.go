package schemas

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Role says who a message is from.
type Role string

// The roles in a transcript.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// Message is one message of a model request.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Calls are an assistant's. Each is followed by exactly one tool message.
	Calls []Call `json:"calls,omitempty"`
	// Opaque is whatever the provider needs handed back with an assistant message.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// CallID and Tool say which call a tool message answers.
	CallID string `json:"call_id,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// Entry is a message with what the application knows about it.
type Entry struct {
	Message
	// SentAt is when a user's message was sent.
	SentAt time.Time `json:"sent_at,omitzero"`
	// Notes tell the model what happened between the last turn and this user's message.
	Notes []string `json:"notes,omitempty"`
	// Size is the entry's length as JSON.
	Size int `json:"size"`
}

// Transcript is everything that the model is shown. Apply never changes what an earlier copy
// sees, so copies may be handed to other goroutines.
type Transcript struct {
	Settings Settings `json:"settings,omitzero"`
	// Summary stands for the entries that compaction removed.
	Summary string  `json:"summary,omitempty"`
	Entries []Entry `json:"entries,omitempty"`
	// Ledger lists the latest writes in the application's words, so that no summary can lose one.
	Ledger []string `json:"ledger,omitempty"`
	// CompactedLedger is Ledger as of the last compaction. Only it is shown to the model, which
	// keeps the start of the prompt the same between compactions.
	CompactedLedger []string `json:"compacted_ledger,omitempty"`
	// Notes wait for the next user message.
	Notes []string `json:"notes,omitempty"`
	// Hash covers every change so far, and SettingsHash the settings.
	Hash         string `json:"hash,omitempty"`
	SettingsHash string `json:"settings_hash,omitempty"`
}

const (
	ledgerLines     = 100
	ledgerLineBytes = 400
	hashLength      = 16
)

// Hash identifies the settings.
func (s Settings) Hash() string { return Digest(string(encode(s)))[:hashLength] }

// Apply folds one event into the transcript.
func (t *Transcript) Apply(e Event) {
	switch e.Type {
	case EventConfigured:
		t.Settings, t.SettingsHash = *e.Settings, e.Settings.Hash()
	case EventMessage:
		t.add(Entry{Message: Message{Role: RoleUser, Text: e.Message.Text}, SentAt: e.Message.SentAt, Notes: t.Notes})
		t.Notes = nil
	case EventAnswer:
		if a := e.Answer; a.Text != "" || len(a.Calls) > 0 {
			t.add(Entry{Message: Message{Role: RoleAssistant, Text: a.Text, Calls: a.Calls, Opaque: a.Opaque}})
		}
	case EventToolResult:
		t.add(Entry{Message: Message{Role: RoleTool, Text: e.Result.Content(), CallID: e.Result.CallID, Tool: e.Result.Tool}})
	case EventReceipt:
		t.enter(e.Time, "done: "+e.Receipt.Text)
	case EventWriteUnknown:
		t.enter(e.Time, "outcome unknown: "+e.Notice.Summary)
	case EventWriteResolved:
		line := fmt.Sprintf("an operator found this %s: %s", e.Resolution.Verdict(), e.Resolution.Summary)
		t.enter(e.Time, line)
		t.Notes = append(slices.Clip(t.Notes), Clip(line, ledgerLineBytes))
	case EventCompacted:
		t.Summary, t.CompactedLedger = e.Compaction.Summary, t.Ledger
		t.Entries = slices.Clone(t.Entries[e.Compaction.Removed:])
		t.Hash = Digest(t.Hash, t.Summary)[:hashLength]
	}
}

func (t *Transcript) add(entry Entry) {
	encoded := encode(entry)
	entry.Size = len(encoded)
	t.Entries = append(t.Entries, entry)
	t.Hash = Digest(t.Hash, string(encoded))[:hashLength]
}

func (t *Transcript) enter(at time.Time, line string) {
	t.Ledger = appendRecent(t.Ledger, Clip(at.UTC().Format(time.DateOnly)+" "+line, ledgerLineBytes), ledgerLines)
}

// Size is the length of the entries as JSON.
func (t *Transcript) Size() int {
	size := 0
	for _, entry := range t.Entries {
		size += entry.Size
	}
	return size
}

// Cut returns how many of the oldest entries to remove so that at most keep bytes remain.
// It never parts a call from its result and always leaves the last exchange, so more may remain.
func (t *Transcript) Cut(keep int) int {
	cut, remaining := 0, t.Size()
	for i, entry := range t.Entries {
		if entry.Role != RoleTool {
			cut = i
			if remaining <= keep {
				break
			}
		}
		remaining -= entry.Size
	}
	return cut
}

// appendRecent returns the last limit items of list and item, leaving list as it was.
func appendRecent[T any](list []T, item T, limit int) []T {
	return append(slices.Clip(list[max(0, len(list)+1-limit):]), item)
}
