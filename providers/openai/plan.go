package openai

import (
	"cmp"
	"net/http"
	"regexp"

	sdk "github.com/sashabaranov/go-openai"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// plan is every choice about one request that the transcript does not make.
type plan struct {
	dialect
	api         API
	model       string
	family      family
	temperature *float32
	effort      string
	outputLimit int
	origin      origin
}

func (m *Model) plan(request agent.Request) plan {
	p := plan{
		dialect:     m.endpoint.dialect,
		api:         cmp.Or(m.config.API, APIChat),
		model:       m.endpoint.model,
		family:      family(m.config.Model),
		effort:      m.config.ReasoningEffort,
		outputLimit: m.config.MaxOutputTokens,
	}
	if m.config.API == "" && (p.family.needsResponses() || m.wantsResponses.Load()) {
		p.api = APIResponses
	}
	if p.api == APIChat && len(request.Tools) > 0 && p.family.needsNoEffort() {
		p.effort = cmp.Or(p.effort, sdk.ReasoningEffortNone)
	}
	if !m.refusesTemperature.Load() && (!p.family.reasons() || p.effort == sdk.ReasoningEffortNone) {
		p.temperature = cmp.Or(m.config.Temperature, new(float32))
	}
	p.origin = m.origin(p.api)
	return p
}

func (m *Model) origin(api API) origin {
	const length = 8
	parts := []string{string(api), m.endpoint.base.Host, m.endpoint.model}
	if api == APIResponses {
		// Only the account that was given encrypted reasoning can send it back.
		parts = append(parts, m.config.APIKey)
	}
	return origin(schemas.Digest(parts...)[:length])
}

// temperatureRefusal is narrow because an error may echo a conversation about the weather.
var temperatureRefusal = regexp.MustCompile(`(?i)(unsupported (value|parameter):|invalid) \W?temperature|temperature\W? is (not supported|deprecated)`)

// learn makes a refusal transient if it is of a choice that this package made, and changes that
// choice for later calls. A name such as that of an Azure deployment may hide any model.
func (m *Model) learn(sent plan, f *failure) *failure {
	if f.kind != agent.Permanent || f.status != http.StatusBadRequest && f.status != http.StatusUnprocessableEntity {
		return f
	}
	switch {
	case m.config.API == "" && sent.api == APIChat && sent.servesResponses && mentions(f.quote, "/responses", "responses api"):
		m.wantsResponses.Store(true)
		return transient("takes this request only through the Responses API", "The next attempt uses that.").quoting(f.quote)
	case m.config.Temperature == nil && sent.temperature != nil && temperatureRefusal.MatchString(f.quote):
		m.refusesTemperature.Store(true)
		return transient("does not take a temperature of 0", "The next attempt sends none.").quoting(f.quote)
	default:
		return f
	}
}
