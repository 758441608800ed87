package web

import (
	"net/url"
	"time"

	"github.com/assent/assent/schemas"
)

// block is one piece of the transcript. One of its pointers is set.
type block struct {
	// ID is the same however the conversation is read. Version is the event that last changed
	// the block, so that a browser can leave alone what it has.
	ID      string
	Version int64

	Message  *message
	Prose    *prose
	Steps    *steps
	Evidence *evidence
	Card     *card
	Receipt  *receipt
	Alert    *alert
	Note     *note
}

// message is the user's words.
type message struct{ InputID, Text string }

// prose is the model's words.
type prose struct {
	Agent, Text string
	Partial     bool
}

// steps are the calls of one answer.
type steps struct{ Calls []step }

// step is a call, which is running until it has a Result.
type step struct {
	schemas.Call
	Result *schemas.ToolResult
}

// Subject says what the call is about, such as an order's number.
func (s step) Subject() string { return subjectOf(s.Arguments) }

// evidence is what the reads found, and whom to credit for it.
type evidence struct {
	Pictures []picture
	Credits  []string
}

// card is a proposal, and what was decided.
type card struct {
	schemas.Proposal
	// State is one of the card states below, and Decision says it in words.
	State    cardState
	Decision string
	// Reason is a second approver's, for a rejection.
	Reason    string
	CanDecide bool
}

type cardState string

const (
	cardPending   cardState = "pending"
	cardEscalated cardState = "escalated"
	cardApproved  cardState = "approved"
	cardDeclined  cardState = "declined"
)

// Waits reports whether the proposal is still open.
func (c card) Waits() bool { return c.State == cardPending || c.State == cardEscalated }

type receipt struct {
	schemas.Receipt
	Time time.Time
	// Links are the provider's own addresses in the text, such as that of a label to print.
	Links []*url.URL
}

// alert is the application's word that something went wrong, is held, or was settled by an operator.
type alert struct {
	// Kind is "refused", "unknown", "failed", "held", "resumed" or "resolved".
	Kind, Title, Subject, Detail string
}

// note is a quiet line.
type note struct{ Text string }
