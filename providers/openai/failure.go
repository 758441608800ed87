package openai

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

const tryAgain = "Try again."

// failure is a classified error whose quote may still hold a secret. Only [Model.report] lets
// one out of the package.
type failure struct {
	kind agent.Failure
	// cause continues "The model M at HOST", and fix is a sentence.
	cause, fix string
	// quote is text that this package did not write.
	quote      string
	status     int
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.cause }

func (f *failure) quoting(text string) *failure {
	f.quote = text
	return f
}

func transient(cause, fix string) *failure {
	return &failure{kind: agent.Transient, cause: cause, fix: fix}
}

func permanent(cause, fix string) *failure {
	return &failure{kind: agent.Permanent, cause: cause, fix: fix}
}

func overflow() *failure {
	return &failure{kind: agent.Overflow, cause: "has no room for this conversation", fix: "Shorten it, or use a model with a larger context."}
}

func filtered() *failure {
	return permanent("was stopped by the provider's content filter", "Rephrase the message.")
}

func cutShort() *failure { return transient("stopped before its answer was complete", tryAgain) }

func tooLarge(what string, limit int, name string) *failure {
	return permanent(fmt.Sprintf("sent %s of more than %d bytes (%s)", what, limit, name), "Ask for a shorter answer, or set MaxOutputTokens.")
}

// stoppedEarly explains a finish reason that does not mean a whole answer.
func stoppedEarly(reason string) *failure {
	switch {
	case mentions(reason, "model_length", "context"):
		return overflow()
	case mentions(reason, "length", "max_tokens", "max_output_tokens"):
		return permanent("reached its output limit before its answer was complete", "Ask for a shorter answer, or raise MaxOutputTokens or the server's context size.")
	case mentions(reason, "content_filter", "safety", "recitation", "prohibited"):
		return filtered()
	default:
		return cutShort().quoting(reason)
	}
}

// report words a failure for the user.
func (m *Model) report(f *failure) *agent.ModelError {
	message := fmt.Sprintf("The model %s at %s %s", m.config.Model, m.endpoint.base.Host, f.cause)
	if f.status != 0 {
		message += fmt.Sprintf(" (status %d)", f.status)
	}
	message += ". " + f.fix
	if quote := m.secrets.clean(f.quote); quote != "" {
		message += " Details: " + schemas.Clip(quote, maxQuoteBytes)
	}
	return &agent.ModelError{Kind: f.kind, RetryAfter: f.retryAfter, Err: errors.New(message)}
}

// mentions reports whether text holds any of the lower-case phrases, in any case.
func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
