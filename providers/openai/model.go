// Package openai is the [agent.Model] for OpenAI and for any server that speaks its protocol,
// such as Azure, Ollama, vLLM, llama.cpp, OpenRouter, Gemini, DeepSeek and Mistral.
//
// It always streams, makes one attempt per call, and reads no environment variables.
package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/assent/assent/agent"
)

// Model is a model behind an OpenAI-compatible endpoint. It is safe for concurrent use.
type Model struct {
	config   Config
	endpoint endpoint
	client   http.Client
	secrets  redactor

	// What the server's refusals have shown about a model whose name did not tell.
	refusesTemperature, wantsResponses atomic.Bool
}

var _ agent.Model = (*Model)(nil)

// New checks config and returns its model. It does not contact the server.
func New(config Config) (*Model, error) {
	config.Model = strings.TrimSpace(config.Model)
	config.BaseURL = strings.TrimSpace(config.BaseURL)
	config.APIKey = strings.TrimSpace(config.APIKey)
	config.IdleTimeout = cmp.Or(config.IdleTimeout, DefaultIdleTimeout)
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("openai: %w", err)
	}
	endpoint, err := newEndpoint(config)
	if err != nil {
		return nil, fmt.Errorf("openai: %w", err)
	}
	if config.Temperature != nil {
		config.Temperature = new(*config.Temperature)
	}
	client := *cmp.Or(config.HTTPClient, &http.Client{})
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Model{config: config, endpoint: endpoint, client: client, secrets: newRedactor(config.APIKey, endpoint)}, nil
}

// Name returns [Config.Model].
func (m *Model) Name() string { return m.config.Model }

// Generate makes one attempt, passing each piece of the answer's text to onText, which may be
// nil. Every error is an [*agent.ModelError]; if ctx has ended, it wraps the context's error.
func (m *Model) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	plan := m.plan(request)
	exchange := m.newExchange(ctx)
	defer exchange.close()

	generate := generateByChat
	if plan.api == APIResponses {
		generate = generateByResponses
	}
	response, err := generate(exchange, plan, request, &draft{onText: onText})
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil:
		return agent.Response{}, &agent.ModelError{Kind: agent.Transient, Err: ctx.Err()}
	default:
		return agent.Response{}, m.report(m.learn(plan, exchange.diagnose(err)))
	}
}
