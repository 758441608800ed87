package schemas

import "time"

// Pause is an operator's stop on writes. Approved ones are held until it ends.
type Pause struct {
	// Tool is empty if every write is paused.
	Tool   string    `json:"tool,omitempty"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}
