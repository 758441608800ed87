package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/assent/assent/cli"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/googlecalendar"
)

func grantPath(env cli.Env) string { return filepath.Join(env.DataDir, "google", "grant.json") }

// openGoogle takes the endpoint from a variable only, so that a settings file in the current
// folder cannot send the user's tokens elsewhere.
func openGoogle(ctx context.Context, env cli.Env, calendarID string) (calendar.Calendar, error) {
	grant, err := googlecalendar.LoadGrant(grantPath(env))
	if err != nil {
		return nil, err
	}
	return googlecalendar.New(ctx, googlecalendar.Config{
		TokenSource: grant.TokenSource(nil), Account: grant.Account(), CalendarID: calendarID, Endpoint: variable("ASSENT_GOOGLE_ENDPOINT"),
	})
}

// googleLogin holds the flags of `login google`.
type googleLogin struct {
	clientFile cli.Path
	shared     bool
}

func loginCommand() cli.Command {
	login := new(googleLogin)
	return cli.Command{Use: "login", Short: "Sign in to a calendar service", Subcommands: []cli.Command{
		{Use: "google --client FILE", Short: "Sign in to Google Calendar, with a browser on this machine", Flags: login.flags, Run: login.run},
	}}
}

func (l *googleLogin) flags(flags *pflag.FlagSet) {
	flags.Var(&l.clientFile, "client", "the JSON `FILE` of your OAuth client, of type Desktop app")
	flags.BoolVar(&l.shared, "shared", false, "also ask to add events to calendars that others have shared with you")
}

func (l *googleLogin) run(ctx context.Context, in cli.Invocation) error {
	if l.clientFile == "" {
		return errors.New("give --client FILE: in the Google Cloud console, create an OAuth client of type Desktop app and download its JSON")
	}
	grant, err := googlecalendar.Login(ctx, googlecalendar.LoginConfig{
		ClientFile: string(l.clientFile), Shared: l.shared,
		ShowURL: func(url string) {
			fmt.Fprintf(in.Stdout, "Open this link in a browser on this machine:\n\n%s\n\n", url)
		},
	})
	if err != nil {
		return err
	}
	if _, err := in.Folder("google"); err != nil {
		return err
	}
	if err := grant.Save(grantPath(in.Env)); err != nil {
		return err
	}
	_, err = fmt.Fprintf(in.Stdout, "Signed in as %s. Use the calendar with --calendar google.\n", grant.Account())
	return err
}
