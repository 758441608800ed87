package main

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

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
	flags.Var(&s.address, "calendar", "the planner's calendar: `FOLDER|URL|google[:ID]`, for .ics files, CalDAV or Google (default <data>/calendar)")
	flags.StringVar(&s.name, "calendar-name", "", "the `NAME` of the calendar, if the CalDAV account has several")
	flags.StringSliceVar(&s.emails, "calendar-email", nil, "your `ADDRESS`, so that invitations you declined count as free; may be repeated")
}

func (s *calendarSetup) open(ctx context.Context, env cli.Env) (opened calendar.Calendar, err error) {
	switch address := string(s.address); {
	case serverCalendar.MatchString(address) && !googleCalendar.MatchString(address):
		opened, err = caldav.New(caldav.Config{
			URL: address, Name: s.name, OwnerAddresses: s.emails,
			Username: variable("ASSENT_CALENDAR_USER"), Password: strings.TrimRight(os.Getenv("ASSENT_CALENDAR_PASSWORD"), "\r\n"),
		})
	case s.name != "":
		return nil, env.Invalid(errors.New("it chooses among the calendars of a CalDAV account: remove it, or give --calendar a URL"), "calendar-name")
	case googleCalendar.MatchString(address):
		opened, err = openGoogle(ctx, env, googleCalendar.ReplaceAllString(address, ""))
	default:
		opened, err = s.openFolder(env)
	}
	if err != nil {
		return nil, env.Invalid(err, "calendar", "calendar-name", "calendar-email")
	}
	return opened, nil
}

// openFolder puts the demo's samples only in the demo's own folder, never in one that was named.
func (s *calendarSetup) openFolder(env cli.Env) (calendar.Calendar, error) {
	options := icsfolder.Options{OwnerAddresses: s.emails}
	if s.address != "" {
		return icsfolder.Open(string(s.address), options)
	}
	folder, err := env.Folder("calendar")
	if err == nil && env.Demo != nil {
		err = demo.SeedCalendar(folder, env.Demo.Zone, time.Now())
	}
	if err != nil {
		return nil, err
	}
	return icsfolder.Open(folder, options)
}
