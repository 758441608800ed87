package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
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
}

// buildAgents builds the apps' agents. watched means that a person is reading along.
func (p *program) buildAgents(ctx context.Context, apps []App, watched bool) (*agents, error) {
	a := &agents{
		env:    Env{DataDir: string(p.settings.folder()), User: p.settings.owner(), settings: &p.settings},
		absent: newAbsentModel(),
	}
	err := a.chooseModel(watched)
	for i := 0; i < len(apps) && err == nil; i++ {
		err = a.add(ctx, apps[i])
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
	if built.Name = app.Name; built.Model == nil {
		built.Model = a.env.Model
	}
	if a.env.Demo != nil {
		built.Model, built.Fallback = a.env.Model, nil // The demo reaches no real model.
	}
	compiled, err := built.Compile()
	if err == nil {
		a.all = append(a.all, compiled)
	}
	return err
}

// skipConfirmation adds a policy for each of the tools, to every agent that has it as a write.
func (a *agents) skipConfirmation(tools []string) error {
	var writes []string
	for _, compiled := range a.all {
		for _, write := range toolNames(compiled, schemas.KindWrite) {
			if writes = append(writes, write); slices.Contains(tools, write) {
				compiled.Policies = append(slices.Clip(compiled.Policies), agent.Policy{Name: skipPolicy, Tool: write})
			}
		}
	}
	for _, tool := range tools {
		if !slices.Contains(writes, tool) {
			return a.env.Invalid(fmt.Errorf("%q is not a tool that writes: choose from %v", tool, writes), "skip-confirmation")
		}
	}
	return nil
}

// toolNames lists an agent's tools of one kind, whomever they are offered to.
func toolNames(compiled *agent.Compiled, kind schemas.ToolKind) (names []string) {
	for _, tool := range compiled.Tools {
		if handler, err := tool.Handler(); err == nil && handler.Spec.Kind == kind {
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
