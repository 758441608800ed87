package openai_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// rule returns why a server refuses a request, or "".
type rule func(received) string

func refuseIf(broken bool, why string) string {
	if broken {
		return why
	}
	return ""
}

// eachMessage makes a rule of a test for a bad message.
func eachMessage(why string, bad func(wireMessage) bool) rule {
	return func(r received) string { return refuseIf(slices.ContainsFunc(r.Messages, bad), why) }
}

var (
	legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	mistralID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

// everyServer holds the rules of the protocol itself.
var everyServer = []rule{
	func(r received) string { return refuseIf(!r.Stream, "this fake only streams") },
	func(r received) string { return refuseIf(len(r.Tools) > 128, "too many tools") },
	eachMessage("missing field content", func(m wireMessage) bool {
		return m.Content == nil || string(m.Content) == "null" && m.ToolCalls == nil
	}),
	callsAreAnswered,
}

func callsAreAnswered(r received) string {
	open, seen := map[string]bool{}, map[string]bool{}
	for _, m := range r.Messages {
		if m.Role == "tool" && !open[m.ToolCallID] || m.Role != "tool" && len(open) > 0 {
			return "tool calls and tool messages do not match"
		}
		delete(open, m.ToolCallID)
		for _, call := range m.ToolCalls {
			if seen[call.ID] || call.ID == "" || len(call.ID) > 40 || call.Type != "function" || !legalName.MatchString(call.Function.Name) || call.Function.Arguments == "" {
				return "malformed or repeated tool call"
			}
			open[call.ID], seen[call.ID] = true, true
		}
	}
	return refuseIf(len(open) > 0, "a tool call has no result")
}

var (
	noEmptyAssistant = eachMessage("an assistant message needs content or tool calls", func(m wireMessage) bool {
		return m.Role == "assistant" && m.ToolCalls == nil && string(m.Content) == `""`
	})
	noEmptyText = eachMessage("text must not be empty", func(m wireMessage) bool {
		return m.Role == "assistant" && string(m.Content) == `""`
	})
	noReasoningFields = eachMessage("extra inputs are not permitted", func(m wireMessage) bool {
		return m.ReasoningContent != "" || m.Reasoning != "" || m.ReasoningDetails != nil || m.ToolCalls != nil && m.ToolCalls[0].ExtraContent != nil
	})
	reasoningPassedBack = eachMessage("reasoning_content must be passed back", func(m wireMessage) bool {
		return m.ToolCalls != nil && m.ReasoningContent == ""
	})
	signedCalls = eachMessage("the call lacks a valid thought_signature", func(m wireMessage) bool {
		return m.ToolCalls != nil && !slices.Contains(
			[]string{signature, `{"google":{"thought_signature":"skip_thought_signature_validator"}}`}, string(m.ToolCalls[0].ExtraContent))
	})
	nineCharacterIDs = eachMessage("a tool call id must be 9 letters and digits", func(m wireMessage) bool {
		return m.Role == "tool" && !mistralID.MatchString(m.ToolCallID)
	})
	parsableArguments = eachMessage("invalid tool call arguments", func(m wireMessage) bool {
		for _, call := range m.ToolCalls {
			var object map[string]any
			if json.Unmarshal([]byte(call.Function.Arguments), &object) != nil || object == nil {
				return true
			}
		}
		return false
	})
)

func rolesAlternate(r received) string {
	for i, m := range r.Messages[1:] {
		if before := r.Messages[i].Role; m.Role == "system" || m.Role == "user" && (before == "tool" || before == "user") {
			return "unexpected role " + m.Role + " after " + before
		}
	}
	return ""
}

func noMistralExtras(r received) string {
	return refuseIf(r.StreamOptions != nil || r.MaxCompletionTokens != 0, "extra inputs are not permitted")
}

func noSampling(r received) string {
	return refuseIf(r.Temperature != nil || r.MaxTokens != 0, "a reasoning model takes no sampling settings and no max_tokens")
}

func strictSchemasHold(r received) string {
	for _, tool := range r.Tools {
		// In Responses a tool is strict unless it says otherwise.
		f := tool.function()
		if (f.Strict != nil && *f.Strict || f.Strict == nil && r.Input != nil) && !isStrict(f.Parameters) {
			return "invalid strict schema for " + f.Name
		}
	}
	return ""
}

func isStrict(raw json.RawMessage) bool {
	var schema struct {
		Type, Items, Default, Pattern, AdditionalProperties json.RawMessage

		Properties map[string]json.RawMessage
		Required   []string
	}
	if json.Unmarshal(raw, &schema) != nil || schema.Type == nil || schema.Default != nil || schema.Pattern != nil {
		return false
	}
	if strings.Contains(string(schema.Type), "array") {
		return isStrict(schema.Items)
	}
	if !strings.Contains(string(schema.Type), "object") {
		return true
	}
	slices.Sort(schema.Required)
	return string(schema.AdditionalProperties) == "false" && slices.Equal(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) &&
		!slices.ContainsFunc(slices.Collect(maps.Values(schema.Properties)), func(p json.RawMessage) bool { return !isStrict(p) })
}

func statelessItems(r received) string {
	if r.Store == nil || *r.Store || !slices.Contains(r.Include, "reasoning.encrypted_content") {
		return "this account allows no stored state"
	}
	open := map[string]bool{}
	for i, item := range r.Input {
		switch {
		case item.ID != "":
			return "item not found"
		case item.Type == "reasoning" && (item.EncryptedContent != encrypted || item.Summary == nil || i+1 == len(r.Input) || r.Input[i+1].Role == "user"):
			return "invalid reasoning item"
		case item.Type == "function_call" && (open[item.CallID] || !legalName.MatchString(item.Name) || item.Arguments == ""):
			return "malformed function call"
		case item.Type == "function_call_output" && (!open[item.CallID] || item.Output == nil):
			return "no call for this output"
		case item.Type == "function_call":
			open[item.CallID] = true
		default:
			delete(open, item.CallID)
		}
	}
	return refuseIf(len(open) > 0, "no output for a call")
}
