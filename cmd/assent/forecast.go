package main

import (
	"github.com/spf13/pflag"

	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/providers/openmeteo"
)

// forecastSetup opens the forecast that the planner and the concierge share.
type forecastSetup struct{ url string }

type forecast interface {
	planner.Forecast
	concierge.Forecast
}

func (s *forecastSetup) flags(flags *pflag.FlagSet) {
	flags.StringVar(&s.url, "forecast-url", "", "the whole `URL` of an Open-Meteo forecast endpoint")
}

func (s *forecastSetup) invented(env cli.Env) bool { return env.Demo != nil && s.url == "" }

func (s *forecastSetup) open(env cli.Env) (forecast, error) {
	if s.invented(env) {
		client, err := openmeteo.New(openmeteo.Config{URL: env.Demo.ForecastURL})
		return standInForecast{client}, err
	}
	client, err := openmeteo.New(openmeteo.Config{URL: s.url, APIKey: variable("OPEN_METEO_API_KEY")})
	if err != nil {
		return nil, env.Invalid(err, "forecast-url")
	}
	return client, nil
}

// standInForecast keeps invented figures from being credited to Open-Meteo.
type standInForecast struct{ *openmeteo.Client }

func (standInForecast) Attribution() string {
	return "Stand-in forecast: invented figures, in Open-Meteo's format"
}
