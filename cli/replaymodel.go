package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/assent/assent/cli/internal/input"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// changes says what to ask a model again with.
type changes struct {
	model, agent bool
	prompt       Path
}

func (c *changes) register(flags *pflag.FlagSet) {
	flags.BoolVar(&c.model, "with-model", false, "ask the model that --model names at each recorded step, run no tool, and show where its calls differ")
	flags.Var(&c.prompt, "with-prompt", "like --with-model, with the prompt in this `FILE` in place of the recorded one")
	flags.BoolVar(&c.agent, "with-agent", false, "like --with-model, with the prompt, tools and model that the agent has in this build")
	keepToCommandLine(flags, "with-model", "with-prompt", "with-agent")
}

func (c changes) any() bool { return c != changes{} }

// asker asks a model again at each step of a conversation.
type asker struct {
	agents    *agents
	withAgent bool
	prompt    string
}

// newAsker builds the apps' agents only for --with-agent, since an app may open its providers.
func (p *program) newAsker(ctx context.Context, c changes) (a *asker, err error) {
	a = &asker{withAgent: c.agent}
	if c.prompt != "" {
		if a.prompt, err = readPrompt(string(c.prompt)); err != nil {
			return nil, fmt.Errorf("--with-prompt: %w", err)
		}
	}
	var apps []App
	if c.agent {
		apps = p.apps
	}
	if a.agents, err = p.buildAgents(ctx, apps, false); err != nil {
		return nil, err
	}
	if !c.agent && isAbsent(a.agents.env.Model) {
		return nil, errors.New("there is no model to ask: name one with --model, use the stand-in with --demo, or the agent's own with --with-agent")
	}
	return a, nil
}

func readPrompt(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(input.Decode(file), schemas.MaxSettingsBytes+1))
	prompt := strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n"))
	switch {
	case err != nil:
		return "", err
	case len(content) > schemas.MaxSettingsBytes:
		return "", fmt.Errorf("%s is over the limit of %d KiB", path, schemas.MaxSettingsBytes>>10)
	case prompt == "" || strings.ContainsAny(prompt, "\x00"+string(utf8.RuneError)):
		return "", fmt.Errorf("%s is empty or not text: save the prompt as UTF-8", path)
	}
	return prompt, nil
}

func (a *asker) examine(ctx context.Context, rec record, v *verdict) error {
	return rec.eachRun(ctx, func(run *history.Run) error {
		v.Count(run)
		for before, e := range run.Steps() {
			if !review.Comparable(e) {
				continue
			}
			comparison, err := a.ask(ctx, before, e)
			if err != nil {
				return fmt.Errorf("step %d could not be asked again: %w", e.Seq, err)
			}
			if v.Asked, v.Usage = v.Asked+1, v.Usage.Plus(comparison.Usage); len(comparison.Differences) > 0 {
				v.Changed = append(v.Changed, comparison)
			}
		}
		return nil
	})
}

func (a *asker) ask(ctx context.Context, before schemas.Snapshot, e schemas.Event) (review.Comparison, error) {
	whatIf := review.WhatIf{Model: a.agents.env.Model, Prompt: a.prompt}
	if name := before.Transcript.Settings.Agent; a.withAgent {
		if whatIf.Agent = a.agents.named(name); whatIf.Agent == nil {
			return review.Comparison{}, fmt.Errorf("this build has no agent %q: use --with-model for the recorded prompt and tools", name)
		}
		if whatIf.Model = whatIf.Agent.Model; isAbsent(whatIf.Model) {
			return review.Comparison{}, fmt.Errorf("the agent %q has no model: name one with --model", name)
		}
	}
	return whatIf.Ask(ctx, before, e)
}
