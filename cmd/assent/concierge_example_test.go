package main

import (
	"context"
	"path/filepath"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/providers/openmeteo"
)

// The main function of docs/tutorial.md.
func Example_concierge() {
	salon := concierge.Provider{
		ID: "salon", Name: "Corner Salon", Timezone: "Europe/Lisbon",
		Minutes: map[concierge.Service]int{concierge.Haircut: 30}, Hours: []string{"mon-sun 09:00-18:00"},
	}
	cli.Main(cli.App{Name: "concierge", Build: func(_ context.Context, env cli.Env) (agent.Agent, error) {
		diary, err := concierge.NewDiary(filepath.Join(env.DataDir, "diary.db"), []concierge.Provider{salon})
		if err != nil {
			return agent.Agent{}, err
		}
		forecast, err := openmeteo.New(openmeteo.Config{})
		if err != nil {
			return agent.Agent{}, err
		}
		return concierge.New(concierge.Config{Model: env.Model, Forecast: forecast, Geocoder: env.Geocoder, Diary: diary})
	}})
}
