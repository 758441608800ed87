package openai

import (
	"regexp"
	"strings"
)

// family is a model's name, read for what it says about OpenAI's own models. Routers prefix
// these names and translate for them, so a prefixed name matches nothing.
type family string

var (
	reasoningNames   = regexp.MustCompile(`^(o[1-9]|gpt-([5-9]|[12]\d)|codex-mini)([.-]|$)`)
	classicNames     = regexp.MustCompile(`^(ft:)?(chat)?gpt-[34]`)
	responsesNames   = regexp.MustCompile(`^gpt-(5\.([4-9]|\d\d)|[6-9]|[12]\d)([.-]|$)`)
	effortlessInChat = regexp.MustCompile(`^gpt-(5\.6|6-sol|6-luna)(-|$)`)
)

// reasons reports a model that refuses a temperature and max_tokens.
func (f family) reasons() bool { return reasoningNames.MatchString(string(f)) }

// neverReasons reports a model that refuses to be asked for encrypted reasoning.
func (f family) neverReasons() bool { return classicNames.MatchString(string(f)) }

// needsResponses reports a model that reasons and calls tools together only through Responses.
func (f family) needsResponses() bool {
	name := string(f)
	return responsesNames.MatchString(name) || f.reasons() && (strings.Contains(name, "-pro") || strings.Contains(name, "codex"))
}

// needsNoEffort reports a model that takes tools in Chat Completions only when told not to reason.
func (f family) needsNoEffort() bool { return effortlessInChat.MatchString(string(f)) }
