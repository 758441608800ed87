package openmeteo

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"
)

// WeatherDays is how many days, from today, a [Weather] has.
const WeatherDays = 5

// Weather is the weather at a place. A nil figure, or an empty Sky, is unknown.
type Weather struct {
	Celsius *float64
	// Humidity is relative, in percent.
	Humidity *float64
	// WindKmh is the speed at 10 metres.
	WindKmh *float64
	Sky     string
	// Days starts with today, by the place's own clock.
	Days []Day
}

// Day is the forecast for one day.
type Day struct {
	// Date is written as 2026-07-18.
	Date                    string
	HighCelsius, LowCelsius *float64
	// Chance is the day's highest hourly chance of rain or snow, in percent.
	Chance *float64
	// Sky is the day's most severe weather.
	Sky string
}

type weatherAnswer struct {
	Current *struct {
		Celsius  *float64 `json:"temperature_2m"`
		Humidity *float64 `json:"relative_humidity_2m"`
		WindKmh  *float64 `json:"wind_speed_10m"`
		Code     *int     `json:"weather_code"`
	} `json:"current"`
	Daily struct {
		Dates  []string   `json:"time"`
		High   []*float64 `json:"temperature_2m_max"`
		Low    []*float64 `json:"temperature_2m_min"`
		Chance []*float64 `json:"precipitation_probability_max"`
		Code   []*int     `json:"weather_code"`
	} `json:"daily"`
}

// Weather returns the current conditions at a place, and [WeatherDays] of forecast. Each call
// makes one request.
func (c *Client) Weather(ctx context.Context, place Place) (Weather, error) {
	if !place.Valid() {
		return Weather{}, fmt.Errorf("%s is not a place on Earth", place)
	}
	query := forecastQuery(place.rounded())
	answer, err := ask[weatherAnswer](ctx, c.service, url.Values{
		"latitude": query["latitude"], "longitude": query["longitude"],
		"current": {"temperature_2m,relative_humidity_2m,wind_speed_10m,weather_code"},
		"daily":   {"temperature_2m_max,temperature_2m_min,precipitation_probability_max,weather_code"},
		// The units are named in case the endpoint's URL asks for others.
		"temperature_unit": {"celsius"}, "wind_speed_unit": {"kmh"},
		// Days must be the place's own. A change of the clocks moves their bounds by an hour at most.
		"timezone": {"auto"}, "timeformat": {"iso8601"}, "forecast_days": {strconv.Itoa(WeatherDays)},
	})
	if err != nil {
		return Weather{}, err
	}
	return answer.weather()
}

func (a weatherAnswer) weather() (Weather, error) {
	malformed := errors.New("the forecast's current or daily figures are missing or do not match its dates: check the forecast URL")
	now, daily := a.Current, a.Daily
	for _, length := range []int{len(daily.Dates), len(daily.High), len(daily.Low), len(daily.Chance), len(daily.Code)} {
		if now == nil || length != WeatherDays {
			return Weather{}, malformed
		}
	}
	weather := Weather{Celsius: now.Celsius, Humidity: percentage(now.Humidity), WindKmh: now.WindKmh, Sky: sky(now.Code)}
	for i, date := range daily.Dates {
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			return Weather{}, malformed
		}
		weather.Days = append(weather.Days, Day{Date: date, HighCelsius: daily.High[i], LowCelsius: daily.Low[i], Chance: percentage(daily.Chance[i]), Sky: sky(daily.Code[i])})
	}
	return weather, nil
}

func percentage(figure *float64) *float64 {
	if figure == nil || *figure < 0 || *figure > 100 {
		return nil
	}
	return figure
}

// skies names the WMO weather codes that Open-Meteo uses.
var skies = map[int]string{
	0: "clear", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog",
	51: "light drizzle", 53: "drizzle", 55: "dense drizzle", 56: "light freezing drizzle", 57: "dense freezing drizzle",
	61: "light rain", 63: "rain", 65: "heavy rain", 66: "light freezing rain", 67: "heavy freezing rain",
	71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains",
	80: "light showers", 81: "showers", 82: "violent showers", 85: "light snow showers", 86: "heavy snow showers",
	95: "thunderstorm", 96: "thunderstorm with hail", 99: "thunderstorm with heavy hail",
}

func sky(code *int) string {
	if code == nil {
		return ""
	}
	return skies[*code]
}
