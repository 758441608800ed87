package openmeteo

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"time"
)

const (
	day          = 24 * time.Hour
	forecastDays = 16
)

var forecastAPI = api{name: "forecast", answer: "forecast", freeURL: DefaultURL, commercialURL: CommercialURL}

// fetch requests a place's whole forecast.
func (c *Client) fetch(ctx context.Context, place Place) (table, error) {
	forecast, err := ask[answer](ctx, c.service, forecastQuery(place))
	switch {
	case err != nil:
		return nil, err
	case forecast.UTCOffset != 0:
		return nil, errors.New("the forecast is not in GMT, as was asked: check the forecast URL")
	}
	return forecast.Hourly.table()
}

// forecastQuery asks for GMT and Unix times because local times come back mislabelled after a change
// of the clocks and in zones with fractional offsets. It counts days, not dates, so that
// a difference between our clock and the service's cannot put the range out of bounds.
func forecastQuery(place Place) url.Values {
	return url.Values{
		"latitude":      {strconv.FormatFloat(place.Latitude, 'f', -1, 64)},
		"longitude":     {strconv.FormatFloat(place.Longitude, 'f', -1, 64)},
		"hourly":        {"precipitation,precipitation_probability"},
		"timezone":      {"GMT"},
		"timeformat":    {"unixtime"},
		"forecast_days": {strconv.Itoa(forecastDays)},
	}
}
