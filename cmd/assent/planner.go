package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

// plannerSetup wires the planner to a calendar and a forecast, as its flags say.
type plannerSetup struct {
	calendarSetup      calendarSetup
	forecasts          *forecastSetup
	dayStarts, dayEnds string
	rainThreshold      int

	// calendars is set by build.
	calendars *calendars
}

func plannerApp(forecasts *forecastSetup) cli.App {
	s := &plannerSetup{forecasts: forecasts}
	return cli.App{
		Name: planner.Name, Flags: s.flags, Build: s.build, Intro: s.intro,
		Views: []schemas.View{planner.DayView}, Commands: []cli.Command{loginCommand()},
	}
}

func (s *plannerSetup) flags(flags *pflag.FlagSet) {
	s.calendarSetup.flags(flags)
	s.forecasts.flags(flags)
	flags.StringVar(&s.dayStarts, "day-starts", planner.DefaultDayStarts, "when waking hours start, as `HH:MM`")
	flags.StringVar(&s.dayEnds, "day-ends", planner.DefaultDayEnds, "when waking hours end, as `HH:MM`")
	flags.IntVar(&s.rainThreshold, "rain-threshold", planner.DefaultRainThreshold, "the chance of rain, in `PERCENT`, from which an hour is not dry")
}

func (s *plannerSetup) build(ctx context.Context, env cli.Env) (agent.Agent, error) {
	if s.rainThreshold < 1 || s.rainThreshold > 100 {
		return agent.Agent{}, env.Invalid(fmt.Errorf("%d is out of range: give a percentage from 1 to 100", s.rainThreshold), "rain-threshold")
	}
	forecast, err := s.forecasts.open(env)
	if err != nil {
		return agent.Agent{}, err
	}
	built, err := planner.New(planner.Config{
		Model: env.Model, Forecast: forecast, Profiles: env.Profiles, Geocoder: env.Geocoder,
		Calendar: func(ctx context.Context, user agent.User) (calendar.Calendar, error) {
			return s.calendars.of(ctx, user)
		},
		DayStarts: s.dayStarts, DayEnds: s.dayEnds, RainThreshold: s.rainThreshold,
	})
	if err != nil {
		return agent.Agent{}, env.Invalid(err, "day-starts", "day-ends")
	}
	s.calendars, err = s.calendarSetup.open(ctx, env)
	return built, err
}

func (s *plannerSetup) intro(env cli.Env) cli.Intro {
	forecast := "Open-Meteo"
	if endpoint, err := url.Parse(s.forecasts.url); err == nil && endpoint.Host != "" {
		forecast = endpoint.Host // The rest may hold a key.
	}
	switch _, located := profile.Location(env.Profile); {
	case !located:
		forecast = "needs your location: say where you are"
	case s.forecasts.invented(env):
		forecast = "a stand-in for the demo, with invented figures"
	}
	return cli.Intro{
		Facts:      append([]cli.Fact{{Label: "Forecast", Value: forecast}}, s.calendars.facts(env.User)...),
		Suggestion: demo.FirstMessage,
	}
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }
