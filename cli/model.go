package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openai"
)

func (a *agents) chooseModel(watched bool) error {
	settings := a.env.settings
	switch {
	case settings.demo:
		return a.startStandIns(watched)
	case settings.model == "":
		a.env.Model = a.absent
		return nil
	}
	model, err := openai.New(openai.Config{
		Model:   settings.model,
		BaseURL: strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")),
		APIKey:  strings.TrimSpace(os.Getenv("OPENAI_API_KEY")),
	})
	if err != nil {
		return fmt.Errorf("the model %q cannot be used with this OPENAI_BASE_URL and OPENAI_API_KEY: %w", settings.model, err)
	}
	a.env.Model = model
	return nil
}

// startStandIns reads none of the OPENAI_ variables, so the demo cannot reach a real model.
func (a *agents) startStandIns(watched bool) (err error) {
	options := demo.Options{Zone: a.env.settings.displayZone()}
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
