package openai

import (
	"time"

	"github.com/assent/assent/schemas"
)

// Limits on one call. The answer itself is held to [schemas.MaxAnswerBytes].
const (
	// DefaultIdleTimeout leaves time for a model to load, or to reason in silence.
	DefaultIdleTimeout = 3 * time.Minute
	// MaxStreamBytes limits a whole stream, in which each token takes some hundreds of bytes.
	MaxStreamBytes = 256 * schemas.MaxAnswerBytes
	// MaxEventBytes limits one event. The last event of Responses repeats the prompt, the tools
	// and the answer.
	MaxEventBytes = 16 * schemas.MaxAnswerBytes
	// MaxOpaqueBytes limits what is kept for the round trip with one answer or one call.
	// Reasoning that is longer is left out, and the conversation goes on without it.
	MaxOpaqueBytes = schemas.MaxAnswerBytes / 4
)

const (
	maxErrorBodyBytes = 64 << 10
	maxQuoteBytes     = 600
	maxRetryAfter     = 24 * time.Hour
)
