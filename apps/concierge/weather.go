package concierge

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

// WeatherArguments are those of check_weather.
type WeatherArguments struct {
	Location        string `json:"location,omitempty" jsonschema:"A town, such as Paris or Paris, Texas. Leave it out for the user's own location" maxLength:"100"`
	Units           string `json:"units" jsonschema:"imperial for °F and mph, metric for °C and km/h" enum:"imperial,metric" default:"metric"`
	IncludeForecast bool   `json:"include_forecast" jsonschema:"Whether to add five days of forecast" default:"false"`
}

// Report is the result of check_weather. A null figure is unknown.
type Report struct {
	OK    bool   `json:"ok"`
	Place string `json:"place"`
	// OtherPlaces also match the name.
	OtherPlaces     []string `json:"other_places,omitempty"`
	Temperature     *float64 `json:"temperature"`
	TemperatureUnit string   `json:"temperature_unit"`
	Humidity        *float64 `json:"humidity_percent"`
	Wind            *float64 `json:"wind_speed"`
	WindUnit        string   `json:"wind_unit"`
	Conditions      string   `json:"conditions"`
	Chance          *float64 `json:"chance_of_rain_today_percent"`
	Forecast        []Day    `json:"forecast,omitempty"`
	Attribution     string   `json:"attribution"`
}

// Day is a day of a [Report]'s forecast.
type Day struct {
	Date       string   `json:"date"`
	High       *float64 `json:"high"`
	Low        *float64 `json:"low"`
	Conditions string   `json:"conditions"`
	Chance     *float64 `json:"chance_of_rain_percent"`
}

func (c concierge) weatherTool() agent.Tool {
	return agent.Read(WeatherTool,
		"Call when the user asks about the weather. Returns the current temperature, humidity, wind and conditions, "+
			"today's chance of rain and, if asked for, five days of forecast dated YYYY-MM-DD.",
		c.checkWeather)
}

func (c concierge) checkWeather(ctx context.Context, user agent.User, arguments WeatherArguments) (Report, error) {
	places, err := c.find(ctx, user, arguments.Location)
	if err != nil {
		return Report{}, err
	}
	weather, err := c.Forecast.Weather(ctx, places[0].Place)
	if err != nil {
		return Report{}, agent.Refuse(CodeUnavailable, "The weather could not be read: %v.", err)
	}
	return c.report(places, weather, arguments), nil
}

// find returns at least one place, the likeliest first.
func (c concierge) find(ctx context.Context, user agent.User, name string) ([]openmeteo.Match, error) {
	if name == "" {
		own, known := profile.Location(user.Profile)
		if !known {
			return nil, agent.Refuse(schemas.CodeProfileMissing, "The user's location is not saved, so the name of a town is needed.")
		}
		return []openmeteo.Match{{Name: cmp.Or(user.Profile[profile.PlaceName], "your location"), Place: own}}, nil
	}
	places, err := c.Geocoder.Search(ctx, name)
	switch {
	case err != nil && !errors.Is(err, openmeteo.ErrBadSearch):
		return nil, agent.Refuse(CodeUnavailable, "The place could not be looked up: %v.", err)
	case len(places) == 0:
		return nil, agent.Refuse(schemas.CodeNotFound, "No town matches %q. Give its name, with any region or country in full after a comma. (%s)", name, c.Geocoder.Attribution())
	}
	return places, nil
}

func (c concierge) report(places []openmeteo.Match, weather openmeteo.Weather, arguments WeatherArguments) Report {
	degrees, speed := unit{"°C", 1, 0}, unit{"km/h", 1, 0}
	if arguments.Units == "imperial" {
		degrees, speed = unit{"°F", 1.8, 32}, unit{"mph", 1 / 1.609344, 0}
	}
	report := Report{
		OK: true, Place: places[0].Name, Attribution: c.Forecast.Attribution(),
		Temperature: degrees.of(weather.Celsius), TemperatureUnit: degrees.name, Wind: speed.of(weather.WindKmh), WindUnit: speed.name,
		Humidity: weather.Humidity, Conditions: cmp.Or(weather.Sky, "unknown"), Chance: weather.Days[0].Chance,
	}
	if arguments.Location != "" {
		report.Attribution += ". " + c.Geocoder.Attribution()
	}
	for _, other := range places[1:min(len(places), 4)] {
		report.OtherPlaces = append(report.OtherPlaces, other.Name)
	}
	if arguments.IncludeForecast {
		for _, day := range weather.Days {
			report.Forecast = append(report.Forecast, Day{day.Date, degrees.of(day.HighCelsius), degrees.of(day.LowCelsius), cmp.Or(day.Sky, "unknown"), day.Chance})
		}
	}
	return report
}

// unit converts from the metric one.
type unit struct {
	name          string
	factor, shift float64
}

func (u unit) of(metric *float64) *float64 {
	if metric == nil {
		return nil
	}
	return new(math.Round((*metric*u.factor+u.shift)*10) / 10)
}
