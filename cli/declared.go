package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/declared"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/providers/toolspec"
)

// modellessCommands build agents and call no model, so a missing key must not stop them.
var modellessCommands = []string{"call", "lint"}

// declareAgents puts the settings file's agents before the program's own, if the file may be used.
func (p *program) declareAgents(cmd *cobra.Command) error {
	file := fileOf(cmd.Context())
	if file == nil {
		return nil
	}
	if err := p.checkTrusted(file); err != nil {
		return err
	}
	var apps []App
	for _, a := range file.agents {
		if slices.ContainsFunc(p.apps, func(app App) bool { return app.Name == a.Name }) {
			return file.within(a.Locate(errors.New("a built-in agent has this name: choose another")))
		}
		if slices.Contains(modellessCommands, cmd.Name()) {
			a.Model = ""
		}
		apps = append(apps, p.declaredApp(file, a))
	}
	p.apps = append(apps, p.apps...)
	return nil
}

func (p *program) declaredApp(file *settingsFile, a declared.Agent) App {
	return App{Name: a.Name, Build: func(ctx context.Context, env Env) (agent.Agent, error) {
		model, err := p.modelOf(a, env)
		if err != nil {
			return agent.Agent{}, file.within(a.Locate(err))
		}
		built, servers, err := a.Build(ctx, filepath.Dir(file.path), model)
		if p.mcpServers = append(p.mcpServers, servers...); err != nil {
			return built, file.within(err)
		}
		return built, nil
	}}
}

// modelOf prefers the agent's own model to the file's, but not to a flag or a variable.
func (p *program) modelOf(a declared.Agent, env Env) (agent.Model, error) {
	if size := a.ContextTokens; size != 0 && (size < minContextTokens || size > maxContextTokens) {
		return nil, toolspec.Mistakef("context-tokens", "%d is out of range: give from %d to %d tokens", size, minContextTokens, maxContextTokens)
	}
	model, origin := env.Model, p.settings.origins["model"]
	if overridden := origin != "" && !strings.HasPrefix(origin, p.settings.file+":"); a.Model != "" && env.Demo == nil && !overridden {
		var err error
		if model, err = openModel(openai.Config{Model: a.Model, BaseURL: variable("OPENAI_BASE_URL"), APIKey: variable("OPENAI_API_KEY")}, "OPENAI", nil); err != nil {
			return nil, toolspec.At(err, "model")
		}
	}
	return model, p.checkPriceOf(a, model, env)
}

// checkPriceOf refuses a limit on cost that would count nothing.
func (p *program) checkPriceOf(a declared.Agent, model agent.Model, env Env) error {
	priced := agent.Agent{Prices: a.Prices}
	if limited := a.Budget.TurnCost+a.Budget.ConversationCost > 0; !limited || env.Demo != nil || isAbsent(model) {
		return nil
	}
	if err := p.settings.addPrices(&priced); err != nil {
		return err
	}
	if _, ok := priced.Prices[model.Name()]; !ok {
		return toolspec.Mistakef("budget", "the model has no price, so its cost cannot be limited: add prices: {%s: {input: N, output: N}}", model.Name())
	}
	return nil
}

// within puts the file's name before an error that starts with the number of a line.
func (f *settingsFile) within(err error) error { return fmt.Errorf("%s:%w", f.path, err) }

func (p *program) closeMCPServers() {
	for _, server := range p.mcpServers {
		server.Close()
	}
}
