package schemas

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Status is what a conversation is doing.
type Status string

// The statuses of a conversation.
const (
	StatusIdle             Status = "idle"
	StatusWorking          Status = "working"
	StatusAwaitingApproval Status = "awaiting_approval"
	StatusNeedsOperator    Status = "needs_operator"
	StatusClosed           Status = "closed"
)

// State is where a conversation stands: the fold of its events. The workflow and every reader
// compute it with [State.Apply], which never changes what an earlier copy sees.
type State struct {
	Conversation Identity `json:"conversation"`
	// Title is the start of the first message.
	Title string `json:"title,omitempty"`
	// Seq and UpdatedAt are those of the last event, and Run is the run that recorded it.
	Seq       int64     `json:"seq"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	Run       string    `json:"run,omitempty"`
	// Turn is the turn under way, or the zero Turn.
	Turn Turn `json:"turn,omitzero"`
	// Pending awaits a decision.
	Pending *Proposal `json:"pending,omitempty"`
	// Consent is the owner's approval of Pending, which then waits for its second approver.
	Consent *Approval `json:"consent,omitempty"`
	// Inherited means that Pending was made before a reset, so a discarded run may have executed it.
	Inherited bool `json:"inherited,omitempty"`
	// Write is the approved write under way, or the zero Write.
	Write Write `json:"write,omitzero"`
	// Unknown holds the writes that await an operator. Each blocks its tool.
	Unknown []Proposal `json:"unknown,omitempty"`
	// Written holds short fingerprints of the latest writes.
	Written []string `json:"written,omitempty"`
	Usage   Usage    `json:"usage,omitzero"`
	Closed  bool     `json:"closed,omitempty"`
}

// Turn is the progress of the work on one user message.
type Turn struct {
	// Seq is that of the message's event.
	Seq       int64   `json:"seq"`
	Profile   Profile `json:"profile,omitempty"`
	Trace     string  `json:"trace,omitempty"`
	Replayed  bool    `json:"replayed,omitempty"`
	Cancelled bool    `json:"cancelled,omitempty"`
	FellBack  bool    `json:"fell_back,omitempty"`
	// Calls await their results.
	Calls []Call `json:"calls,omitempty"`
	// Steps counts model calls. Mistakes counts those that made an invalid call, and
	// LastMistake is the latest such step.
	Steps       int           `json:"steps,omitempty"`
	Mistakes    int           `json:"mistakes,omitempty"`
	LastMistake int           `json:"last_mistake,omitempty"`
	Worked      time.Duration `json:"worked,omitempty"`
	Usage       Usage         `json:"usage,omitzero"`
	// Refusals counts approved writes that were refused.
	Refusals int `json:"refusals,omitempty"`
	// Writes holds the text of the turn's receipts.
	Writes []string `json:"writes,omitempty"`
}

// Active reports whether a turn is under way.
func (t Turn) Active() bool { return t.Seq != 0 }

// End returns the turn's closing record.
func (t Turn) End(outcome TurnOutcome, reason *Error) *TurnEnd {
	return &TurnEnd{Outcome: outcome, Error: reason, Writes: append([]string{}, t.Writes...)}
}

// Write is the progress of an approved write.
type Write struct {
	Proposal   Proposal  `json:"proposal"`
	Approval   Approval  `json:"approval"`
	ApprovedAt time.Time `json:"approved_at"`
	// Began is no later than the first attempt that can have reached the provider, so the window
	// for dropping duplicates is safely measured from it.
	Began    time.Time `json:"began"`
	Attempts int       `json:"attempts,omitempty"`
	Lookups  int       `json:"lookups,omitempty"`
	// InDoubt means that some request may have reached the provider. From then on no refusal
	// proves that nothing happened.
	InDoubt bool `json:"in_doubt,omitempty"`
	// Deadline is that of the attempt under way, or zero.
	Deadline time.Time `json:"deadline,omitzero"`
	// Held means that it waits for a pause to end, or for a free place at its tool.
	Held bool `json:"held,omitempty"`
	// Refused means that an attempt was refused on its merits, so no other may follow.
	Refused bool `json:"refused,omitempty"`
	// Accepted means that the provider has the operation, under ProviderID, and is working on it.
	Accepted   bool   `json:"accepted,omitempty"`
	ProviderID string `json:"provider_id,omitempty"`
	// Last is the latest report, without its result.
	Last Report `json:"last,omitzero"`
}

// Active reports whether a write is under way.
func (w Write) Active() bool { return w.Proposal.ID != "" }

const (
	rememberedWrites = 50
	titleBytes       = 100
)

// Status returns what the conversation is doing.
func (s *State) Status() Status {
	switch {
	case s.Closed:
		return StatusClosed
	case s.Pending != nil:
		return StatusAwaitingApproval
	case s.Turn.Active():
		return StatusWorking
	case len(s.Unknown) > 0:
		return StatusNeedsOperator
	default:
		return StatusIdle
	}
}

// User is the conversation's owner, with the profile sent with the current message.
func (s *State) User() User {
	return User{Tenant: s.Conversation.Tenant, ID: s.Conversation.Owner, Profile: s.Turn.Profile}
}

// Blocks reports whether an unknown write blocks the tool.
func (s *State) Blocks(tool string) bool {
	return slices.ContainsFunc(s.Unknown, func(p Proposal) bool { return p.Tool == tool })
}

// HasWritten reports whether one of the latest writes was identical to the proposal.
func (s *State) HasWritten(p Proposal) bool { return slices.Contains(s.Written, effectOf(p)) }

// effectOf leaves out the summary, whose wording may differ between identical writes.
func effectOf(p Proposal) string { return Digest(p.Tool, string(p.Arguments), p.Target)[:hashLength] }

// Apply folds one event into the state.
func (s *State) Apply(e Event) {
	s.Seq, s.UpdatedAt = e.Seq, e.Time
	switch e.Type {
	case EventRunStarted:
		s.Run, s.Conversation = e.Run.ID, e.Run.Conversation
	case EventConfigured:
		s.Conversation.Agent = e.Settings.Agent
	case EventRunReset:
		s.Run = e.Run.ID
		s.Turn.Replayed, s.Inherited, s.Write.InDoubt = s.Turn.Active(), s.Pending != nil, s.Write.Active()
	case EventClosed:
		s.Closed = true
	default:
		s.applyToTurn(e)
		s.applyToWrite(e)
	}
}

func (s *State) applyToTurn(e Event) {
	turn := &s.Turn
	switch e.Type {
	case EventMessage:
		*turn = Turn{Seq: e.Seq, Profile: e.Message.Profile, Trace: e.Message.Trace, Replayed: e.Message.Replayed}
		if s.Title == "" {
			s.Title = Clip(strings.Join(strings.Fields(e.Message.Text), " "), titleBytes)
		}
	case EventAnswer:
		turn.Calls = e.Answer.Calls
		turn.Worked += e.Answer.Took
		s.countStep(e.Answer.Usage)
	case EventFellBack:
		turn.FellBack = true
	case EventCompacted:
		s.countStep(e.Compaction.Usage)
	case EventToolResult:
		turn.answer(*e.Result)
	case EventReceipt:
		turn.Writes = append(slices.Clip(turn.Writes), e.Receipt.Text)
	case EventWriteRefused:
		turn.Refusals++
	case EventCancelled:
		turn.Cancelled = true
	case EventTurnEnded:
		*turn = Turn{}
	}
}

func (s *State) countStep(used Usage) {
	s.Turn.Steps++
	s.Turn.Usage, s.Usage = s.Turn.Usage.Plus(used), s.Usage.Plus(used)
}

func (t *Turn) answer(result ToolResult) {
	t.Calls = slices.DeleteFunc(slices.Clone(t.Calls), func(c Call) bool { return c.ID == result.CallID })
	t.Worked += result.Took
	mistake := result.Error != nil && (result.Error.Code == CodeUnknownTool || result.Error.Code == CodeInvalidArguments)
	if mistake && t.LastMistake != t.Steps {
		t.Mistakes, t.LastMistake = t.Mistakes+1, t.Steps
	}
}

func (s *State) applyToWrite(e Event) {
	switch e.Type {
	case EventProposed:
		s.Pending, s.Inherited = e.Proposal, e.Proposal.Inherited
	case EventEscalated:
		s.Consent = e.Approval
	case EventProposalClosed:
		s.Pending, s.Consent, s.Inherited = nil, nil, false
	case EventApproved:
		s.Write = Write{Proposal: *s.Pending, Approval: *e.Approval, ApprovedAt: e.Time, Began: e.Time, InDoubt: s.Inherited || e.Approval.AfterReset}
		s.Pending, s.Consent, s.Inherited = nil, nil, false
	case EventWriteStarted:
		s.Write.Attempts, s.Write.Deadline = e.Attempt.Number, e.Attempt.Deadline
	case EventWriteHeld:
		s.Write.Held, s.Write.Attempts, s.Write.Deadline = true, s.Write.Attempts-1, time.Time{}
	case EventWriteResumed:
		s.Write.resume(e.Time)
	case EventWriteReported:
		s.Write.note(*e.Report)
	case EventReceipt:
		s.Written = appendRecent(s.Written, effectOf(s.Write.Proposal), rememberedWrites)
		s.Write = Write{}
	case EventWriteRefused:
		s.Write = Write{}
	case EventWriteUnknown:
		s.Unknown = append(slices.Clip(s.Unknown), s.Write.Proposal)
		s.Write = Write{}
	case EventWriteResolved:
		s.resolve(*e.Resolution)
	}
}

// resume forgets the last lookup, which the wait has made stale.
func (w *Write) resume(now time.Time) {
	w.Held, w.Last = false, Report{}
	if !w.InDoubt {
		w.Began = now
	}
}

func (w *Write) note(report Report) {
	w.Last = Report{Lookup: report.Lookup, Outcome: report.Outcome, Reason: report.Reason}
	w.Deadline = time.Time{}
	if report.Lookup {
		w.Lookups++
	}
	switch report.Outcome {
	case OutcomeRefused:
		w.Refused = w.Refused || report.Reason.Code != CodeToolFailed
	case OutcomePending:
		w.InDoubt, w.Accepted, w.ProviderID = true, true, cmp.Or(report.ProviderID, w.ProviderID)
	case OutcomeUnknown:
		w.InDoubt = true
	}
}

func (s *State) resolve(r Resolution) {
	i := slices.IndexFunc(s.Unknown, func(p Proposal) bool { return p.ID == r.ProposalID })
	if r.Happened {
		s.Written = appendRecent(s.Written, effectOf(s.Unknown[i]), rememberedWrites)
	}
	s.Unknown = slices.Delete(slices.Clone(s.Unknown), i, i+1)
}
