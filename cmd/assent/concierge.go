package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/internal/demo"
)

// conciergeSetup wires the concierge to its providers, and to the forecast that the planner uses.
type conciergeSetup struct {
	providersFile cli.Path
	forecasts     *forecastSetup

	// providers is set by build.
	providers []concierge.Provider
}

func conciergeApp(forecasts *forecastSetup) cli.App {
	s := &conciergeSetup{forecasts: forecasts}
	return cli.App{Name: concierge.Name, Flags: s.flags, Build: s.build, Intro: s.intro}
}

func (s *conciergeSetup) flags(flags *pflag.FlagSet) {
	flags.Var(&s.providersFile, "providers", "a JSON `FILE` of the businesses that the concierge can book")
}

func (s *conciergeSetup) build(_ context.Context, env cli.Env) (agent.Agent, error) {
	forecast, err := s.forecasts.open(env)
	if err != nil {
		return agent.Agent{}, err
	}
	diary, err := s.diary(env)
	if err != nil {
		return agent.Agent{}, env.Invalid(fmt.Errorf("%s: %w", filepath.Base(string(s.providersFile)), err), "providers")
	}
	return concierge.New(concierge.Config{Model: env.Model, Forecast: forecast, Geocoder: env.Geocoder, Diary: diary})
}

func (s *conciergeSetup) diary(env cli.Env) (*concierge.Diary, error) {
	if s.providersFile != "" {
		file, err := os.Open(string(s.providersFile))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if s.providers, err = concierge.ReadProviders(file); err != nil {
			return nil, err
		}
	} else if env.Demo != nil {
		s.providers = demo.Providers(env.Demo.Zone)
	}
	return concierge.NewDiary(filepath.Join(env.DataDir, "appointments", "diary.db"), s.providers)
}

func (s *conciergeSetup) intro(env cli.Env) cli.Intro {
	providers := func(value string) []cli.Fact { return []cli.Fact{{Label: "Providers", Value: value}} }
	switch {
	case s.providersFile != "":
		return cli.Intro{Facts: providers(fmt.Sprintf("%d in %s", len(s.providers), s.providersFile))}
	case env.Demo != nil:
		return cli.Intro{Facts: providers("samples, for the demo"), Suggestion: demo.ConciergeMessage}
	default:
		return cli.Intro{Facts: providers("none, so nothing can be booked: give --providers FILE"), Suggestion: "What is the weather in Lisbon?"}
	}
}
