// Package openai is the [agent.Model] for OpenAI and for any server that speaks its protocol.
package openai

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Config says which model to call, and where.
type Config struct {
	// Model is the server's name for the model.
	Model string
	// BaseURL defaults to OpenAI's.
	BaseURL string
	// APIKey is required where the server needs one.
	APIKey string
}

// Model is a model behind an OpenAI-compatible endpoint.
type Model struct {
	name   string
	client *sdk.Client
}

// New checks config and returns its model.
func New(config Config) (*Model, error) {
	if config.Model == "" {
		return nil, errors.New("openai: Config.Model is empty: name a model")
	}
	if config.BaseURL == "" && config.APIKey == "" {
		return nil, errors.New("openai: OpenAI needs an API key: set Config.APIKey")
	}
	settings := sdk.DefaultConfig(config.APIKey)
	settings.BaseURL = cmp.Or(config.BaseURL, settings.BaseURL)
	return &Model{name: config.Model, client: sdk.NewClientWithConfig(settings)}, nil
}

// Name returns the model's name.
func (m *Model) Name() string { return m.name }

// Generate makes one streamed attempt.
func (m *Model) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	stream, err := m.client.CreateChatCompletionStream(ctx, m.encode(request))
	if err != nil {
		return agent.Response{}, err
	}
	defer func() { _ = stream.Close() }()
	var response agent.Response
	finished := false
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) && finished {
			return response, nil
		}
		if err != nil {
			return agent.Response{}, err
		}
		if chunk.Usage != nil {
			response.Usage = schemas.Usage{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
		}
		for _, choice := range chunk.Choices {
			finished = finished || choice.FinishReason == sdk.FinishReasonStop || choice.FinishReason == sdk.FinishReasonToolCalls
			if text := choice.Delta.Content; text != "" {
				response.Text += text
				onText(text)
			}
			for _, call := range choice.Delta.ToolCalls {
				if call.ID != "" || len(response.Calls) == 0 {
					response.Calls = append(response.Calls, schemas.Call{Tool: call.Function.Name})
				}
				response.Calls[len(response.Calls)-1].Arguments += call.Function.Arguments
			}
		}
	}
}

func (m *Model) encode(request agent.Request) sdk.ChatCompletionRequest {
	body := sdk.ChatCompletionRequest{Model: m.name, StreamOptions: &sdk.StreamOptions{IncludeUsage: true}}
	body.Messages = []sdk.ChatCompletionMessage{{Role: sdk.ChatMessageRoleSystem, Content: request.System}}
	for _, message := range request.Messages {
		wire := sdk.ChatCompletionMessage{Role: string(message.Role), Content: message.Text, ToolCallID: strings.ReplaceAll(message.CallID, ".", "x")}
		for _, call := range message.Calls {
			wire.ToolCalls = append(wire.ToolCalls, sdk.ToolCall{ID: strings.ReplaceAll(call.ID, ".", "x"), Type: sdk.ToolTypeFunction, Function: sdk.FunctionCall{Name: call.Tool, Arguments: call.Arguments}})
		}
		body.Messages = append(body.Messages, wire)
	}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: &sdk.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters}})
	}
	return body
}
