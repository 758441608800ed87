// Package openmeteo reads the hourly chance of rain from Open-Meteo, and finds places by name.
//
// Its data is licensed CC BY 4.0, so show [Attribution] with it. Without an API key the service
// is for non-commercial use only.
package openmeteo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

const (
	// DefaultURL is the free endpoint.
	DefaultURL = "https://api.open-meteo.com/v1/forecast"
	// CommercialURL is the endpoint that takes an API key.
	CommercialURL = "https://customer-api.open-meteo.com/v1/forecast"
	// Attribution is the credit that the licence asks for wherever the data is shown.
	Attribution = "Weather data by Open-Meteo.com (https://open-meteo.com/), CC BY 4.0"
)

const defaultCacheFor = 10 * time.Minute

// The failures that a caller can explain to a user.
var (
	ErrBeyondHorizon = errors.New("the forecast does not reach that far ahead")
	ErrPast          = errors.New("there is no forecast for the past")
	ErrRateLimited   = errors.New("Open-Meteo's request limit is used up")
)

// Config configures a [Client]. The zero Config uses the free tier.
type Config struct {
	// URL is the whole endpoint. The default is DefaultURL or, with an APIKey, CommercialURL.
	URL string
	// APIKey is a commercial key. It never appears in an error.
	APIKey string
	// Timeout bounds one request, with its wait in the queue. The default is 5 seconds.
	Timeout time.Duration
	// CacheFor is how long a place's forecast is reused. The default is 10 minutes.
	CacheFor time.Duration
	// Transport carries the requests. The default is http.DefaultTransport.
	Transport http.RoundTripper
	// Now is the clock. The default is time.Now.
	Now func() time.Time
}

// Client reads forecasts. It is safe for concurrent use. Share one in a process: the cache and
// the limit on running requests belong to it.
type Client struct {
	service *service
	cache   *cache
	now     func() time.Time
}

// New checks the configuration and returns a client. It makes no request.
func New(config Config) (*Client, error) {
	if config.Timeout < 0 || config.CacheFor < 0 {
		return nil, errors.New("openmeteo: Timeout and CacheFor must not be negative; zero takes the default")
	}
	service, err := forecastAPI.at(config.URL, config.APIKey, config.Timeout, config.Transport)
	if err != nil {
		return nil, err
	}
	client := &Client{service: service, now: config.Now}
	if client.now == nil {
		client.now = time.Now
	}
	client.cache, err = newCache(client.fetch, cmp.Or(config.CacheFor, defaultCacheFor), client.now)
	return client, err
}

// Hour is the forecast for the hour that begins at Start, a whole hour of UTC.
// A nil figure is unknown, which is not the same as dry.
type Hour struct {
	Start time.Time
	// Chance is the chance of more than 0.1 mm of rain or snow, in percent.
	Chance *float64
	// Millimetres is the amount expected.
	Millimetres *float64
}

// Rain returns, in order, every hour that overlaps the time from start to end and lies between
// the current hour and the horizon, 15 to 16 days ahead. If there is none it makes no request,
// and returns [ErrPast] or [ErrBeyondHorizon].
func (c *Client) Rain(ctx context.Context, place Place, start, end time.Time) ([]Hour, error) {
	now := c.now().UTC()
	switch limit := horizon(now); {
	case !place.Valid():
		return nil, fmt.Errorf("%v,%v is not a place: latitude is from -90 to 90 and longitude from -180 to 180", place.Latitude, place.Longitude)
	case !end.After(start):
		return nil, errors.New("the end of a forecast must be after its start")
	case !end.After(now):
		return nil, ErrPast
	case !start.Before(limit):
		return nil, fmt.Errorf("%w: it ends at %s", ErrBeyondHorizon, limit.Format(time.RFC3339))
	case end.After(limit):
		end = limit
	}
	if start.Before(now) {
		start = now
	}
	rows, err := c.cache.get(ctx, place.rounded())
	if err != nil {
		return nil, err
	}
	return rows.hours(start, end), nil
}

// Attribution returns the constant [Attribution].
func (*Client) Attribution() string { return Attribution }

// horizon is the time of the last row: 23:00 UTC on the last day. The hour after it would be
// described by a row of the day after.
func horizon(now time.Time) time.Time {
	return now.Truncate(day).Add(forecastDays*day - time.Hour)
}
