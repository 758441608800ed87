package openai

import (
	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// The types of item in Responses.
const (
	itemMessage    = "message"
	itemReasoning  = "reasoning"
	itemCall       = "function_call"
	itemCallOutput = "function_call_output"
)

// inputItem is any item of a request. None has an id: the server would look it up in the store,
// which is off.
type inputItem struct {
	Type             string                    `json:"type"`
	Role             string                    `json:"role,omitempty"`
	Content          *string                   `json:"content,omitempty"`
	Phase            string                    `json:"phase,omitempty"`
	CallID           string                    `json:"call_id,omitempty"`
	Name             string                    `json:"name,omitempty"`
	Arguments        string                    `json:"arguments,omitempty"`
	Output           *string                   `json:"output,omitempty"`
	EncryptedContent string                    `json:"encrypted_content,omitempty"`
	Summary          []sdk.ResponseSummaryPart `json:"summary,omitzero"`
}

// responsesState is what an answer needs for the round trip.
type responsesState struct {
	Encrypted []string `json:"encrypted,omitempty"`
	// Phase tells a remark on the way from a final answer.
	Phase string `json:"phase,omitempty"`
}

func (p plan) responsesRequest(request agent.Request) sdk.CreateResponseRequest {
	body := sdk.CreateResponseRequest{
		Model:           p.model,
		Instructions:    request.System,
		Input:           p.inputItems(request.Messages),
		Store:           new(false),
		Temperature:     p.temperature,
		MaxOutputTokens: p.outputLimit,
	}
	if !p.family.neverReasons() {
		body.Include = []sdk.ResponseInclude{sdk.ResponseIncludeReasoningEncryptedContent}
	}
	if p.effort != "" {
		body.Reasoning = &sdk.ResponseReasoning{Effort: p.effort}
	}
	for _, tool := range request.Tools {
		function := p.function(tool)
		wire := sdk.NewResponseFunctionTool(function)
		wire.Parameters["strict"] = function.Strict // Here, unlike in Chat Completions, absent means true.
		body.Tools = append(body.Tools, wire)
	}
	return body
}

func (p plan) inputItems(messages []schemas.Message) []inputItem {
	var items []inputItem
	for _, message := range p.orderly(messages) {
		switch message.Role {
		case schemas.RoleAssistant:
			items = append(items, p.assistantItems(message)...)
		case schemas.RoleTool:
			items = append(items, inputItem{Type: itemCallOutput, CallID: wireID(message.CallID), Output: &message.Text})
		default:
			items = append(items, inputItem{Type: itemMessage, Role: sdk.ChatMessageRoleUser, Content: &message.Text})
		}
	}
	return items
}

func (p plan) assistantItems(message schemas.Message) []inputItem {
	var items []inputItem
	state := unseal[responsesState](p.origin, message.Opaque)
	for _, encrypted := range state.Encrypted {
		items = append(items, inputItem{Type: itemReasoning, EncryptedContent: encrypted, Summary: []sdk.ResponseSummaryPart{}})
	}
	if message.Text != "" {
		items = append(items, inputItem{Type: itemMessage, Role: sdk.ChatMessageRoleAssistant, Content: &message.Text, Phase: state.Phase})
	}
	for _, call := range message.Calls {
		items = append(items, inputItem{Type: itemCall, CallID: wireID(call.ID), Name: wireName(call.Tool), Arguments: wireArguments(call.Arguments)})
	}
	return items
}
