// Package caldav is a calendar on a CalDAV server, such as Radicale, Nextcloud, iCloud or Fastmail.
//
// Servers differ in how they expand series and filter by time, so it asks only for whole resources
// near a window, and works out the busy time itself.
package caldav

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

const (
	// MaxReplyBytes is the size of the largest reply that is read.
	MaxReplyBytes = 32 << 20
	// MaxSettingBytes is the length of the longest user name, password or calendar name.
	MaxSettingBytes = 1024

	maxRedirects   = 5
	maxHomes       = 8
	maxListedNames = 20
)

// Config says which calendar to use. Only URL is required.
type Config struct {
	// URL is the calendar's own, or that of a server or principal from which to discover it.
	// It is https, or http on loopback, and holds no credential and no query.
	URL string
	// Username and Password are sent with Basic authentication. The user name shows in Target.
	Username, Password string
	// Name chooses among several calendars, by display name or by the last part of the URL.
	Name string
	// OwnerAddresses are the owner's e-mail addresses. An invitation that the owner declined is
	// free time; with no address, every invitation is busy.
	OwnerAddresses []string
	// HTTPClient makes the requests. Its redirect policy is not used. Without a timeout of its
	// own, a request gets 30 seconds.
	HTTPClient *http.Client
}

// Calendar is a calendar on a CalDAV server. Keep one for as long as you can: it remembers what
// it has discovered.
type Calendar struct {
	start              *url.URL
	username, password string
	name               string
	parsing            ics.Options
	client             *http.Client
	discovered         atomic.Pointer[url.URL]
}

var _ calendar.Calendar = (*Calendar)(nil)

// New checks the config and does no I/O. The first call that needs the server finds the calendar.
func New(config Config) (*Calendar, error) {
	start, err := remote.ParseURL(config.URL)
	if err != nil {
		return nil, fmt.Errorf("the calendar's URL cannot be used: %w", err)
	}
	parsing, err := ics.OptionsFor(config.OwnerAddresses)
	if err := cmp.Or(err, config.checkSettings()); err != nil {
		return nil, err
	}
	return &Calendar{
		start:    start,
		username: config.Username,
		password: config.Password,
		name:     config.Name,
		parsing:  parsing,
		client:   remote.Client(config.HTTPClient),
	}, nil
}

func (c Config) checkSettings() error {
	switch {
	case max(len(c.Username), len(c.Password), len(c.Name)) > MaxSettingBytes:
		return fmt.Errorf("the calendar's user name, password or name is longer than %d bytes; check what was pasted", MaxSettingBytes)
	case c.Username == "" && c.Password != "":
		return errors.New("the calendar has a password but no user name; give both")
	case strings.Contains(c.Username, ":"):
		return errors.New("the calendar's user name holds a colon; give the user name and the password separately")
	}
	return nil
}

// Target returns the configured URL, with the calendar's name and the user if they are set: one
// server URL leads each user to other calendars.
func (c *Calendar) Target() string {
	target := c.start.String()
	if c.name != "" {
		target = fmt.Sprintf("%q at %s", c.name, target)
	}
	if c.username != "" {
		target += " as " + c.username
	}
	return target
}
