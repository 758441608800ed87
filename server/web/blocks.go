package web

import (
	"encoding/json"
	"maps"
	"slices"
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

// evidence is what the reads found, and whom to credit for it.
type evidence struct {
	Pictures []picture
	Credits  []string
}

// card is a proposal, and what was decided.
type card struct {
	schemas.Proposal
	// State is one of the card states below, and Decision says it in words.
	State     cardState
	Decision  string
	CanDecide bool
}

type cardState string

const (
	cardPending  cardState = "pending"
	cardApproved cardState = "approved"
	cardDeclined cardState = "declined"
)

type argument struct{ Name, Value string }

// Fields returns the frozen arguments: strings as text, and anything else as its JSON.
func (c card) Fields() []argument {
	var object map[string]json.RawMessage
	if json.Unmarshal(c.Arguments, &object) != nil {
		return []argument{{"arguments", string(c.Arguments)}}
	}
	var fields []argument
	for _, name := range slices.Sorted(maps.Keys(object)) {
		var text string
		if json.Unmarshal(object[name], &text) != nil || text == "" {
			text = string(object[name])
		}
		fields = append(fields, argument{name, text})
	}
	return fields
}

type receipt struct {
	schemas.Receipt
	Time time.Time
}

// alert is the application's word that something went wrong, or was settled by an operator.
type alert struct {
	// Kind is "refused", "unknown", "failed" or "resolved".
	Kind, Title, Subject, Detail string
}

// note is a quiet line.
type note struct{ Text string }
