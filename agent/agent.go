// Package agent is what a user of assent writes: an [Agent], its [Model], and tools made with
// [Read] and [Write]. It knows nothing of Temporal.
package agent

import (
	"context"
	"encoding/json"

	"github.com/assent/assent/schemas"
)

type (
	// User is the authenticated owner of a conversation.
	User = schemas.User
	// Profile is what the application knows about a user, by name.
	Profile = schemas.Profile
	// Budget bounds what a turn and a conversation may use.
	Budget = schemas.Budget
	// Price is what a million of a model's tokens cost.
	Price = schemas.Price
)

// Agent is a model with a prompt and tools.
type Agent struct {
	// Name is how conversations choose the agent: letters, digits, "_" and "-".
	Name string
	// Prompt is the system prompt. assent adds its rules on writes after it.
	Prompt string
	Model  Model
	// Fallback, if set, takes over for the rest of a turn in which Model has failed for good.
	Fallback Model
	Tools    []Tool
	// Policies name the writes that need no confirmation.
	Policies []Policy
	Budget   Budget
	// Concurrency bounds what one worker runs at once.
	Concurrency Concurrency
	// Prices, by the model's name, let usage be recorded and bounded as cost.
	Prices map[string]Price
	// Listeners are told of waiting proposals, unknown writes and finished turns.
	Listeners []Listener
	// ContextTokens is the size of the model's context window. Older messages are summarised
	// before it fills. The default is 100,000.
	ContextTokens int
	// Profile, if set, returns what the application has stored about a user. It runs before each
	// model call and tool. Values sent with the message take precedence.
	Profile func(context.Context, User) (Profile, error)
	// Offers, if set, says which tools the model has for this user. Others are neither advertised
	// nor run, even with an approval.
	Offers func(user User, tool string) bool
}

// Concurrency bounds the calls that one worker makes at once for an agent. Further ones wait
// their turn, and do not fail. A zero field takes its default.
type Concurrency struct {
	// Model is the limit for the model, and again for the fallback. The default is 1,024.
	Model int
	// Tool is the limit for each tool that Tools does not name. The default is 256.
	Tool  int
	Tools map[string]int
}

// Policy lets a write happen without the user's confirmation. The trace names it in place of
// an approval.
type Policy struct {
	Name string
	Tool string
	// When, if set, limits the policy to the calls for which it returns true. It receives the
	// final arguments.
	When func(user User, arguments json.RawMessage) bool
}

// Listener is told about conversations. Delivery is durable: an error is retried, with growing
// pauses, for three days, and holds up neither the conversation nor other listeners.
type Listener struct {
	// Name is recorded in history, and unique in the agent. It holds no credential.
	Name   string
	Notify func(context.Context, schemas.Notification) error
}
