package demo

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo/conciergescript"
	"github.com/assent/assent/internal/demo/orderscript"
	"github.com/assent/assent/internal/demo/plannerscript"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

const maxRequestBytes = 8 << 20

// scripts holds one script for each agent that the stand-in can play.
var scripts = []script.Script{plannerscript.Script(), orderscript.Script(), conciergescript.Script()}

// model serves streaming Chat Completions. It keeps nothing between requests.
type model struct {
	wordDelay time.Duration
}

// ServeHTTP answers one request for a chat completion.
func (m model) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	var chat openai.ChatCompletionRequest
	err := json.NewDecoder(http.MaxBytesReader(response, request.Body, maxRequestBytes)).Decode(&chat)
	switch {
	case err != nil:
		refuseRequest(response, "The request could not be read: "+err.Error())
	case !chat.Stream:
		refuseRequest(response, `The stand-in only streams: set "stream" to true.`)
	default:
		asked := requestOf(chat)
		answered := answer(asked)
		answered.Usage.Input = tokensIn(chat)
		// Streaming fails only if the client has gone.
		_ = newStream(response, chat).send(request.Context(), answered, m.wordDelay)
	}
}

func refuseRequest(response http.ResponseWriter, message string) {
	writeJSON(response, http.StatusBadRequest, openai.ErrorResponse{Error: &openai.APIError{Type: "invalid_request_error", Message: message}})
}

func answer(request agent.Request) agent.Response {
	if len(request.Tools) == 0 {
		return agent.Response{Text: digest(request.Messages)}
	}
	if i := slices.IndexFunc(scripts, func(s script.Script) bool { return s.Plays(request.Tools) }); i >= 0 {
		return scripts[i].Answer(request)
	}
	return agent.Response{Text: "I am the demo's stand-in model, and I have no script for this agent's tools. Run it with a real model."}
}

// requestOf undoes what the OpenAI client did to a request.
func requestOf(chat openai.ChatCompletionRequest) agent.Request {
	var request agent.Request
	for _, tool := range chat.Tools {
		if tool.Function != nil {
			request.Tools = append(request.Tools, schemas.ToolSpec{Name: tool.Function.Name})
		}
	}
	toolOfCall := map[string]string{}
	for _, sent := range chat.Messages {
		message := schemas.Message{Role: schemas.Role(sent.Role), Text: textOf(sent), CallID: sent.ToolCallID, Tool: toolOfCall[sent.ToolCallID]}
		for _, call := range sent.ToolCalls {
			toolOfCall[call.ID] = call.Function.Name
			message.Calls = append(message.Calls, schemas.Call{ID: call.ID, Tool: call.Function.Name, Arguments: call.Function.Arguments})
		}
		if sent.Role == openai.ChatMessageRoleSystem || sent.Role == openai.ChatMessageRoleDeveloper {
			request.System += message.Text
		} else {
			request.Messages = append(request.Messages, message)
		}
	}
	return request
}

func textOf(message openai.ChatCompletionMessage) string {
	text := message.Content
	for _, part := range message.MultiContent {
		text += part.Text
	}
	return text
}

// tokensIn estimates the tokens in a value by the usual rule of four bytes each.
func tokensIn[T any](value T) int {
	encoded, _ := json.Marshal(value) // It came from JSON, or is plain text.
	return len(encoded)/4 + 1
}
