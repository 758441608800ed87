package openai

import (
	"encoding/json"
	"errors"
	"io"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// responsesEvent is one event of Responses, with the fields that go-openai's type drops.
type responsesEvent struct {
	Type        sdk.ResponseStreamEventType `json:"type"`
	OutputIndex int                         `json:"output_index"`
	Delta       string                      `json:"delta"`
	Item        outputItem                  `json:"item"`
	Response    responsesResult             `json:"response"`
}

type responsesResult struct {
	Output            []outputItem                  `json:"output"`
	Usage             sdk.ResponseUsage             `json:"usage"`
	Error             json.RawMessage               `json:"error"`
	IncompleteDetails sdk.ResponseIncompleteDetails `json:"incomplete_details"`
}

type outputItem struct {
	sdk.ResponseOutputItem
	EncryptedContent string `json:"encrypted_content"`
	Phase            string `json:"phase"`
}

func generateByResponses(exchange *exchange, plan plan, request agent.Request, draft *draft) (agent.Response, error) {
	stream, err := exchange.openResponses(plan.responsesRequest(request))
	if err != nil {
		return agent.Response{}, err
	}
	answer := responsesAnswer{draft: draft, streamed: map[int]bool{}}
	for {
		event, err := receive[responsesEvent](stream)
		switch {
		case errors.Is(err, io.EOF):
			err = cutShort()
		case err == nil && event.Type == sdk.ResponseStreamEventCompleted:
			return answer.response(plan.origin, event.Response)
		case err == nil:
			err = answer.add(event)
		}
		if err != nil {
			return agent.Response{}, err
		}
	}
}

type responsesAnswer struct {
	draft *draft
	// streamed holds the place of each message whose text has been written.
	streamed map[int]bool
	// done stands in for the final list of items, which some gateways leave empty.
	done []outputItem
}

func (a *responsesAnswer) add(event responsesEvent) error {
	switch event.Type {
	case sdk.ResponseStreamEventOutputTextDelta, sdk.ResponseStreamEventRefusalDelta:
		return a.write(event.OutputIndex, event.Delta)
	case sdk.ResponseStreamEventFunctionArgumentsDelta:
		return a.draft.count(len(event.Delta))
	case sdk.ResponseStreamEventOutputItemDone:
		a.done = append(a.done, event.Item)
		return a.draft.count(callOverhead)
	case sdk.ResponseStreamEventIncomplete:
		return stoppedEarly(event.Response.IncompleteDetails.Reason)
	case sdk.ResponseStreamEventFailed:
		return readComplaint(event.Response.Error).failure(0, nil)
	default:
		return nil
	}
}

// write starts a new paragraph for each message of the answer.
func (a *responsesAnswer) write(place int, text string) error {
	if !a.streamed[place] && len(a.streamed) > 0 {
		text = "\n\n" + text
	}
	a.streamed[place] = true
	return a.draft.write(text)
}

func (a *responsesAnswer) response(from origin, result responsesResult) (agent.Response, error) {
	if len(result.Output) == 0 {
		result.Output = a.done
	}
	if err := a.writeUnstreamed(result.Output); err != nil {
		return agent.Response{}, err
	}
	response := agent.Response{Usage: result.tokens()}
	var state responsesState
	for _, item := range result.Output {
		switch {
		case item.Status == string(sdk.ResponseStatusIncomplete):
			return agent.Response{}, cutShort()
		case item.Type == itemCall:
			response.Calls = append(response.Calls, newCall(item.Name, item.Arguments))
		case item.Type == itemMessage:
			state.Phase = item.Phase
		case item.Type == itemReasoning && item.EncryptedContent != "":
			state.Encrypted = append(state.Encrypted, item.EncryptedContent)
		}
	}
	if state.Phase != "" || len(state.Encrypted) > 0 {
		response.Opaque = seal(from, state)
	}
	return a.draft.complete(response)
}

// writeUnstreamed takes the text from the items if the server sent no deltas.
func (a *responsesAnswer) writeUnstreamed(items []outputItem) error {
	if len(a.streamed) > 0 {
		return nil
	}
	for place, item := range items {
		if item.Type != itemMessage {
			continue
		}
		for _, part := range item.Content {
			if err := a.write(place, part.Text+part.Refusal); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r responsesResult) tokens() schemas.Usage {
	usage := schemas.Usage{Input: r.Usage.InputTokens, Output: r.Usage.OutputTokens}
	if r.Usage.InputTokensDetails != nil {
		usage.Cached = r.Usage.InputTokensDetails.CachedTokens
	}
	return usage
}
