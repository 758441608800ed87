package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/assent/assent/schemas"
)

// maxBodyBytes fits the longest message with every character escaped.
const maxBodyBytes = 8 * schemas.MaxMessageBytes

func (s *server) register(api huma.API) {
	const one = "/v1/conversations/{key}"
	r := routes{s, api}
	add(r, "listConversations", http.MethodGet, "/v1/conversations", "List conversations", s.list)
	add(r, "deleteConversations", http.MethodDelete, "/v1/conversations", "Erase all of one user's conversations", s.deleteAll)
	add(r, "getConversation", http.MethodGet, one, "Read where a conversation stands", s.get)
	add(r, "deleteConversation", http.MethodDelete, one, "Erase a conversation", s.delete)
	add(r, "getTranscript", http.MethodGet, one+"/transcript", "Read events, a page at a time, the latest page first", s.transcript)
	add(r, "getTrace", http.MethodGet, one+"/trace", "Explain turns, a page at a time, the latest page first (staff only)", s.explain)
	add(r, "getSent", http.MethodGet, one+"/trace/{seq}/sent", "Rebuild what the model was sent at a step (staff only)", s.sent)
	add(r, "streamEvents", http.MethodGet, one+"/events", "Stream events and live text", s.events)
	add(r, "sendMessage", http.MethodPost, one+"/messages", "Send a message; the first starts the conversation", s.send)
	add(r, "approve", http.MethodPost, one+"/proposals/{id}/approve", "Approve the waiting proposal, as its owner or its second approver", s.decide(schemas.InputApprove))
	add(r, "reject", http.MethodPost, one+"/proposals/{id}/reject", "Reject the waiting proposal, as its owner or its second approver", s.decide(schemas.InputReject))
	add(r, "resolve", http.MethodPost, one+"/proposals/{id}/resolve", "Record what became of an unknown write", s.resolve)
	add(r, "cancel", http.MethodPost, one+"/cancel", "Cancel the turn under way", s.manage(schemas.InputCancel))
	add(r, "close", http.MethodPost, one+"/close", "Close a conversation for good", s.manage(schemas.InputClose))
	add(r, "health", http.MethodGet, "/healthz", "Check that Temporal answers", s.health)
}

type routes struct {
	*server
	api huma.API
}

// add registers a handler, turning its errors into problems.
func add[I, O any](r routes, id, method, path, summary string, handle func(context.Context, *I) (*O, error)) {
	operation := huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, MaxBodyBytes: maxBodyBytes}
	if path != "/healthz" {
		operation.Security = []map[string][]string{{"bearer": {}}}
	}
	operation.Responses = map[string]*huma.Response{}
	switch any(new(O)).(type) {
	case *requestOutput:
		operation.Responses["202"] = r.response("The request is durable, and its turn goes on", "application/json", reflect.TypeFor[Outcome]())
	case *huma.StreamResponse:
		operation.Responses["200"] = r.response("Server-sent events: each recorded event under its type, with its seq as the id, and `text` and `tool_started` between them", "text/event-stream", reflect.TypeFor[schemas.Event]())
	}
	huma.Register(r.api, operation, func(ctx context.Context, input *I) (*O, error) {
		output, err := handle(ctx, input)
		if err != nil {
			return nil, r.problemOf(ctx, err)
		}
		return output, nil
	})
	// Huma describes its own error type, which lacks the code.
	operation.Responses["default"] = r.response("An error", problemType, reflect.TypeFor[Problem]())
}

func (r routes) response(description, contentType string, body reflect.Type) *huma.Response {
	schema := r.api.OpenAPI().Components.Schemas.Schema(body, true, "")
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{contentType: {Schema: schema}}}
}
