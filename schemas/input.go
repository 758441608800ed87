package schemas

import "time"

// InputKind says what an input asks for.
type InputKind string

// The kinds of input.
const (
	InputMessage InputKind = "message"
	InputApprove InputKind = "approve"
	InputReject  InputKind = "reject"
	InputCancel  InputKind = "cancel"
	InputResolve InputKind = "resolve"
	InputClose   InputKind = "close"
)

// Input is a signal to a conversation. All kinds share one channel, which keeps their order.
type Input struct {
	// ID is the client's. A conversation applies each id once.
	ID     string    `json:"id"`
	Kind   InputKind `json:"kind"`
	By     string    `json:"by"`
	SentAt time.Time `json:"sent_at"`
	// IDTime is the time inside the id, if it holds one. It lets the conversation refuse an id
	// older than those that it remembers.
	IDTime time.Time `json:"id_time,omitzero"`

	// Text is a message, the words of a typed approval, or the reason for a resolution.
	Text    string  `json:"text,omitempty"`
	Profile Profile `json:"profile,omitempty"`

	ProposalID string `json:"proposal_id,omitempty"`
	// Token is the signed confirmation of an approval.
	Token string `json:"token,omitempty"`
	// Happened is the finding of a resolution.
	Happened bool `json:"happened,omitempty"`

	// Replayed is set by the workflow on the inputs that it holds at a reset.
	Replayed bool `json:"replayed,omitempty"`
}
