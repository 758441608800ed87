package schemas

import (
	"cmp"
	"time"
)

// Fixed limits. Together they keep every payload under Temporal's 2 MiB.
const (
	// MaxMessageBytes limits one user message.
	MaxMessageBytes = 32 << 10
	// MaxNameBytes limits a tenant, a user id, a conversation key and an input id.
	MaxNameBytes = 256
	// MaxProfileBytes limits the keys and values of a profile, together.
	MaxProfileBytes = 4 << 10
	// MaxQueuedMessages limits the messages that wait behind a running turn.
	MaxQueuedMessages = 20
	// MaxAnswerBytes limits one model answer with its calls, as JSON.
	MaxAnswerBytes = 256 << 10
	// MaxArgumentBytes limits the arguments of one call.
	MaxArgumentBytes = 32 << 10
	// MaxResultBytes limits the results of one step's reads, which share it equally.
	MaxResultBytes = 256 << 10
	// MaxWriteResultBytes limits the result of a write.
	MaxWriteResultBytes = 16 << 10
	// MaxSummaryBytes limits the summary of a proposal, a receipt's text and an error's message.
	MaxSummaryBytes = 8 << 10
	// MaxSettingsBytes limits an agent's prompt and tool schemas together, as JSON.
	MaxSettingsBytes = 256 << 10
	// MaxTranscriptBytes is the size past which the oldest messages leave the model's view even
	// if no summary of them could be made.
	MaxTranscriptBytes = 512 << 10
	// RememberedInputs is how many input ids a conversation keeps in order to drop repeats.
	RememberedInputs = 512
)

// Budget bounds what one turn may do. A zero field takes its default.
type Budget struct {
	// Steps is the most model calls in a turn. The default is 12.
	Steps int `json:"steps"`
	// ParallelCalls is the most reads in one step; further ones are not run. The default is 16.
	ParallelCalls int `json:"parallel_calls"`
	// Corrections is how many times in a turn the model may try again after a call to an unknown
	// tool or with invalid arguments. The default is 3.
	Corrections int `json:"corrections"`
	// Time is the most that a turn may spend in model calls and reads. Waiting for a person
	// does not count. The default is 10 minutes.
	Time time.Duration `json:"time"`
}

// WithDefaults returns the budget with every zero field set to its default.
func (b Budget) WithDefaults() Budget {
	b.Steps = cmp.Or(b.Steps, 12)
	b.ParallelCalls = cmp.Or(b.ParallelCalls, 16)
	b.Corrections = cmp.Or(b.Corrections, 3)
	b.Time = cmp.Or(b.Time, 10*time.Minute)
	return b
}

// OverBudget is the error of a turn that reached a limit, such as "12 model calls".
func OverBudget(limit string) *Error {
	return Errorf(CodeOverBudget, "The turn reached its limit of %s. Send another message to go on.", limit)
}
