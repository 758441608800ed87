package openmeteo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assent/assent/schemas"
)

const (
	keyParameter = "apikey"
	// maxBodyBytes is about a hundred times the size of a real forecast.
	maxBodyBytes  = 1 << 20
	maxErrorBytes = 400

	defaultTimeout = 5 * time.Second
	// The free tier runs one request per address, queues four more and refuses the rest.
	freeRequests       = 1
	commercialRequests = 16
)

// api is one of Open-Meteo's interfaces.
type api struct {
	// name and answer are how errors speak of the service and of what it returns.
	name, answer           string
	freeURL, commercialURL string
}

// service is an api at a checked endpoint.
type service struct {
	api
	endpoint url.URL
	apiKey   string
	timeout  time.Duration
	http     *http.Client
	running  *semaphore.Weighted
}

func (a api) at(address, apiKey string, timeout time.Duration, transport http.RoundTripper) (*service, error) {
	if apiKey != "" {
		address = cmp.Or(address, a.commercialURL)
	}
	endpoint, err := url.Parse(cmp.Or(address, a.freeURL))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		// The URL is not repeated, since it may hold a key.
		return nil, fmt.Errorf("the %s URL is not an http or https address: give the whole endpoint, such as %s", a.name, a.freeURL)
	}
	s := &service{
		api: a, endpoint: *endpoint,
		apiKey:  cmp.Or(apiKey, endpoint.Query().Get(keyParameter)),
		timeout: cmp.Or(timeout, defaultTimeout),
		http:    &http.Client{Transport: transport, CheckRedirect: refuseRedirect},
		running: semaphore.NewWeighted(freeRequests),
	}
	if s.apiKey != "" {
		s.running = semaphore.NewWeighted(commercialRequests)
	}
	return s, nil
}

// refuseRedirect keeps the key, which is in the URL, from reaching another host as the referrer.
func refuseRedirect(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// ask makes one request and decodes its answer. No error holds the key.
func ask[T any](ctx context.Context, s *service, query url.Values) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	body, err := s.get(ctx, query)
	switch {
	case err != nil && ctx.Err() != nil:
		return answer, fmt.Errorf("the %s service did not answer within %v: %w", s.name, s.timeout, ctx.Err())
	case err != nil:
		return answer, s.redacted(err)
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		// A failure after the headers were sent leaves plain text in a 200.
		return answer, s.redacted(fmt.Errorf("the %s service's answer is not a %s (%w): try again later, or check the %[1]s URL", s.name, s.answer, err))
	}
	return answer, nil
}

func (s *service) get(ctx context.Context, query url.Values) ([]byte, error) {
	if err := s.running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.running.Release(1)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.address(query), http.NoBody)
	if err != nil {
		return nil, s.unreachable(err)
	}
	response, err := s.http.Do(request)
	if err != nil {
		return nil, s.unreachable(err)
	}
	defer func() { _ = response.Body.Close() }() // Nothing was written, so nothing can be lost.
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the %s was cut short: %w", s.answer, err)
	case len(body) > maxBodyBytes:
		return nil, fmt.Errorf("the %s is larger than %d bytes: check the %s URL", s.answer, maxBodyBytes, s.name)
	}
	return body, s.refusal(response.StatusCode, body)
}

func (s *service) address(parameters url.Values) string {
	address := s.endpoint
	query := address.Query()
	maps.Copy(query, parameters)
	if s.apiKey != "" {
		query.Set(keyParameter, s.apiKey)
	}
	address.RawQuery = query.Encode()
	return address.String()
}

// refusal returns nil unless the status or the body says that the request failed.
func (s *service) refusal(status int, body []byte) error {
	var failure struct {
		Error  bool   `json:"error"`
		Reason string `json:"reason"`
	}
	_ = json.Unmarshal(body, &failure) // A body that is not JSON gives no reason.
	switch reason := cmp.Or(failure.Reason, "no reason given"); {
	case status == http.StatusOK && !failure.Error:
		return nil
	case status == http.StatusTooManyRequests:
		return fmt.Errorf("%w; wait, or use a commercial key (HTTP 429: %s)", ErrRateLimited, reason)
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("the %s service is unavailable; try again later (HTTP %d: %s)", s.name, status, reason)
	default:
		return fmt.Errorf("the %s service refused the request; check the %[1]s URL and key (HTTP %d: %s)", s.name, status, reason)
	}
}

// unreachable leaves out the URL, which holds the key and the user's location.
func (s *service) unreachable(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("the %s service could not be reached: %w", s.name, err)
}

// redacted removes the key, which a server or proxy may echo, and only then shortens the message.
// The original error is dropped, so that unwrapping cannot find the key.
func (s *service) redacted(err error) error {
	message := err.Error()
	if s.apiKey != "" {
		message = strings.NewReplacer(s.apiKey, "[key]", url.QueryEscape(s.apiKey), "[key]").Replace(message)
	}
	message = schemas.Clip(message, maxErrorBytes)
	if errors.Is(err, ErrRateLimited) {
		return fmt.Errorf("%w%s", ErrRateLimited, strings.TrimPrefix(message, ErrRateLimited.Error()))
	}
	return errors.New(message)
}
