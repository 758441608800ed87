package schemas

import "time"

// Names in Temporal.
const (
	WorkflowConversation = "assent.conversation"
	WorkflowNotify       = "assent.notify"
	SignalInput          = "input"

	ActivityModel   = "model"
	ActivityRead    = "read"
	ActivityPropose = "propose"
	ActivityVerify  = "verify"
	ActivityExecute = "execute"
	ActivityHold    = "hold"
	ActivityLookup  = "lookup"
	ActivityNotify  = "notify"
)

// Snapshot is the input of a run: all that it needs of the runs before it.
type Snapshot struct {
	Format     int        `json:"format"`
	State      State      `json:"state"`
	Transcript Transcript `json:"transcript,omitzero"`
	// Inbox holds the messages that wait for their turn.
	Inbox []Input `json:"inbox,omitempty"`
	Seen  Seen    `json:"seen,omitzero"`
}

// Apply folds one event into the state and the transcript.
func (s *Snapshot) Apply(e Event) {
	s.State.Apply(e)
	s.Transcript.Apply(e)
}

// TranscriptRef names the transcript as it stood after an event. It is the same size on any day.
type TranscriptRef struct {
	Run  string `json:"run"`
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Ref names the snapshot's transcript.
func (s *Snapshot) Ref() TranscriptRef {
	return TranscriptRef{Run: s.State.Run, Seq: s.State.Seq, Hash: s.Transcript.Hash}
}

// ModelResult is the result of the model activity: one of Answer, Compaction and Error.
type ModelResult struct {
	// Settings is set when those used differ from the transcript's.
	Settings   *Settings   `json:"settings,omitempty"`
	Answer     *Answer     `json:"answer,omitempty"`
	Compaction *Compaction `json:"compaction,omitempty"`
	Error      *Error      `json:"error,omitempty"`
	// HasFallback, with Error, means that another model can be asked.
	HasFallback bool `json:"has_fallback,omitempty"`
}

// CallInput is the input of the read and propose activities.
type CallInput struct {
	Agent string `json:"agent"`
	User  User   `json:"user"`
	Call  Call   `json:"call"`
	Trace string `json:"trace,omitempty"`
	// MaxBytes is a read's share of [MaxResultBytes].
	MaxBytes int `json:"max_bytes,omitempty"`
}

// ProposeResult is the result of the propose activity: a proposal, or the call's result.
type ProposeResult struct {
	// Proposal has no expiry yet. The workflow sets it.
	Proposal     *Proposal     `json:"proposal,omitempty"`
	ExpiresAfter time.Duration `json:"expires_after,omitempty"`
	Refused      *ToolResult   `json:"refused,omitempty"`
}

// WriteInput is the input of the verify, execute, hold and lookup activities.
type WriteInput struct {
	Agent    string   `json:"agent"`
	User     User     `json:"user"`
	Proposal Proposal `json:"proposal"`
	// Run is the run that the workflow has on record: the approval's, once there is one.
	// ApprovedAt is the time at which the token must have been valid.
	Run        string    `json:"run,omitempty"`
	ApprovedAt time.Time `json:"approved_at,omitzero"`
	Token      string    `json:"token,omitempty"`
	// SecondBy is the second approver, if the token is theirs.
	SecondBy string `json:"second_by,omitempty"`
	// Deadline is the time after which an attempt must not call the provider.
	Deadline   time.Time `json:"deadline,omitzero"`
	ProviderID string    `json:"provider_id,omitempty"`
	Trace      string    `json:"trace,omitempty"`
}

// VerifyResult is the result of the verify activity: an approval, or why there is none.
type VerifyResult struct {
	Approval *Approval `json:"approval,omitempty"`
	Refused  *Error    `json:"refused,omitempty"`
}
