package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

func (p *program) profileCommand() Command {
	var search placeSearch
	set := Command{
		Use: "set", Short: "Save your time zone and location, from --place, --timezone or --location",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&search.name, "place", "", "the `NAME` of your town, such as Dubai or \"Paris, Texas\"")
			flags.StringVar(&search.pick, "pick", "", "the `NUMBER` of your place, when several match")
		},
		Run: func(ctx context.Context, in Invocation) error { return p.setProfile(ctx, in.Env, search) },
	}
	return Command{Use: "profile", Short: "Show or set your time zone and location", Subcommands: []Command{
		set,
		{Use: "show", Short: "Show what is saved", Run: func(ctx context.Context, in Invocation) error { return p.showProfile(ctx, in.Env) }},
		{Use: "clear", Short: "Forget what is saved", Run: func(ctx context.Context, in Invocation) error {
			return p.changeProfile(ctx, in.Env, func(stored agent.Profile) { clear(stored) })
		}},
	}}
}

// setProfile saves only what the command line gives: a zone from a variable or the settings file
// is not what the user asked to save.
func (p *program) setProfile(ctx context.Context, env Env, search placeSearch) error {
	zoneGiven, locationGiven := p.settings.onCommandLine("timezone"), p.settings.onCommandLine("location")
	switch {
	case search.name == "" && search.pick != "":
		return errors.New("--pick chooses among the matches of --place NAME: give that too")
	case search.name == "" && !zoneGiven && !locationGiven:
		return errors.New("there is nothing to save: give --place NAME, --timezone ZONE or --location LAT,LON")
	case search.name != "" && locationGiven:
		return errors.New("--place and --location both say where you are: give one")
	}
	match, err := p.choosePlace(ctx, env.Geocoder, search)
	if err != nil {
		return err
	}
	return p.changeProfile(ctx, env, func(stored agent.Profile) {
		if search.name != "" {
			stored[schemas.ProfileTimezone] = match.Timezone
			profile.SetLocation(stored, match.Name, match.Place)
		}
		if zoneGiven {
			stored[schemas.ProfileTimezone] = string(p.settings.zone)
		}
		if locationGiven {
			profile.SetLocation(stored, "", p.settings.location.place)
		}
	})
}

func (p *program) changeProfile(ctx context.Context, env Env, change func(agent.Profile)) error {
	if err := p.settings.folder().create(); err != nil {
		return err
	}
	if err := env.Profiles.Update(ctx, env.User, func(stored agent.Profile) error { change(stored); return nil }); err != nil {
		return err
	}
	return p.showProfile(ctx, env)
}

func (p *program) showProfile(ctx context.Context, env Env) error {
	stored, err := env.Profiles.Load(ctx, env.User)
	if err != nil {
		return err
	}
	out := screen.New(p.stdout)
	out.Facts([]screen.Fact{
		{Label: "User", Value: env.User.ID},
		{Label: "Time zone", Value: cmp.Or(stored[schemas.ProfileTimezone], p.notSet())},
		{Label: "Location", Value: cmp.Or(describeLocation(stored), p.notSet())},
	})
	for _, flag := range []string{"timezone", "location"} {
		if origin := p.settings.origins[flag]; origin != "" && !p.settings.onCommandLine(flag) {
			out.Say(screen.Warning, "! ", fmt.Sprintf("%s overrides the saved %s: remove it to use this one.", origin, flag))
		}
	}
	return out.Err()
}

func (p *program) notSet() string {
	return fmt.Sprintf("not set: run `%s profile set --place NAME`", p.name)
}

// describeLocation returns "" if the profile has none.
func describeLocation(known agent.Profile) string {
	place, located := profile.Location(known)
	switch name := known[profile.PlaceName]; {
	case !located:
		return ""
	case name == "":
		return place.String()
	default:
		return fmt.Sprintf("%s (%s)", name, place)
	}
}
