package schemas

import (
	"encoding/json"
	"slices"
	"time"
)

// ToolKind says whether a tool only looks at the world or changes it.
type ToolKind string

// The kinds of tool.
const (
	KindRead  ToolKind = "read"
	KindWrite ToolKind = "write"
)

// ToolSpec is a tool as it is advertised to the model.
type ToolSpec struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Kind        ToolKind `json:"kind"`
	// Parameters is a JSON Schema. Trusted fields are not in it.
	Parameters json.RawMessage `json:"parameters"`
	// Slow marks a tool that is not worth trying as a local activity.
	Slow bool `json:"slow,omitempty"`
	// Timeout bounds one run of the tool.
	Timeout time.Duration `json:"timeout"`
}

// Settings is the configuration in force for a model call.
type Settings struct {
	Agent  string     `json:"agent"`
	Model  string     `json:"model"`
	Prompt string     `json:"prompt"`
	Tools  []ToolSpec `json:"tools,omitempty"`
	Budget Budget     `json:"budget"`
	// Listeners names those to be notified.
	Listeners []string `json:"listeners,omitempty"`
	// Timezone is the user's zone, if known.
	Timezone string `json:"timezone,omitempty"`
}

// Tool returns the advertised tool with that name, or the zero ToolSpec.
func (s Settings) Tool(name string) ToolSpec {
	if i := slices.IndexFunc(s.Tools, func(t ToolSpec) bool { return t.Name == name }); i >= 0 {
		return s.Tools[i]
	}
	return ToolSpec{}
}

// Call is a model's request to run a tool.
type Call struct {
	// ID is assigned by assent and is unique in the conversation. Providers repeat their own ids.
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Arguments is the text that the model produced. It may not be valid JSON.
	Arguments string `json:"arguments"`
	// Opaque is whatever the provider needs handed back with this call.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// ToolResult is the one answer that every call gets. It has either Output or Error.
type ToolResult struct {
	CallID string          `json:"call_id"`
	Tool   string          `json:"tool"`
	Output json.RawMessage `json:"output,omitempty"`
	Error  *Error          `json:"error,omitempty"`
	// Arguments is what a read ran with, after defaults and trusted fields.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Ignored lists trusted fields that the model tried to set.
	Ignored []string `json:"ignored,omitempty"`
	// Tags are those that the tool attached.
	Tags []Tag `json:"tags,omitempty"`
	// Fault is the system's own error behind [CodeToolFailed]. The model does not see it.
	Fault string `json:"fault,omitempty"`
	// StartedAt and Took time a read.
	StartedAt time.Time     `json:"started_at,omitzero"`
	Took      time.Duration `json:"took,omitempty"`
}

// Failed returns the result of a call that did not succeed.
func (c Call) Failed(reason *Error) ToolResult {
	return ToolResult{CallID: c.ID, Tool: c.Tool, Error: reason}
}

// Content is the result as the model reads it.
func (r ToolResult) Content() string {
	if r.Error == nil {
		return string(r.Output)
	}
	return string(encode(struct {
		OK    bool   `json:"ok"`
		Error *Error `json:"error"`
	}{Error: r.Error}))
}

// encode marshals a type of this package. Their raw fields have already been through JSON,
// so a failure is a bug.
func encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
