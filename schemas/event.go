package schemas

import (
	"encoding/json"
	"time"
)

// EventType says what happened, and so which field of an [Event] is set.
type EventType string

// The events of a conversation, each with the field that it sets.
const (
	EventRunStarted     EventType = "run_started"     // Run
	EventRunReset       EventType = "run_reset"       // Run
	EventConfigured     EventType = "configured"      // Settings
	EventQueued         EventType = "queued"          // Message; waits for the turn under way
	EventMessage        EventType = "message"         // Message; starts a turn
	EventAnswer         EventType = "answer"          // Answer
	EventFellBack       EventType = "fell_back"       // Failure; the fallback model has the rest of the turn
	EventToolResult     EventType = "tool_result"     // Result
	EventProposed       EventType = "proposed"        // Proposal
	EventEscalated      EventType = "escalated"       // Approval and Proposal; waits for a second approver
	EventApproved       EventType = "approved"        // Approval
	EventProposalClosed EventType = "proposal_closed" // Notice
	EventWriteStarted   EventType = "write_started"   // Attempt
	EventWriteHeld      EventType = "write_held"      // Notice; the attempt was not made, and the approval is kept
	EventWriteResumed   EventType = "write_resumed"   // none
	EventWriteReported  EventType = "write_reported"  // Report
	EventReceipt        EventType = "receipt"         // Receipt
	EventWriteRefused   EventType = "write_refused"   // Notice
	EventWriteUnknown   EventType = "write_unknown"   // Notice
	EventWriteResolved  EventType = "write_resolved"  // Resolution
	EventCancelled      EventType = "cancelled"       // none
	EventCompacted      EventType = "compacted"       // Compaction
	EventTurnEnded      EventType = "turn_ended"      // End
	EventInputRefused   EventType = "input_refused"   // Refusal
	EventInputRepeated  EventType = "input_repeated"  // none
	EventClosed         EventType = "closed"          // none
)

// Event is one recorded fact. A conversation is its events, in order.
type Event struct {
	// Seq starts at 1 and rises by 1, except that it leaps forward at a workflow reset.
	Seq  int64     `json:"seq"`
	Type EventType `json:"type"`
	Time time.Time `json:"time"`
	// InputID and By name the input behind this event, if any, and who sent it. Via is
	// the service that acted for them.
	InputID string `json:"input_id,omitempty"`
	By      string `json:"by,omitempty"`
	Via     string `json:"via,omitempty"`

	Run        *Run         `json:"run,omitempty"`
	Settings   *Settings    `json:"settings,omitempty"`
	Message    *UserMessage `json:"message,omitempty"`
	Answer     *Answer      `json:"answer,omitempty"`
	Failure    *Error       `json:"failure,omitempty"`
	Result     *ToolResult  `json:"result,omitempty"`
	Proposal   *Proposal    `json:"proposal,omitempty"`
	Approval   *Approval    `json:"approval,omitempty"`
	Attempt    *Attempt     `json:"attempt,omitempty"`
	Report     *Report      `json:"report,omitempty"`
	Receipt    *Receipt     `json:"receipt,omitempty"`
	Notice     *Notice      `json:"notice,omitempty"`
	Resolution *Resolution  `json:"resolution,omitempty"`
	Compaction *Compaction  `json:"compaction,omitempty"`
	End        *TurnEnd     `json:"end,omitempty"`
	Refusal    *Refusal     `json:"refusal,omitempty"`
}

// Run is one run of the conversation's workflow.
type Run struct {
	ID           string   `json:"id"`
	Format       int      `json:"format"`
	Conversation Identity `json:"conversation"`
}

// UserMessage is a message as its turn begins.
type UserMessage struct {
	Text    string    `json:"text"`
	SentAt  time.Time `json:"sent_at"`
	Profile Profile   `json:"profile,omitempty"`
	// Trace is the W3C traceparent of the request that sent it, if that was traced.
	Trace string `json:"trace,omitempty"`
	// Replayed marks a message that a run discarded by a reset may already have acted on.
	Replayed bool `json:"replayed,omitempty"`
}

// Answer is what one model call produced.
type Answer struct {
	Text    string          `json:"text,omitempty"`
	Calls   []Call          `json:"calls,omitempty"`
	Opaque  json.RawMessage `json:"opaque,omitempty"`
	Usage   Usage           `json:"usage,omitzero"`
	Attempt int             `json:"attempt"`
	Took    time.Duration   `json:"took"`
	// Partial marks the text that had been shown when the turn was cancelled.
	Partial bool `json:"partial,omitempty"`
}

// Compaction replaces the oldest entries of the transcript with a summary.
type Compaction struct {
	Removed int `json:"removed"`
	// Skipped counts the oldest of those, which the model was not sent. Of each other it was sent
	// at most MessageBytes, which is zero if no model was asked.
	Skipped      int    `json:"skipped,omitempty"`
	MessageBytes int    `json:"message_bytes,omitempty"`
	Summary      string `json:"summary"`
	Usage        Usage  `json:"usage,omitzero"`
}

// TurnOutcome says how a turn ended.
type TurnOutcome string

// The ways in which a turn ends.
const (
	TurnCompleted TurnOutcome = "completed"
	// TurnDeclined means that its proposal was rejected, withdrawn or left to expire.
	TurnDeclined  TurnOutcome = "declined"
	TurnCancelled TurnOutcome = "cancelled"
	TurnFailed    TurnOutcome = "failed"
	// TurnUnknown means that it ended on a write whose outcome is unknown.
	TurnUnknown TurnOutcome = "unknown"
)

// TurnEnd closes a turn.
type TurnEnd struct {
	Outcome TurnOutcome `json:"outcome"`
	Error   *Error      `json:"error,omitempty"`
	// Writes holds the text of the receipt of every write that happened in the turn, whatever
	// the model said.
	Writes []string `json:"writes"`
}

// Refusal records an input that was not applied.
type Refusal struct {
	Kind       InputKind `json:"kind"`
	ProposalID string    `json:"proposal_id,omitempty"`
	Reason     *Error    `json:"reason"`
}

// Mentions reports whether the event is about the input with that sender and id.
func (e Event) Mentions(by, inputID string) bool {
	return e.InputID != "" && e.InputID == inputID && e.By == by
}

// Answers reports whether the event is the one that settles that input.
func (e Event) Answers(by, inputID string) bool {
	return e.Mentions(by, inputID) && e.Type != EventQueued
}
