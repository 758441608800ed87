package planner

import (
	"context"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

type forecastArguments struct {
	Date      string  `json:"date" format:"date" jsonschema:"The day on the user's calendar, as YYYY-MM-DD, from today to about 15 days ahead"`
	Latitude  float64 `json:"latitude" trusted:"latitude"`
	Longitude float64 `json:"longitude" trusted:"longitude"`
	Timezone  string  `json:"timezone" trusted:"timezone"`
}

func (p *planner) forecastTool() agent.Tool {
	return agent.Read(ForecastTool, "Call together with list_calendar_events when planning, or when asked about rain. Returns, "+
		"for each remaining hour of one day at the user's saved location, the chance of rain in percent and whether that counts "+
		"as dry. A null chance is unknown, not dry. Times are RFC 3339 in the user's zone.", p.forecast)
}

func (p *planner) forecast(ctx context.Context, _ agent.User, arguments forecastArguments) (DayForecast, error) {
	zone, err := zoneNamed(arguments.Timezone)
	if err != nil {
		return DayForecast{}, err
	}
	place := openmeteo.Place{Latitude: arguments.Latitude, Longitude: arguments.Longitude}
	if !place.Valid() {
		return DayForecast{}, agent.Refuse(schemas.CodeProfileMissing, "The user's profile has no valid location: latitude is from -90 to 90 and longitude from -180 to 180. Ask the user to set it, and never guess it.")
	}
	date, err := time.Parse(time.DateOnly, arguments.Date)
	if err != nil {
		return DayForecast{}, agent.Refuse(schemas.CodeInvalidArguments, "%q is not a date. Write it as YYYY-MM-DD.", arguments.Date)
	}
	weather := p.fetchOutlook(ctx, place, calendar.Interval{Start: clock(0).on(date, zone), End: endOfDay.on(date, zone)})
	if weather.problem != "" {
		return DayForecast{}, agent.Refuse(CodeForecastUnavailable, "The forecast could not be checked: %s. Tell the user; you may still offer a time from the calendar alone.", weather.problem)
	}
	result := DayForecast{OK: true, Date: arguments.Date, Timezone: zone.String(), RainThreshold: p.RainThreshold, Attribution: p.Forecast.Attribution()}
	for _, hour := range weather.hours {
		result.Hours = append(result.Hours, p.hourOf(hour, zone))
	}
	return result, nil
}

func (p *planner) hourOf(hour openmeteo.Hour, zone *time.Location) Hour {
	return Hour{Span: spanOf(intervalOf(hour), zone), RainChance: hour.Chance, RainMM: hour.Millimetres, Dry: p.judge(hour) == dry}
}
