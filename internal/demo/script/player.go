package script

import (
	"regexp"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Step makes an answer. Only the last one of a conversation is taken.
type Step func() agent.Response

// Player follows a conversation, and gives the step that would answer each message.
type Player interface {
	Hear(Said) Step
	Result(schemas.Message) Step
}

// Replay takes a new player through a whole request, since the stand-in remembers nothing.
// opening answers a request with nothing to follow.
func Replay(request agent.Request, player Player, opening Step) agent.Response {
	next := opening
	for _, message := range request.Messages {
		if said, ok := ReadSaid(message); ok {
			next = player.Hear(said)
		} else if message.Role == schemas.RoleTool {
			next = player.Result(message)
		}
	}
	return next()
}

// Say answers with the sentences that are not empty.
func Say(sentences ...string) Step {
	return func() agent.Response { return agent.Response{Text: strings.TrimSpace(join(sentences))} }
}

func join(sentences []string) string {
	var text strings.Builder
	for _, sentence := range sentences {
		if sentence != "" && !strings.HasPrefix(sentence, "\n") {
			text.WriteString(" ")
		}
		text.WriteString(sentence)
	}
	return text.String()
}

// Ask answers with a call to a read.
func Ask[A any](tool string, arguments A) Step {
	return func() agent.Response { return agent.Response{Calls: []schemas.Call{Call(tool, arguments)}} }
}

// Propose answers with text and a call to a write, as the turn's last step. The arguments are
// a struct with at least one field.
func Propose[A any](text, tool string, arguments A) Step {
	return func() agent.Response {
		call := Call(tool, arguments)
		call.Arguments = strings.TrimSuffix(call.Arguments, "}") + `,"` + schemas.LastStepField + `":true}`
		return agent.Response{Text: text, Calls: []schemas.Call{call}}
	}
}

// Explain says why a call did not succeed.
func Explain(failure *schemas.Error) Step {
	switch failure.Code {
	case schemas.CodeWithdrawn, schemas.CodeCancelled:
		return Say("All right, nothing was changed.")
	case schemas.CodeRejected:
		return Say("That was not approved, so nothing was changed.")
	case schemas.CodeExpired, schemas.CodeChanged:
		return Say("That proposal no longer holds, so nothing was changed. Ask again for a new one.")
	case schemas.CodeOutcomeUnknown, schemas.CodeToolBlocked:
		return Say("I cannot tell whether the last change went through. I will not try again until an operator has checked.")
	case schemas.CodeToolFailed:
		return Say("I am sorry: that failed on our side. Please try again later.")
	default:
		return Say("I am sorry.", failure.Message)
	}
}

var (
	thanks   = regexp.MustCompile(`(?i)^\W*((ok|okay|great|perfect)\W+)?(thanks|thank you)\W*$`)
	refusal  = regexp.MustCompile(`(?i)^\W*(no|nope|never ?mind|forget it|stop)(\W+(thanks|thank you))?\W*$`)
	negation = regexp.MustCompile(`(?i)\b(don['’]?t|do not|no longer|never) ((want|need|wish) (to |an? )?)?(return|refund|exchange|apply|redeem|use|book|cancel|move|reschedule)\b`)
)

// SmallTalk answers a message that asks for nothing to be done, and returns nil for any other.
func SmallTalk(text string) Step {
	switch {
	case thanks.MatchString(text):
		return Say("You are welcome.")
	case refusal.MatchString(text), negation.MatchString(text):
		return Say("All right, I will leave it as it is.")
	default:
		return nil
	}
}

// NotUnderstood admits the stand-in's limits. abilities says what it can do.
func NotUnderstood(abilities string) Step {
	return Say("I did not understand that: I am a scripted stand-in, not a language model.", abilities)
}

// Phrase pairs a pattern of lower-case text with its meaning.
type Phrase[T any] struct {
	pattern *regexp.Regexp
	meaning T
}

// Means returns the phrase of a regular expression, which matches whole words only.
func Means[T any](meaning T, pattern string) Phrase[T] {
	return Phrase[T]{regexp.MustCompile(`\b(?:` + pattern + `)\b`), meaning}
}

// Meaning returns that of the first phrase found in the text, or the zero T.
func Meaning[T any](text string, phrases []Phrase[T]) (meaning T) {
	for _, phrase := range phrases {
		if phrase.pattern.MatchString(text) {
			return phrase.meaning
		}
	}
	return meaning
}

// Then goes on from a tool's output, or explains its failure.
func Then[T any](message schemas.Message, next func(T) Step) Step {
	output, failure := ReadResult[T](message)
	if failure != nil {
		return Explain(failure)
	}
	return next(output)
}
