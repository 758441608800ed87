package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

const defaultUser = "local"

// settings holds the flags that every command has.
type settings struct {
	config, data         Path
	demo                 bool
	model, fallbackModel string
	contextTokens        int
	publicURL            publicURL
	geocodingURL         string
	user, tenant         name
	zone                 zone
	location             location
	keep                 period
	tuning               tuning
	telemetry            telemetry
	skipConfirmation     []string

	// profile is the stored one at the start, under the values that were given.
	profile agent.Profile
	// file is the settings file that was read, if any.
	file string
	// origins says, by flag name, where each value that is not a default came from.
	origins map[string]string
}

func (s *settings) register(flags *pflag.FlagSet) {
	s.user = defaultUser
	s.tuning.register()
	flags.Var(&s.config, "config", "read settings from this `FILE` (default ./"+defaultConfigFile+", if present)")
	flags.Var(&s.data, "data", "keep conversations, keys and the log in this `FOLDER` (default ~/.assent)")
	flags.BoolVar(&s.demo, "demo", false, "use a stand-in model and sample data, in <data>/demo")
	flags.StringVar(&s.model, "model", "", "the model's `NAME`, at OPENAI_BASE_URL with OPENAI_API_KEY")
	flags.StringVar(&s.fallbackModel, "fallback-model", "", "the `NAME` of a model that takes over a turn in which the first has failed")
	flags.IntVar(&s.contextTokens, "context-tokens", 0, "the `SIZE` of the model's context window, before which older messages are summarised (default 100000)")
	flags.Var(&s.user, "user", "the `ID` of the conversations' owner")
	flags.Var(&s.tenant, "tenant", "the `NAME` of the tenant that the user belongs to")
	flags.Var(&s.zone, "timezone", "your time `ZONE`, such as Europe/Paris")
	flags.Var(&s.location, "location", "where you are, as `LAT,LON` in decimal degrees")
	flags.StringVar(&s.geocodingURL, "geocoding-url", "", "the whole `URL` of an Open-Meteo geocoding endpoint")
	flags.Var(&s.publicURL, "public-url", "the `URL` at which users reach serve, for links to files (default: the address that it listens on)")
	flags.Var(&s.keep, "keep", "refuse a Temporal that keeps history for less than this `PERIOD`, such as 90d (default 10y)")
	flags.StringSliceVar(&s.skipConfirmation, "skip-confirmation", nil, "let this `TOOL` write without asking; may be repeated")
}

// resolve fills each of the command's flags that was not given: from its variable, or else
// from the file.
func (s *settings) resolve(cmd *cobra.Command) error {
	s.origins = map[string]string{}
	var failures []error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := "ASSENT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if flag.Changed {
			s.origins[flag.Name] = "--" + flag.Name
		} else if value := strings.TrimSpace(os.Getenv(variable)); value != "" && isSetting(flag) {
			failures = append(failures, s.set(flag, value, variable))
		}
	})
	if err := errors.Join(failures...); err != nil {
		return err
	}
	if err := s.applyFile(cmd); err != nil {
		return err
	}
	if s.data == "" {
		return s.data.Set("~/.assent")
	}
	return nil
}

// expected replaces strconv's messages, by the type of the flag.
var expected = map[string]string{"bool": "true or false", "int": "a whole number", "uint": "a whole number, 0 or more"}

func (s *settings) set(flag *pflag.Flag, value, origin string) error {
	s.origins[flag.Name] = origin
	err := flag.Value.Set(value)
	if err == nil {
		return nil
	}
	if want := expected[flag.Value.Type()]; want != "" {
		err = fmt.Errorf("%q is not valid: use %s", value, want)
	}
	return s.invalid(err, flag.Name)
}

func (s *settings) invalid(err error, flags ...string) error {
	var origins []string
	for _, flag := range flags {
		if origin := s.origins[flag]; origin != "" {
			origins = append(origins, origin)
		}
	}
	if len(origins) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", strings.Join(origins, " and "), err)
}

func (s *settings) onCommandLine(flag string) bool { return s.origins[flag] == "--"+flag }

func (s *settings) folder() dataFolder {
	if s.demo {
		return dataFolder(filepath.Join(string(s.data), demoFolder))
	}
	return dataFolder(s.data)
}

// owner's profile holds only the values that were given. They go with each message, and so
// override the stored ones.
func (s *settings) owner() agent.User {
	user := agent.User{Tenant: string(s.tenant), ID: string(s.user), Profile: agent.Profile{}}
	if s.demo && onCluster() {
		user.Tenant = strings.TrimSuffix(demoTenant+"/"+user.Tenant, "/")
	}
	if s.zone != "" {
		user.Profile[schemas.ProfileTimezone] = string(s.zone)
	}
	if s.location.given {
		profile.SetLocation(user.Profile, "", s.location.place)
	}
	return user
}

func (s *settings) describeOwner() string {
	if s.tenant == "" {
		return fmt.Sprintf("the user %q", s.user)
	}
	return fmt.Sprintf("the user %q in the tenant %q", s.user, s.tenant)
}

func (s *settings) profiles() profile.Folder {
	store := profile.Folder{Dir: s.folder().profiles()}
	if s.demo {
		store.Initial = demo.Profile()
	}
	return store
}

func (s *settings) loadProfile(ctx context.Context) (err error) {
	s.profile, err = s.profiles().Load(ctx, s.owner())
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return s.folder().unusable(err)
	} else if err != nil {
		return err
	}
	maps.Copy(s.profile, s.owner().Profile)
	return nil
}

// displayZone is the zone in which to print times: the user's, or else the machine's.
func (s *settings) displayZone() *time.Location {
	if zone, err := agent.LoadZone(s.profile[schemas.ProfileTimezone]); err == nil {
		return zone
	}
	return time.Local
}

// commandLineOnly annotates a flag that says what to do this once, and so has no variable and no
// key in the settings file.
const commandLineOnly = "command-line-only"

func isSetting(flag *pflag.Flag) bool { return flag.Annotations[commandLineOnly] == nil }

// keepToCommandLine marks the flags of those names or, with no names, all of them.
func keepToCommandLine(flags *pflag.FlagSet, names ...string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if len(names) == 0 || slices.Contains(names, flag.Name) {
			_ = flags.SetAnnotation(flag.Name, commandLineOnly, []string{"true"}) // The flag exists.
		}
	})
}
