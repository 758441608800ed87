package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

const (
	// skipPolicy is the name under which --skip-confirmation appears in traces.
	skipPolicy = "skip-confirmation"
	// demoWordDelay lets a person see the stand-in's text stream.
	demoWordDelay = 12 * time.Millisecond
)

// agents holds every app's agent, built and checked, and the stand-ins that they may use.
type agents struct {
	env      Env
	all      []*agent.Compiled
	standIns *demo.Server
	absent   *absentModel
	// fallback is the model of --fallback-model, or nil.
	fallback agent.Model
}

// buildWithoutModels is for commands that call no model, which a faulty one must not stop.
func (p *program) buildWithoutModels(ctx context.Context, apps []App) (*agents, error) {
	p.settings.model, p.settings.fallbackModel = "", ""
	return p.buildAgents(ctx, apps, false)
}

// buildNamed builds the agent of that name, or for "" all of them, without models.
func (p *program) buildNamed(ctx context.Context, name string) (*agents, error) {
	if name == "" {
		return p.buildWithoutModels(ctx, p.apps)
	}
	app, err := p.app(name)
	if err != nil {
		return nil, err
	}
	return p.buildWithoutModels(ctx, []App{app})
}

// buildAgents builds the apps' agents. watched means that a person is reading along.
func (p *program) buildAgents(ctx context.Context, apps []App, watched bool) (*agents, error) {
	a := &agents{absent: newAbsentModel(), env: Env{
		DataDir: string(p.settings.folder()), User: p.settings.owner(),
		Profile: p.settings.profile, Profiles: p.settings.profiles(), settings: &p.settings,
	}}
	err := a.chooseModels(watched)
	if err == nil {
		err = a.chooseGeocoder()
	}
	for i := 0; i < len(apps) && err == nil; i++ {
		err = a.add(ctx, apps[i])
	}
	if err == nil {
		err = a.limitTools()
	}
	if err != nil {
		a.close()
		return nil, err
	}
	return a, nil
}

func (a *agents) add(ctx context.Context, app App) error {
	built, err := app.Build(ctx, a.env)
	if err != nil {
		return err
	}
	built.Name = app.Name
	built = a.withSettings(built)
	if err := a.env.settings.tune(&built); err != nil {
		return err
	}
	compiled, err := built.Compile()
	if err == nil {
		a.all = append(a.all, compiled)
	}
	return err
}

func (a *agents) withSettings(built agent.Agent) agent.Agent {
	built.Model, built.Fallback = cmp.Or(built.Model, a.env.Model), cmp.Or(a.fallback, built.Fallback)
	built.ContextTokens = cmp.Or(a.env.settings.contextTokens, built.ContextTokens)
	if built.Profile == nil {
		built.Profile = a.env.Profiles.Load
	}
	if a.env.Demo != nil {
		built.Model, built.Fallback = a.env.Model, nil // The demo reaches no real model.
	}
	return built
}

func (a *agents) chooseGeocoder() (err error) {
	config := openmeteo.GeocoderConfig{URL: a.env.settings.geocodingURL, APIKey: variable("OPEN_METEO_API_KEY")}
	if a.standIns != nil && config.URL == "" {
		config = openmeteo.GeocoderConfig{URL: a.standIns.GeocodingURL(), Attribution: demo.GeocodingAttribution}
	}
	if a.env.Geocoder, err = openmeteo.NewGeocoder(config); err != nil {
		return a.env.Invalid(err, "geocoding-url")
	}
	return nil
}

// skipConfirmation adds a policy for each of the tools, to every agent that has it as a write.
func (a *agents) skipConfirmation(tools []string) error {
	for _, tool := range tools {
		if err := a.checkIsWrite(tool); err != nil {
			return a.env.Invalid(err, "skip-confirmation")
		}
	}
	for _, compiled := range a.all {
		for _, write := range toolNames(compiled, schemas.KindWrite) {
			if slices.Contains(tools, write) {
				compiled.Policies = append(slices.Clip(compiled.Policies), agent.Policy{Name: skipPolicy, Tool: write})
			}
		}
	}
	return nil
}

func (a *agents) checkIsWrite(tool string) error {
	if writes := a.toolNames(schemas.KindWrite); !slices.Contains(writes, tool) {
		return fmt.Errorf("%q is not a tool that writes: choose from %v", tool, writes)
	}
	return nil
}

// toolNames lists all the agents' tools of those kinds.
func (a *agents) toolNames(kinds ...schemas.ToolKind) (names []string) {
	for _, compiled := range a.all {
		names = append(names, toolNames(compiled, kinds...)...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// toolNames lists an agent's tools of those kinds, whomever they are offered to.
func toolNames(compiled *agent.Compiled, kinds ...schemas.ToolKind) (names []string) {
	for _, tool := range compiled.Tools {
		if handler, err := tool.Handler(); err == nil && slices.Contains(kinds, handler.Spec.Kind) {
			names = append(names, handler.Spec.Name)
		}
	}
	return names
}

// named returns the agent of that name, or nil.
func (a *agents) named(name string) *agent.Compiled {
	if i := slices.IndexFunc(a.all, func(c *agent.Compiled) bool { return c.Name == name }); i >= 0 {
		return a.all[i]
	}
	return nil
}

// dropModelless leaves out the agents whose turns would wait for ever.
func (a *agents) dropModelless() {
	a.all = slices.DeleteFunc(a.all, func(c *agent.Compiled) bool {
		if isAbsent(c.Model) {
			slog.Warn("an agent has no model, and is left out: give --model", "agent", c.Name)
		}
		return isAbsent(c.Model)
	})
}

func (a *agents) intro(app App) Intro {
	if app.Intro == nil {
		return Intro{}
	}
	return app.Intro(a.env)
}

func (a *agents) definitions() []agent.Agent {
	definitions := make([]agent.Agent, len(a.all))
	for i, compiled := range a.all {
		definitions[i] = compiled.Agent
	}
	return definitions
}

func (a *agents) close() {
	if a.standIns != nil {
		_ = a.standIns.Close() // They hold nothing to lose.
	}
}
