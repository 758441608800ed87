package schemas

import (
	"encoding/json"
	"time"
)

// Proposal is a write, frozen for approval. What is approved is exactly what is executed.
type Proposal struct {
	// ID is a random UUID.
	ID      string `json:"id"`
	CallID  string `json:"call_id"`
	Tool    string `json:"tool"`
	Version string `json:"version,omitempty"`
	// Schema is the digest of the tool's parameters.
	Schema string `json:"schema"`
	// Arguments is final: defaults and trusted fields are filled in, except the confirmation token.
	Arguments json.RawMessage `json:"arguments"`
	// Target says where the write lands, and Summary what it does. The tool renders both.
	Target    string    `json:"target,omitempty"`
	Summary   string    `json:"summary"`
	ExpiresAt time.Time `json:"expires_at"`
	// Policy names the policy that stands in for the user's approval, if one does.
	Policy string `json:"policy,omitempty"`
	// SecondApprover is the role of someone, other than the owner, who must approve as well.
	SecondApprover string `json:"second_approver,omitempty"`
	// Warning says that the same write has, or may have, been made already. No policy applies then.
	Warning string `json:"warning,omitempty"`
	// Inherited means that it was being made at a reset, so the discarded run may have executed it.
	Inherited bool `json:"inherited,omitempty"`
	// Ignored lists trusted fields that the model tried to set.
	Ignored []string `json:"ignored,omitempty"`
	Tags    []Tag    `json:"tags,omitempty"`
	// LastStep means that the model has nothing left to do once the write is done.
	LastStep bool `json:"last_step,omitempty"`
	// Timeout, DedupesFor and PendingFor are the tool's, as of the proposal.
	Timeout    time.Duration `json:"timeout"`
	DedupesFor time.Duration `json:"dedupes_for,omitempty"`
	PendingFor time.Duration `json:"pending_for"`
}

// Fingerprint covers everything that an approval binds. Identical writes share it.
func (p Proposal) Fingerprint() string {
	return Digest(p.Tool, p.Version, p.Schema, string(p.Arguments), p.Target, p.Summary, p.SecondApprover)
}

// OperationID is the idempotency key of the write: 32 lower-case hex digits, the same for
// every attempt and lookup.
func (p Proposal) OperationID() string { return Digest("operation", p.ID)[:32] }

// Approval is the evidence of consent. It holds no usable token.
type Approval struct {
	ProposalID  string `json:"proposal_id"`
	Fingerprint string `json:"fingerprint"`
	// Run is the workflow run in which the consent may be acted on.
	Run string `json:"run"`
	// TokenID identifies the user's token. Under a policy, Policy is set in its place.
	TokenID string `json:"token_id,omitempty"`
	Policy  string `json:"policy,omitempty"`
	// Text is the message that approved, if it was typed.
	Text string `json:"text,omitempty"`
	// AfterReset means that a run discarded by a reset may already have executed the proposal.
	AfterReset bool `json:"after_reset,omitempty"`
	// Second is set if the proposal needed a second approver. Run is then that of their token.
	Second *Countersignature `json:"second,omitempty"`
}

// Countersignature is the evidence of a second approver's consent.
type Countersignature struct {
	By      string `json:"by"`
	Role    string `json:"role"`
	TokenID string `json:"token_id"`
	Reason  string `json:"reason,omitempty"`
}

// Attempt is the intent to call the provider, recorded before the call.
type Attempt struct {
	ProposalID  string    `json:"proposal_id"`
	OperationID string    `json:"operation_id"`
	Number      int       `json:"number"`
	Deadline    time.Time `json:"deadline"`
}

// Outcome is what one attempt or lookup showed.
type Outcome string

// The outcomes of an attempt or a lookup.
const (
	// OutcomeDone carries the provider's result.
	OutcomeDone Outcome = "done"
	// OutcomeRefused means that an attempt certainly had no effect, or, from a lookup, that the
	// provider says the operation failed for good.
	OutcomeRefused Outcome = "refused"
	// OutcomePending means that the provider accepted the operation and is still working.
	OutcomePending Outcome = "pending"
	// OutcomeAbsent means that a lookup found nothing. A stalled request may still land.
	OutcomeAbsent Outcome = "absent"
	// OutcomeHeld means that the provider was not asked, and the write is to wait. It is recorded
	// as [EventWriteHeld].
	OutcomeHeld Outcome = "held"
	// OutcomeUnknown is everything else.
	OutcomeUnknown Outcome = "unknown"
)

// Report is the result of one attempt or lookup.
type Report struct {
	Lookup  bool    `json:"lookup,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Result and Receipt come with OutcomeDone.
	Result  json.RawMessage `json:"result,omitempty"`
	Receipt string          `json:"receipt,omitempty"`
	// ProviderID comes with OutcomePending.
	ProviderID string `json:"provider_id,omitempty"`
	// Reason comes with OutcomeRefused, and with OutcomeUnknown if the provider was not asked.
	// Fault is the system's own error, which the model does not see.
	Reason *Error `json:"reason,omitempty"`
	Fault  string `json:"fault,omitempty"`
}

// Receipt proves a write. Only a provider's result produces one.
type Receipt struct {
	ProposalID  string          `json:"proposal_id"`
	OperationID string          `json:"operation_id"`
	Tool        string          `json:"tool"`
	Text        string          `json:"text"`
	Result      json.RawMessage `json:"result"`
}

// Notice says why a proposal ended without a receipt.
type Notice struct {
	ProposalID string `json:"proposal_id"`
	Tool       string `json:"tool"`
	Summary    string `json:"summary"`
	Reason     *Error `json:"reason"`
}

// Notice returns the notice that the proposal ended for that reason.
func (p Proposal) Notice(reason *Error) *Notice {
	return &Notice{ProposalID: p.ID, Tool: p.Tool, Summary: p.Summary, Reason: reason}
}

// Resolution is an operator's finding on an unknown write. It is not a receipt.
type Resolution struct {
	ProposalID string `json:"proposal_id"`
	Summary    string `json:"summary"`
	Happened   bool   `json:"happened"`
	Reason     string `json:"reason"`
}

// Verdict is the finding in words.
func (r Resolution) Verdict() string {
	if r.Happened {
		return "done"
	}
	return "not done"
}
