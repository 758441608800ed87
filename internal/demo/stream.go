package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// argumentPiece is how many characters of a call's arguments one chunk carries.
const argumentPiece = 48

// stream writes one answer as server-sent events. After an error it writes nothing more.
type stream struct {
	response  http.ResponseWriter
	id        string
	withUsage bool
	err       error
}

func newStream(response http.ResponseWriter, chat openai.ChatCompletionRequest) *stream {
	response.Header().Set("Content-Type", "text/event-stream")
	return &stream{
		response:  response,
		id:        fmt.Sprintf("demo-%d", len(chat.Messages)),
		withUsage: chat.StreamOptions != nil && chat.StreamOptions.IncludeUsage,
	}
}

func (s *stream) send(ctx context.Context, answer agent.Response, wordDelay time.Duration) error {
	s.delta(openai.ChatCompletionStreamChoiceDelta{Role: openai.ChatMessageRoleAssistant})
	for word := range strings.SplitAfterSeq(answer.Text, " ") {
		if wordDelay > 0 {
			s.pause(ctx, wordDelay)
		}
		s.delta(openai.ChatCompletionStreamChoiceDelta{Content: word})
	}
	finish := openai.FinishReasonStop
	for index, call := range answer.Calls {
		s.call(index, call)
		finish = openai.FinishReasonToolCalls
	}
	s.chunk([]openai.ChatCompletionStreamChoice{{FinishReason: finish}}, nil)
	if s.withUsage {
		in, out := answer.Usage.Input, tokensIn(answer.Text)+tokensIn(answer.Calls)
		s.chunk([]openai.ChatCompletionStreamChoice{}, &openai.Usage{PromptTokens: in, CompletionTokens: out, TotalTokens: in + out})
	}
	s.event([]byte("[DONE]"))
	return s.err
}

// pause first sends what has been written. With no pauses, the answer leaves in a few packets.
func (s *stream) pause(ctx context.Context, delay time.Duration) {
	if s.err != nil {
		return
	}
	s.err = http.NewResponseController(s.response).Flush()
	select {
	case <-ctx.Done():
		s.err = ctx.Err()
	case <-time.After(delay):
	}
}

func (s *stream) call(index int, call schemas.Call) {
	s.delta(openai.ChatCompletionStreamChoiceDelta{ToolCalls: []openai.ToolCall{{
		Index: &index, ID: fmt.Sprintf("call-%s-%d", s.id, index), Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: call.Tool},
	}}})
	for piece := range slices.Chunk([]rune(call.Arguments), argumentPiece) {
		s.delta(openai.ChatCompletionStreamChoiceDelta{ToolCalls: []openai.ToolCall{{
			Index: &index, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Arguments: string(piece)},
		}}})
	}
}

func (s *stream) delta(delta openai.ChatCompletionStreamChoiceDelta) {
	s.chunk([]openai.ChatCompletionStreamChoice{{Delta: delta}}, nil)
}

func (s *stream) chunk(choices []openai.ChatCompletionStreamChoice, usage *openai.Usage) {
	encoded, err := json.Marshal(openai.ChatCompletionStreamResponse{
		ID: "chatcmpl-" + s.id, Object: "chat.completion.chunk", Model: ModelName, Choices: choices, Usage: usage,
	})
	if err != nil {
		s.err = err
	}
	s.event(encoded)
}

func (s *stream) event(data []byte) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.response, "data: %s\n\n", data)
	}
}
