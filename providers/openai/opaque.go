package openai

import "encoding/json"

// origin identifies a model at a server. State goes back only to the origin that made it.
type origin string

type tagged[T any] struct {
	Origin origin `json:"origin"`
	State  T      `json:"state"`
}

// seal returns state as an Opaque field, or nil if it is too large to keep.
func seal[T any](from origin, state T) json.RawMessage {
	encoded, err := json.Marshal(tagged[T]{Origin: from, State: state})
	if err != nil || len(encoded) > MaxOpaqueBytes {
		return nil
	}
	return encoded
}

// unseal returns the state in an Opaque field, or the zero T if another model made it.
func unseal[T any](to origin, opaque json.RawMessage) T {
	var sealed tagged[T]
	if err := json.Unmarshal(opaque, &sealed); err != nil || sealed.Origin != to {
		var none T
		return none
	}
	return sealed.State
}
