// Package planner is an agent that finds a time when the user is free and it is dry, and adds
// it to their calendar once they approve.
//
// The application intersects free and dry time, and the model chooses among the candidates.
// Missing evidence is never good news: an incomplete calendar is not free, and an hour with no
// forecast is not dry.
package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

// The names of the agent and of its tools.
const (
	Name         = "planner"
	ListTool     = "list_calendar_events"
	ForecastTool = "get_hourly_forecast"
	CreateTool   = "create_calendar_event"

	// These two are offered only to a user whose profile lacks a zone or a location.
	FindPlaceTool   = "find_place"
	SaveProfileTool = "save_profile"
)

// The defaults of a [Config].
const (
	DefaultDayStarts     = "08:00"
	DefaultDayEnds       = "20:00"
	DefaultRainThreshold = 30
	DefaultForecastWait  = 3 * time.Second
)

// The codes with which the tools refuse, beside those of package schemas.
const (
	CodeSlotTaken           schemas.Code = "slot_taken"
	CodeInThePast           schemas.Code = "in_the_past"
	CodeCalendarIncomplete  schemas.Code = "calendar_incomplete"
	CodeCalendarUnavailable schemas.Code = "calendar_unavailable"
	CodeForecastUnavailable schemas.Code = "forecast_unavailable"
	CodeGeocoderUnavailable schemas.Code = "geocoder_unavailable"
	CodeAlreadySet          schemas.Code = "already_set"
)

// Forecast is a source of rain forecasts, such as an [*openmeteo.Client]. All three tools ask it,
// so it should cache.
type Forecast interface {
	// Rain returns the hours that overlap the time from start to end. An hour left out is unknown.
	Rain(ctx context.Context, place openmeteo.Place, start, end time.Time) ([]openmeteo.Hour, error)
	// Attribution is the credit to show with the data.
	Attribution() string
}

// Geocoder finds places by name, as an [*openmeteo.Geocoder] does.
type Geocoder interface {
	// Search returns the places that match, or none. A place keeps its id from one search to the next.
	Search(ctx context.Context, search string) ([]openmeteo.Match, error)
	// Attribution is the credit to show with the places.
	Attribution() string
}

// Config configures the planner. Model, Calendar and Forecast are required.
type Config struct {
	Model agent.Model
	// Calendar returns a user's calendar. It runs in every call that needs one.
	Calendar func(context.Context, agent.User) (calendar.Calendar, error)
	Forecast Forecast

	// Profiles, if set, holds each user's zone and location. With a Geocoder too, a user can supply
	// a missing one in the conversation.
	Profiles profile.Store
	Geocoder Geocoder

	// DayStarts and DayEnds bound waking hours on the user's clock, from "00:00" to "24:00".
	DayStarts, DayEnds string
	// RainThreshold is the chance of rain, in percent, from which an hour is not dry.
	RainThreshold int
	// ForecastWait is how long a calendar read or a proposal waits for the forecast before it
	// goes on without.
	ForecastWait time.Duration
	// Logger receives what may name an event, and so must stay out of results and history.
	// The default is slog.Default.
	Logger *slog.Logger
	// Now is the clock. The default is time.Now.
	Now func() time.Time
}

// planner is a checked Config, with its defaults filled in.
type planner struct {
	Config
	waking wakingHours
}

// New checks the configuration and returns the agent.
func New(config Config) (agent.Agent, error) {
	p := &planner{Config: config.withDefaults()}
	if err := p.check(); err != nil {
		return agent.Agent{}, fmt.Errorf("planner: %w", err)
	}
	built := agent.Agent{
		Name:   Name,
		Prompt: p.prompt(),
		Model:  p.Model,
		Tools:  []agent.Tool{p.listTool(), p.forecastTool(), p.createTool()},
	}
	if p.Profiles != nil {
		built.Profile = p.Profiles.Load
	}
	if p.Geocoder != nil {
		built.Tools, built.Offers = append(built.Tools, p.findPlaceTool(), p.saveProfileTool()), offers
	}
	return built, nil
}

func offers(user agent.User, tool string) bool {
	return tool != FindPlaceTool && tool != SaveProfileTool || gapsIn(user.Profile) != gaps{}
}

func (c Config) withDefaults() Config {
	c.DayStarts, c.DayEnds = cmp.Or(c.DayStarts, DefaultDayStarts), cmp.Or(c.DayEnds, DefaultDayEnds)
	c.RainThreshold = cmp.Or(c.RainThreshold, DefaultRainThreshold)
	c.ForecastWait = cmp.Or(c.ForecastWait, DefaultForecastWait)
	if c.Now == nil {
		c.Now = time.Now
	}
	return c
}

func (p *planner) check() (err error) {
	switch {
	case p.Model == nil || p.Calendar == nil || p.Forecast == nil:
		return errors.New("set all of Model, Calendar and Forecast")
	case p.Geocoder != nil && p.Profiles == nil:
		return errors.New("a Geocoder needs Profiles, in which to save what it finds")
	case p.RainThreshold < 1 || p.RainThreshold > 100:
		return fmt.Errorf("the rain threshold is %d: give a percentage from 1 to 100", p.RainThreshold)
	case p.ForecastWait < 0:
		return errors.New("the ForecastWait is negative: zero takes the default")
	}
	p.waking, err = parseWakingHours(p.DayStarts, p.DayEnds)
	return err
}

func (p *planner) log() *slog.Logger { return cmp.Or(p.Logger, slog.Default()) }
