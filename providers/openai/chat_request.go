package openai

import (
	"cmp"
	"encoding/json"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Stand-ins for state that a server demands but that another model's turn does not have.
const (
	// unsignedCall is Google's documented mark for a call that Gemini did not make.
	unsignedCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`
	noReasoning  = " "
)

// chatRequest replaces the fields of go-openai's request that omit zero values or drop
// reasoning.
type chatRequest struct {
	sdk.ChatCompletionRequest
	MaxTokens   int           `json:"max_tokens,omitempty"`
	Temperature *float32      `json:"temperature,omitempty"`
	Messages    []chatMessage `json:"messages"`
}

type chatMessage struct {
	Role       string     `json:"role"`
	Content    *string    `json:"content"`
	ToolCalls  []chatCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	chatReasoning
}

type chatCall struct {
	sdk.ToolCall
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// callState is what a call needs for the round trip.
type callState struct {
	// ID is the server's own, kept only if the reasoning refers to it.
	ID           string          `json:"id,omitempty"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

func (p plan) chatRequest(request agent.Request) chatRequest {
	body := chatRequest{Temperature: p.temperature, Messages: p.chatMessages(request)}
	body.Model, body.Stream, body.ReasoningEffort = p.model, true, p.effort
	if !p.unaskedUsage {
		body.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	if p.completionLimit || p.family.reasons() {
		body.MaxCompletionTokens = p.outputLimit
	} else {
		body.MaxTokens = p.outputLimit
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: new(p.function(tool))})
	}
	return body
}

func (p plan) chatMessages(request agent.Request) []chatMessage {
	var messages []chatMessage
	if request.System != "" {
		messages = append(messages, chatMessage{Role: sdk.ChatMessageRoleSystem, Content: &request.System})
	}
	ids := callIDs{byCall: map[string]string{}, taken: map[string]bool{}}
	for _, message := range p.orderly(request.Messages) {
		if message.Role == schemas.RoleAssistant {
			messages = append(messages, p.assistantMessage(message, ids))
			continue
		}
		messages = append(messages, chatMessage{Role: string(message.Role), Content: &message.Text, ToolCallID: ids.byCall[message.CallID]})
	}
	return messages
}

func (p plan) assistantMessage(message schemas.Message, ids callIDs) chatMessage {
	wire := chatMessage{Role: sdk.ChatMessageRoleAssistant, chatReasoning: unseal[chatReasoning](p.origin, message.Opaque)}
	if message.Text != "" || !p.nullContent {
		wire.Content = &message.Text
	}
	if p.needsReasoning {
		wire.ReasoningContent = cmp.Or(wire.ReasoningContent, noReasoning)
	}
	for i, call := range message.Calls {
		state := unseal[callState](p.origin, call.Opaque)
		if p.needsSignature && i == 0 && state.ExtraContent == nil {
			state.ExtraContent = json.RawMessage(unsignedCall)
		}
		function := sdk.FunctionCall{Name: wireName(call.Tool), Arguments: wireArguments(call.Arguments)}
		wire.ToolCalls = append(wire.ToolCalls, chatCall{
			ToolCall:     sdk.ToolCall{ID: ids.assign(call.ID, state.ID), Type: sdk.ToolTypeFunction, Function: function},
			ExtraContent: state.ExtraContent,
		})
	}
	return wire
}

// callIDs holds the wire id of each call of one request.
type callIDs struct {
	byCall map[string]string
	taken  map[string]bool
}

// assign prefers the server's own id, unless there is none or the server has repeated it.
func (c callIDs) assign(call, own string) string {
	id := own
	if id == "" || c.taken[id] {
		id = wireID(call)
	}
	c.byCall[call], c.taken[id] = id, true
	return id
}
