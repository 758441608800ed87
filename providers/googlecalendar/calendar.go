// Package googlecalendar is a calendar in a Google account, and the sign-in that gives access to it.
//
// It uses only the token source that it is given, never default credentials.
package googlecalendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	api "google.golang.org/api/calendar/v3"
	"google.golang.org/api/option"

	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/providers/calendar"
)

const (
	// MaxCalendars is the number of calendars that Google reads at once, the one written to included.
	MaxCalendars = 50
	// MaxWindow is the longest window or event. Google refuses about 90 days.
	MaxWindow = 80 * 24 * time.Hour
	// MaxReplyBytes is the size of the largest reply that is read.
	MaxReplyBytes = 8 << 20

	primary         = "primary"
	defaultEndpoint = "https://www.googleapis.com/calendar/v3/"
)

var calendarIDPattern = regexp.MustCompile(`^[^\s\pC@/]{1,200}@[^\s\pC@/]{1,200}$`)

// Config says whose calendar to use.
type Config struct {
	// TokenSource gives the user's access tokens, with at least the [Scopes]. It is required.
	TokenSource oauth2.TokenSource
	// Account is the e-mail address of the user's Google account. It is required wherever a
	// calendar is "primary", which means another calendar after every change of login.
	Account string
	// CalendarID is the calendar that events are added to. The default is "primary".
	CalendarID string
	// AlsoBusy lists the ids of further calendars whose events count as busy.
	AlsoBusy []string
	// Endpoint replaces https://www.googleapis.com/calendar/v3/.
	Endpoint string
	// HTTPClient makes the requests, and needs no credentials. Redirects are not followed. Without
	// a timeout of its own, a request gets 30 seconds.
	HTTPClient *http.Client
}

// Calendar is a Google calendar. It is cheap enough to build for every call.
type Calendar struct {
	service *api.Service
	id      string
	// read holds id and the further calendars.
	read []string
}

var _ calendar.Calendar = (*Calendar)(nil)

// New checks the config and does no I/O.
func New(ctx context.Context, config Config) (*Calendar, error) {
	if config.TokenSource == nil {
		return nil, errors.New("TokenSource is not set; give the user's, such as Grant.TokenSource")
	}
	ids, err := config.calendarIDs()
	if err != nil {
		return nil, err
	}
	endpoint, err := remote.ParseURL(cmp.Or(config.Endpoint, defaultEndpoint))
	if err != nil {
		return nil, fmt.Errorf("Endpoint cannot be used: %w", err)
	}
	service, err := api.NewService(ctx,
		option.WithHTTPClient(authorized(config.HTTPClient, config.TokenSource)), option.WithEndpoint(endpoint.JoinPath("/").String()))
	if err != nil {
		return nil, fmt.Errorf("set up the Google Calendar client: %w", err)
	}
	return &Calendar{service: service, id: ids[0], read: ids}, nil
}

// calendarIDs names the primary calendar by its account's address, which is its id. Another
// account's token then reaches this same calendar or none.
func (c Config) calendarIDs() ([]string, error) {
	if len(c.AlsoBusy) >= MaxCalendars {
		return nil, fmt.Errorf("AlsoBusy lists %d calendars; list at most %d", len(c.AlsoBusy), MaxCalendars-1)
	}
	var ids []string
	for _, given := range append([]string{cmp.Or(c.CalendarID, primary)}, c.AlsoBusy...) {
		id := strings.ToLower(given)
		if id == primary {
			id = strings.ToLower(c.Account)
		}
		switch {
		case id == "" && given != "":
			return nil, errors.New("Account is not set, so the primary calendar is unknown; set it to the account's e-mail address")
		case !calendarIDPattern.MatchString(id):
			return nil, fmt.Errorf("%.80q is not a Google calendar id; copy the id, which looks like an e-mail address, from the calendar's settings", id)
		case !slices.Contains(ids, id):
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Target returns "google:" and the calendar's id, which is never "primary".
func (c *Calendar) Target() string { return "google:" + c.id }
