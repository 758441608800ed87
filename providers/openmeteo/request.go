package openmeteo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/assent/assent/schemas"
)

const (
	day          = 24 * time.Hour
	forecastDays = 16
	keyParameter = "apikey"
	// maxBodyBytes is about a hundred times the size of a real answer.
	maxBodyBytes  = 1 << 20
	maxErrorBytes = 400
)

// fetch requests a place's whole forecast.
func (c *Client) fetch(ctx context.Context, place Place) (table, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	rows, err := c.request(ctx, place)
	switch {
	case err == nil:
		return rows, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("the forecast service did not answer within %v: %w", c.timeout, ctx.Err())
	default:
		return nil, c.redacted(err)
	}
}

func (c *Client) request(ctx context.Context, place Place) (table, error) {
	if err := c.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.running.Release(1)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address(place), http.NoBody)
	if err != nil {
		return nil, unreachable(err)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unreachable(err)
	}
	defer func() { _ = response.Body.Close() }() // Nothing was written, so nothing can be lost.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	if err != nil {
		return nil, fmt.Errorf("the forecast was cut short: %w", err)
	}
	return decode(response.StatusCode, body)
}

// address asks for GMT and Unix times because local times come back mislabelled after a change
// of the clocks and in zones with fractional offsets. It counts days, not dates, so that
// a difference between our clock and the service's cannot put the range out of bounds.
func (c *Client) address(place Place) string {
	address := c.endpoint
	query := address.Query()
	query.Set("latitude", strconv.FormatFloat(place.Latitude, 'f', -1, 64))
	query.Set("longitude", strconv.FormatFloat(place.Longitude, 'f', -1, 64))
	query.Set("hourly", "precipitation,precipitation_probability")
	query.Set("timezone", "GMT")
	query.Set("timeformat", "unixtime")
	query.Set("forecast_days", strconv.Itoa(forecastDays))
	if c.apiKey != "" {
		query.Set(keyParameter, c.apiKey)
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// unreachable leaves out the URL, which holds the key and the user's location.
func unreachable(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("the forecast service could not be reached: %w", err)
}

// redacted removes the key, which a server or proxy may echo, and only then shortens the message.
// The original error is dropped, so that unwrapping cannot find the key.
func (c *Client) redacted(err error) error {
	message := err.Error()
	if c.apiKey != "" {
		message = strings.NewReplacer(c.apiKey, "[key]", url.QueryEscape(c.apiKey), "[key]").Replace(message)
	}
	message = schemas.Clip(message, maxErrorBytes)
	if errors.Is(err, ErrRateLimited) {
		return fmt.Errorf("%w%s", ErrRateLimited, strings.TrimPrefix(message, ErrRateLimited.Error()))
	}
	return errors.New(message)
}
