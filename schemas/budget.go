package schemas

import (
	"cmp"
	"fmt"
	"time"
)

// Budget bounds what a turn and a conversation may use. A zero field takes its default. Limits
// are checked before each model call, so the last call may overshoot one.
type Budget struct {
	// Steps is the most model calls in a turn. The default is 12.
	Steps int `json:"steps"`
	// ParallelCalls is the most reads in one step; further ones are not run. The default is 16.
	ParallelCalls int `json:"parallel_calls"`
	// Corrections is how many times in a turn the model may try again after a call to an unknown
	// tool or with invalid arguments. The default is 3.
	Corrections int `json:"corrections"`
	// Time is the most that a turn's model calls and reads may take, added up. Waiting for
	// a person does not count. The default is 10 minutes.
	Time time.Duration `json:"time"`
	// TurnTokens and ConversationTokens count input and output, as the provider reports them.
	// The defaults are 1 million and 500 million.
	TurnTokens         int `json:"turn_tokens"`
	ConversationTokens int `json:"conversation_tokens"`
	// TurnCost and ConversationCost are in the currency of the prices, and count only calls to
	// a model that has a [Price]. The defaults are 5 and 500.
	TurnCost         float64 `json:"turn_cost"`
	ConversationCost float64 `json:"conversation_cost"`
}

// WithDefaults returns the budget with every zero field set to its default.
func (b Budget) WithDefaults() Budget {
	return Budget{
		Steps: cmp.Or(b.Steps, 12), ParallelCalls: cmp.Or(b.ParallelCalls, 16), Corrections: cmp.Or(b.Corrections, 3),
		Time:       cmp.Or(b.Time, 10*time.Minute),
		TurnTokens: cmp.Or(b.TurnTokens, 1e6), ConversationTokens: cmp.Or(b.ConversationTokens, 500e6),
		TurnCost: cmp.Or(b.TurnCost, 5), ConversationCost: cmp.Or(b.ConversationCost, 500),
	}
}

// Valid reports whether no field is negative or NaN.
func (b Budget) Valid() bool {
	return min(b.Steps, b.ParallelCalls, b.Corrections, b.TurnTokens, b.ConversationTokens) >= 0 && b.Time >= 0 && min(b.TurnCost, b.ConversationCost) >= 0
}

// Check returns an error if the budget allows no further model call.
func (b Budget) Check(state *State) *Error {
	const spent = "The conversation reached its limit of %s. Start another, or ask the operator to raise the limit."
	switch turn := state.Turn; {
	case state.Usage.Tokens() >= b.ConversationTokens:
		return Errorf(CodeOverBudget, spent, fmt.Sprintf("%d tokens", b.ConversationTokens))
	case state.Usage.Cost >= b.ConversationCost:
		return Errorf(CodeOverBudget, spent, fmt.Sprintf("%g in cost", b.ConversationCost))
	case turn.Mistakes > b.Corrections:
		return Errorf(CodeOverBudget, "The model made invalid tool calls %d times, so the turn was stopped. Try again, or use a stronger model.", turn.Mistakes)
	case turn.Steps >= b.Steps:
		return OverBudget(fmt.Sprintf("%d model calls", b.Steps))
	case turn.Worked >= b.Time:
		return OverBudget(b.Time.String())
	case turn.Usage.Tokens() >= b.TurnTokens:
		return OverBudget(fmt.Sprintf("%d tokens", b.TurnTokens))
	case turn.Usage.Cost >= b.TurnCost:
		return OverBudget(fmt.Sprintf("%g in cost", b.TurnCost))
	}
	return nil
}

// OverBudget is the error of a turn that reached a limit, such as "12 model calls".
func OverBudget(limit string) *Error {
	return Errorf(CodeOverBudget, "The turn reached its limit of %s. Send another message to go on.", limit)
}

// Usage counts tokens, and their cost if the model has a price. Input includes Cached.
type Usage struct {
	Input  int     `json:"input"`
	Cached int     `json:"cached,omitempty"`
	Output int     `json:"output"`
	Cost   float64 `json:"cost,omitempty"`
}

// Tokens is input and output together.
func (u Usage) Tokens() int { return u.Input + u.Output }

// Plus returns the sum of two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{Input: u.Input + other.Input, Cached: u.Cached + other.Cached, Output: u.Output + other.Output, Cost: u.Cost + other.Cost}
}

// Price is what a million tokens cost. With Cached zero, cached input costs as much as any other.
type Price struct {
	Input, Cached, Output float64
}

// Charge returns the usage with its cost.
func (p Price) Charge(u Usage) Usage {
	u.Cost = (float64(u.Input-u.Cached)*p.Input + float64(u.Cached)*cmp.Or(p.Cached, p.Input) + float64(u.Output)*p.Output) / 1e6
	return u
}
