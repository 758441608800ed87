package planner

import (
	"time"

	"github.com/assent/assent/providers/calendar"
)

// Span is the time from StartsAt up to EndsAt, in the user's zone.
type Span struct {
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
}

// BusyTime is one or more events that overlap or touch, with nothing about what they are.
type BusyTime struct {
	Span
	Busy bool `json:"busy"`
}

// Hour is the forecast for one hour. A nil figure is unknown, and an unknown hour is not dry.
type Hour struct {
	Span
	RainChance *float64 `json:"rain_chance_percent"`
	RainMM     *float64 `json:"rain_mm,omitempty"`
	Dry        bool     `json:"dry"`
}

// Schedule is the result of list_calendar_events.
type Schedule struct {
	OK       bool       `json:"ok"`
	Timezone string     `json:"timezone"`
	Events   []BusyTime `json:"events"`
	// RangeComplete is false if some of the window could not be read. Problems then says why,
	// and there are no windows and no candidates.
	RangeComplete bool     `json:"range_complete"`
	Problems      []string `json:"problems,omitempty"`

	// WakingHours is set, as "08:00-20:00", if they narrowed the search.
	WakingHours string `json:"waking_hours,omitempty"`
	// FreeWindows is the free time that was searched, so none of it is past.
	FreeWindows []Span `json:"free_windows"`

	// ForecastChecked is true if the candidates are known to be dry or, when there are none,
	// if all of the time searched has a forecast. ForecastProblem says what is missing.
	ForecastChecked bool   `json:"forecast_checked"`
	ForecastProblem string `json:"forecast_problem,omitempty"`
	RainThreshold   int    `json:"rain_threshold_percent"`
	// Rain holds the searched hours that are not dry.
	Rain []Hour `json:"rain"`
	// DryWindows is the time that is both free and dry.
	DryWindows []Span `json:"dry_windows"`

	// Candidates are the slots to offer, earliest first.
	Candidates []Span `json:"candidates"`
	TieBreak   string `json:"tie_break"`
	// RainyCandidates are free, but rain is likely.
	RainyCandidates []Span `json:"rainy_candidates,omitempty"`

	// Cut gives the full length of each list that was shortened, by its name.
	Cut map[string]int `json:"cut,omitempty"`
	// Note tells the model what to make of an unusual result.
	Note        string `json:"note,omitempty"`
	Attribution string `json:"attribution,omitempty"`
	// Withheld says what the calendar keeps to itself. A trace lists it as deliberately not done.
	Withheld string `json:"withheld"`
}

// DayForecast is the result of get_hourly_forecast.
type DayForecast struct {
	OK            bool   `json:"ok"`
	Date          string `json:"date"`
	Timezone      string `json:"timezone"`
	RainThreshold int    `json:"rain_threshold_percent"`
	// Hours leaves out what is past or beyond the forecast's horizon.
	Hours       []Hour `json:"hours"`
	Attribution string `json:"attribution"`
}

// StatusCreated is the status of every [Created].
const StatusCreated = "created"

// Created is the result of create_calendar_event, as the calendar reported it.
type Created struct {
	OK      bool   `json:"ok"`
	Status  string `json:"status"`
	EventID string `json:"event_id"`
	Span
}

func spanOf(interval calendar.Interval, zone *time.Location) Span {
	return Span{StartsAt: interval.Start.In(zone), EndsAt: interval.End.In(zone)}
}

// spansOf never returns nil, so that "none" reads as [] and not as null.
func spansOf(intervals []calendar.Interval, zone *time.Location) []Span {
	spans := make([]Span, len(intervals))
	for i, interval := range intervals {
		spans[i] = spanOf(interval, zone)
	}
	return spans
}

// Places is the result of find_place.
type Places struct {
	OK     bool         `json:"ok"`
	Search string       `json:"search"`
	Places []FoundPlace `json:"places"`
	// Note tells the model what to do next.
	Note        string `json:"note"`
	Attribution string `json:"attribution"`
}

// FoundPlace is one of the geocoder's matches.
type FoundPlace struct {
	ID   int64  `json:"place_id"`
	Name string `json:"name"`
	// Location is "LAT,LON" in decimal degrees.
	Location string `json:"location"`
	Timezone string `json:"timezone"`
}

// StatusSaved is the status of every [Saved].
const StatusSaved = "saved"

// Saved is the result of save_profile. What the write left as it was is empty.
type Saved struct {
	OK       bool   `json:"ok"`
	Status   string `json:"status"`
	Timezone string `json:"timezone,omitempty"`
	// Place names the source of the values, and Location is "LAT,LON" in decimal degrees.
	Place    string `json:"place,omitempty"`
	Location string `json:"location,omitempty"`
}
