package openai

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// chatChunk is one event of Chat Completions, with the fields that go-openai's type drops.
type chatChunk struct {
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage"`
}

type chatChoice struct {
	Delta struct {
		Content      chatContent     `json:"content"`
		Refusal      string          `json:"refusal"`
		ToolCalls    []callDelta     `json:"tool_calls"`
		ExtraContent json.RawMessage `json:"extra_content"`
		chatReasoning
	} `json:"delta"`
	FinishReason string          `json:"finish_reason"`
	Error        json.RawMessage `json:"error"`
}

// chatContent is text. Mistral's reasoning models send a list of parts instead, in which
// thinking is not under "text".
type chatContent string

func (c *chatContent) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []sdk.ChatMessagePart
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*c += chatContent(part.Text)
	}
	return err
}

type chatUsage struct {
	sdk.Usage
	DeepSeekCached int `json:"prompt_cache_hit_tokens"`
}

func (u chatUsage) tokens() schemas.Usage {
	// Gemini counts reasoning only in the total.
	usage := schemas.Usage{Input: u.PromptTokens, Cached: u.DeepSeekCached, Output: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)}
	if u.PromptTokensDetails != nil {
		usage.Cached = max(usage.Cached, u.PromptTokensDetails.CachedTokens)
	}
	return usage
}

func generateByChat(exchange *exchange, plan plan, request agent.Request, draft *draft) (agent.Response, error) {
	stream, err := exchange.openChat(plan.chatRequest(request))
	if err != nil {
		return agent.Response{}, err
	}
	answer := chatAnswer{draft: draft}
	for {
		chunk, err := receive[chatChunk](stream)
		if errors.Is(err, io.EOF) {
			return answer.response(plan.origin)
		}
		if err == nil {
			err = answer.add(chunk)
		}
		if err != nil {
			return agent.Response{}, err
		}
	}
}

// chatAnswer gathers chunks. It reads on after a finish reason, since usage, a filter's verdict
// or an error may follow.
type chatAnswer struct {
	draft                *draft
	calls                callAssembler
	reasoning            reasoningAssembler
	usage                schemas.Usage
	finished, meantCalls bool
}

func (a *chatAnswer) add(chunk chatChunk) error {
	if chunk.Usage != nil {
		a.usage = chunk.Usage.tokens()
	}
	for _, choice := range chunk.Choices {
		if err := a.addChoice(choice); err != nil {
			return err
		}
	}
	return nil
}

func (a *chatAnswer) addChoice(choice chatChoice) error {
	if present(choice.Error) {
		return readComplaint(choice.Error).failure(0, nil)
	}
	if err := a.finish(choice.FinishReason); err != nil {
		return err
	}
	a.reasoning.add(choice.Delta.chatReasoning)
	a.calls.addLoose(choice.Delta.ExtraContent)
	for _, delta := range choice.Delta.ToolCalls {
		if err := a.draft.count(a.calls.add(delta)); err != nil {
			return err
		}
	}
	return a.draft.write(string(choice.Delta.Content) + choice.Delta.Refusal)
}

// finish takes only the reasons known to mean a whole answer.
func (a *chatAnswer) finish(reason string) error {
	switch strings.ToLower(reason) {
	case "":
	case "stop", "eos", "eos_token", "end_turn", "stop_sequence":
		a.finished = true
	case "tool_calls", "function_call", "tool_use":
		a.finished, a.meantCalls = true, true
	default:
		return stoppedEarly(reason)
	}
	return nil
}

func (a *chatAnswer) response(from origin) (agent.Response, error) {
	if !a.finished {
		return agent.Response{}, cutShort()
	}
	reasoning := a.reasoning.result()
	response := agent.Response{Calls: a.calls.result(from, reasoning), Usage: a.usage}
	if a.meantCalls && len(response.Calls) == 0 {
		return agent.Response{}, transient("said that it called a tool, but sent no call", tryAgain)
	}
	// Servers ask for reasoning back only with calls.
	if len(response.Calls) > 0 && !reasoning.empty() {
		response.Opaque = seal(from, reasoning)
	}
	return a.draft.complete(response)
}
