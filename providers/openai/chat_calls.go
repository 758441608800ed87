package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

// callOverhead is what a call adds to an answer's JSON before it has a name or arguments.
const callOverhead = len(`{"id":"","tool":"","arguments":""}`)

// callDelta is a piece of a call. Any of its fields may be missing.
type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments looseText `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

type partialCall struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

// callAssembler joins deltas into calls. Servers omit or repeat both index and id, so neither
// alone tells where a call starts.
type callAssembler struct {
	calls []*partialCall
	// loose is a thought signature that came outside any call.
	loose json.RawMessage
}

// add returns by how many bytes the answer grew.
func (a *callAssembler) add(delta callDelta) int {
	grown := len(delta.Function.Arguments)
	call := a.latest(delta)
	if call == nil || call.endsBefore(delta) {
		call = &partialCall{index: delta.Index}
		a.calls = append(a.calls, call)
		grown += callOverhead + len(delta.Function.Name)
	}
	call.id, call.name = cmp.Or(call.id, delta.ID), cmp.Or(call.name, delta.Function.Name)
	call.arguments = append(call.arguments, delta.Function.Arguments...)
	if present(delta.ExtraContent) {
		call.extra = delta.ExtraContent
	}
	return grown
}

func (a *callAssembler) addLoose(extra json.RawMessage) {
	if present(extra) {
		a.loose = extra
	}
}

// latest returns the last call at the delta's index, preferring one with its id.
func (a *callAssembler) latest(delta callDelta) *partialCall {
	var last *partialCall
	for _, call := range slices.Backward(a.calls) {
		if delta.Index != nil && call.index != nil && *delta.Index != *call.index {
			continue
		}
		if delta.ID == "" || delta.ID == call.id {
			return call
		}
		last = cmp.Or(last, call)
	}
	return last
}

// endsBefore reports whether delta starts another call. Only a delta with a name can.
func (c *partialCall) endsBefore(delta callDelta) bool {
	switch {
	case delta.Function.Name == "" || c.name == "":
		return false
	case delta.Function.Name != c.name, delta.ID != "" && delta.ID != c.id, delta.ID == "" && delta.Index == nil:
		return true
	default:
		return strings.HasPrefix(string(delta.Function.Arguments), "{") && json.Valid(c.arguments)
	}
}

func (a *callAssembler) result(from origin, reasoning chatReasoning) []schemas.Call {
	var whole []*partialCall
	for _, call := range a.calls {
		if call.id == "" && call.name == "" && len(call.arguments) == 0 {
			a.addLoose(call.extra)
			continue
		}
		whole = append(whole, call)
	}
	var calls []schemas.Call
	for i, call := range whole {
		if i == 0 && call.extra == nil {
			call.extra = a.loose
		}
		calls = append(calls, call.result(from, reasoning))
	}
	return calls
}

func (c *partialCall) result(from origin, reasoning chatReasoning) schemas.Call {
	call := newCall(c.name, string(c.arguments))
	state := callState{ExtraContent: c.extra}
	if reasoning.refersTo(c.id) {
		state.ID = c.id
	}
	if state.ID != "" || state.ExtraContent != nil {
		call.Opaque = seal(from, state)
	}
	return call
}

// looseText is a JSON string's value, or the source of any other JSON value but null.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if present(data) && !bytes.HasPrefix(data, []byte(`"`)) {
		*t = looseText(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }
