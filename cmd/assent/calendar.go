package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"regexp"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/caldav"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
)

var (
	googleCalendar = regexp.MustCompile(`(?i)^google(:|$)`)
	// serverCalendar also takes user:password@host, which an error about a folder would repeat.
	serverCalendar = regexp.MustCompile(`(?i)://|^https?:|^[^/\\]*:[^/\\]*@`)
)

// calendarAddress is the value of --calendar: a folder's absolute path, a URL or google[:ID].
type calendarAddress string

// Set leaves a URL unchecked, because the flag parser's errors quote the text, and a faulty URL
// may hold a password.
func (a *calendarAddress) Set(text string) error {
	if !a.IsPath(text) {
		*a = calendarAddress(text)
		return nil
	}
	return (*cli.Path)(a).Set(text)
}

func (a *calendarAddress) String() string { return string(*a) }
func (*calendarAddress) Type() string     { return "calendar" }

func (*calendarAddress) IsPath(text string) bool {
	return !googleCalendar.MatchString(text) && !serverCalendar.MatchString(text)
}

// calendarSetup opens the calendar that its flags name.
type calendarSetup struct {
	address calendarAddress
	name    string
	emails  []string
}

func (s *calendarSetup) flags(flags *pflag.FlagSet) {
	flags.Var(&s.address, "calendar", "the planner's calendar: `FOLDER|URL|google[:ID]`, for .ics files, CalDAV or Google (default: a folder for each user, in --data)")
	flags.StringVar(&s.name, "calendar-name", "", "the `NAME` of the calendar, if the CalDAV account has several")
	flags.StringSliceVar(&s.emails, "calendar-email", nil, "your `ADDRESS`, so that invitations you declined count as free; may be repeated")
}

// calendars gives each user their calendar.
type calendars struct {
	env     cli.Env
	options icsfolder.Options
	// named is the one of --calendar, or nil. It is shared by the users of --tenant.
	named calendar.Calendar
	// recent keeps users' own folders open by their paths, for the sake of their parsed files.
	recent *lru.Cache[string, *icsfolder.Folder]
}

const (
	openFolders = 256
	// checkTimeout is the most that a slow calendar delays the start.
	checkTimeout = 3 * time.Second
)

func (s *calendarSetup) open(ctx context.Context, env cli.Env) (c *calendars, err error) {
	c = &calendars{env: env, options: icsfolder.Options{OwnerAddresses: s.emails}}
	c.recent, _ = lru.New[string, *icsfolder.Folder](openFolders) // It refuses only a size under 1.
	switch address := string(s.address); {
	case serverCalendar.MatchString(address) && !googleCalendar.MatchString(address):
		c.named, err = caldav.New(caldav.Config{
			URL: address, Name: s.name, OwnerAddresses: s.emails,
			Username: variable("ASSENT_CALENDAR_USER"), Password: strings.TrimRight(os.Getenv("ASSENT_CALENDAR_PASSWORD"), "\r\n"),
		})
	case s.name != "":
		return nil, env.Invalid(errors.New("it chooses among the calendars of a CalDAV account: remove it, or give --calendar a URL"), "calendar-name")
	case googleCalendar.MatchString(address):
		c.named, err = openGoogle(ctx, env, googleCalendar.ReplaceAllString(address, ""))
	case address != "":
		c.named, err = icsfolder.Open(address, c.options)
	default:
		_, err = c.of(ctx, env.User)
	}
	if err != nil {
		return nil, env.Invalid(err, "calendar", "calendar-name", "calendar-email")
	}
	return c, nil
}

// of puts the demo's samples only in the demo's own folders, never in one that was named.
func (c *calendars) of(_ context.Context, user agent.User) (calendar.Calendar, error) {
	if c.named != nil && user.Tenant == c.env.User.Tenant {
		return c.named, nil
	}
	path, err := c.env.UserFolder("calendar", user)
	if err == nil && c.env.Demo != nil {
		err = demo.SeedCalendar(path, c.env.Demo.Zone, time.Now())
	}
	if err != nil {
		return nil, err
	}
	folder, open := c.recent.Get(path)
	if !open {
		if folder, err = icsfolder.Open(path, c.options); err != nil {
			return nil, err
		}
		c.recent.Add(path, folder)
	}
	return ownFolder{folder}, nil
}

// ownFolder keeps the server's paths off its users' proposals, which also lets those survive a move
// of the data folder.
type ownFolder struct{ *icsfolder.Folder }

func (ownFolder) Target() string { return "your calendar" }

// facts names the user's calendar, and warns if no event could be added to it.
func (c *calendars) facts(user agent.User) []cli.Fact {
	ctx, stop := context.WithTimeout(context.Background(), checkTimeout)
	defer stop()
	var target, warning string
	own, err := c.of(ctx, user)
	if err == nil {
		target, err = own.Target(), own.CheckWritable(ctx)
	}
	if folder, ok := own.(ownFolder); ok {
		target = folder.Folder.Target()
	}
	switch {
	case errors.Is(err, calendar.ErrForbidden):
		warning = "No event can be added: " + err.Error()
	case err != nil:
		warning = "The calendar could not be checked: " + err.Error()
	}
	if err != nil {
		slog.Warn(warning, "calendar", target)
	}
	return []cli.Fact{{Label: "Calendar", Value: target}, {Label: "Warning", Value: warning}}
}
