package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/schemas"
)

// The bounds of --context-tokens. Under the least, the prompt and tools alone would not fit.
const (
	minContextTokens = 2_000
	maxContextTokens = 100_000_000
)

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (a *agents) chooseModels(watched bool) (err error) {
	settings := a.env.settings
	if size := settings.contextTokens; settings.origins["context-tokens"] != "" && (size < minContextTokens || size > maxContextTokens) {
		return a.env.Invalid(fmt.Errorf("%d is out of range: give the model's context window, from %d to %d tokens", size, minContextTokens, maxContextTokens), "context-tokens")
	}
	if settings.demo {
		return a.startStandIns(watched)
	}
	first := openai.Config{Model: settings.model, BaseURL: variable("OPENAI_BASE_URL"), APIKey: variable("OPENAI_API_KEY")}
	if a.env.Model, err = openModel(first, "OPENAI", a.absent); err != nil {
		return err
	}
	a.fallback, err = openModel(fallbackConfig(settings.fallbackModel, first), "ASSENT_FALLBACK", nil)
	return err
}

// fallbackConfig lends the first model's key only to the first model's base URL.
func fallbackConfig(name string, first openai.Config) openai.Config {
	config := openai.Config{Model: name, BaseURL: cmp.Or(variable("ASSENT_FALLBACK_BASE_URL"), first.BaseURL), APIKey: variable("ASSENT_FALLBACK_API_KEY")}
	if config.APIKey == "" && strings.TrimRight(config.BaseURL, "/") == strings.TrimRight(first.BaseURL, "/") {
		config.APIKey = first.APIKey
	}
	return config
}

// openModel returns unnamed if the config names no model. prefix starts the names of its variables.
func openModel(config openai.Config, prefix string, unnamed agent.Model) (agent.Model, error) {
	if config.Model == "" {
		return unnamed, nil
	}
	model, err := openai.New(config)
	if err != nil {
		return nil, fmt.Errorf("the model %q cannot be used with this %s_BASE_URL and %[2]s_API_KEY: %w", config.Model, prefix, err)
	}
	return model, nil
}

// startStandIns reads none of the OPENAI_ variables, so the demo cannot reach a real model.
func (a *agents) startStandIns(watched bool) (err error) {
	var options demo.Options
	if options.Zone, err = agent.LoadZone(cmp.Or(a.env.Profile[schemas.ProfileTimezone], demo.Timezone)); err != nil {
		return err
	}
	if watched {
		options.WordDelay = demoWordDelay
	}
	if a.standIns, err = demo.Start(options); err != nil {
		return err
	}
	a.env.Demo = &Demo{ForecastURL: a.standIns.ForecastURL(), Zone: options.Zone}
	a.env.Model, err = openai.New(openai.Config{Model: demo.ModelName, BaseURL: a.standIns.ModelURL()})
	return err
}

func (p *program) noModelError() error {
	return fmt.Errorf(`no model is set. Choose one of these:

  No account, with stand-ins:
    %[1]s chat --demo

  OpenAI:
    OPENAI_API_KEY=... %[1]s chat --model NAME

  Any compatible server, such as Ollama:
    OPENAI_BASE_URL=http://localhost:11434/v1 %[1]s chat --model NAME

The name can also come from ASSENT_MODEL, or "model:" in %[2]s`, p.name, defaultConfigFile)
}

// absentModel lets a worker run writes with no model configured. It never answers, which leaves
// the rest of the turn to the next worker instead of failing it.
type absentModel struct {
	// wanted is closed at the first call.
	wanted chan struct{}
	once   sync.Once
}

func newAbsentModel() *absentModel { return &absentModel{wanted: make(chan struct{})} }

func (*absentModel) Name() string { return "none" }

func (m *absentModel) Generate(ctx context.Context, _ agent.Request, _ func(string)) (agent.Response, error) {
	m.once.Do(func() { close(m.wanted) })
	<-ctx.Done()
	return agent.Response{}, ctx.Err()
}

func isAbsent(model agent.Model) bool {
	_, absent := model.(*absentModel)
	return absent
}
