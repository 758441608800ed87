// Package concierge is a small agent that checks the weather and books appointments.
// docs/tutorial.md walks through it.
package concierge

import (
	"context"
	"errors"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// The names of the agent and of its tools.
const (
	Name        = "concierge"
	WeatherTool = "check_weather"
	ListTool    = "list_appointments"
	BookTool    = "book_appointment"
)

// The codes with which the tools refuse, beside those of package schemas.
const (
	CodeNotOpen     schemas.Code = "not_open"
	CodeSlotTaken   schemas.Code = "slot_taken"
	CodeUnavailable schemas.Code = "weather_unavailable"
)

const prompt = `You are a concierge who checks the weather and books appointments. Be brief.

Weather: use imperial units for a user who seems to expect them, and metric otherwise. Name the place that the result names, and the source in "attribution". A null figure is unknown: do not guess it.

Appointments: call list_appointments first, and offer only times that it shows as open. If the user gave no time, let them choose. To reschedule or cancel, take the confirmation number from their bookings. After not_open or slot_taken, list again and offer other times.`

// Forecast is a source of weather, such as an [*openmeteo.Client].
type Forecast interface {
	// Weather returns at least one day.
	Weather(context.Context, openmeteo.Place) (openmeteo.Weather, error)
	Attribution() string
}

// Config configures the concierge. All but Now are required.
type Config struct {
	Model    agent.Model
	Forecast Forecast
	Geocoder *openmeteo.Geocoder
	Diary    *Diary
	// Now is the clock. The default is time.Now.
	Now func() time.Time
}

type concierge struct{ Config }

// New checks the configuration and returns the agent.
func New(config Config) (agent.Agent, error) {
	if config.Model == nil || config.Forecast == nil || config.Geocoder == nil || config.Diary == nil {
		return agent.Agent{}, errors.New("concierge: set all of Model, Forecast, Geocoder and Diary")
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	c := concierge{config}
	return agent.Agent{
		Name: Name, Prompt: prompt, Model: config.Model,
		Tools: []agent.Tool{c.weatherTool(), c.listTool(), c.bookTool()},
	}, nil
}
