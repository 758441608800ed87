package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// App is an agent as the command line offers it.
type App struct {
	// Name is the agent's name, which --agent takes.
	Name string
	// Flags, if set, adds the app's flags to every command. Each is also an ASSENT_* variable and
	// a key of the settings file. Use [Path] for one that names a file or folder.
	Flags func(*pflag.FlagSet)
	// Build returns the agent. It runs before any server starts, and only for commands that run
	// tools. An agent with no Model, and in the demo every agent, is given [Env.Model]. One
	// with no Profile is given that of [Env.Profiles].
	Build func(context.Context, Env) (agent.Agent, error)
	// Intro, if set, adds to the banner of a chat. It runs after Build.
	Intro func(Env) Intro
	// Views draw pictures in the web pages.
	Views []schemas.View
	// Files, if set, returns a folder that serve offers at [Env.FilesURL]. Whoever is signed in
	// and knows a file's name can read it, so give files names that cannot be guessed.
	Files func(Env) string
	// Commands are added beside chat and the others.
	Commands []Command
}

// Intro is what an app tells the user when a chat opens.
type Intro struct {
	// Facts say what the agent works on, such as which calendar.
	Facts []Fact
	// Suggestion is a first message to try.
	Suggestion string
}

// Fact is one line of a banner.
type Fact struct {
	Label, Value string
}

// FromAgent returns the app of an agent that needs no flags. The agent's own Model, if it has
// one, is used unless --model or --demo names another.
func FromAgent(a agent.Agent) App {
	return App{Name: a.Name, Build: func(_ context.Context, env Env) (agent.Agent, error) {
		built := a
		if !isAbsent(env.Model) {
			built.Model = env.Model
		}
		return built, nil
	}}
}

func checkApps(apps []App) error {
	if len(apps) == 0 {
		return errors.New("there is no agent to run: pass at least one cli.App")
	}
	for i, app := range apps {
		if app.Name == "" || app.Build == nil {
			return fmt.Errorf("app %d needs both a Name and a Build", i+1)
		}
		if slices.ContainsFunc(apps[:i], func(other App) bool { return other.Name == app.Name }) {
			return fmt.Errorf("two apps are named %q: rename one", app.Name)
		}
	}
	return nil
}

// app returns the app of that name, or for "" the default.
func (p *program) app(name string) (App, error) {
	var names []string
	for _, app := range p.apps {
		if name == "" || app.Name == name {
			return app, nil
		}
		names = append(names, app.Name)
	}
	return App{}, p.settings.invalid(fmt.Errorf("there is no agent %q: choose from %s", name, strings.Join(names, ", ")), "agent")
}
