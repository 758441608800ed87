package schemas

// Live is progress that is shown as it happens and never stored: a piece of the model's text,
// or the start of a tool.
type Live struct {
	// Seq is the event that the model's answer will follow.
	Seq int64 `json:"seq,omitempty"`
	// Attempt rises when the model call is retried. The new text replaces the old.
	Attempt int `json:"attempt,omitempty"`
	// Offset is where in the answer Text goes, in bytes.
	Offset int    `json:"offset"`
	Text   string `json:"text,omitempty"`

	// Tool and CallID name a call that has started.
	Tool   string `json:"tool,omitempty"`
	CallID string `json:"call_id,omitempty"`
}
