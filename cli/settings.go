package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
)

// settings holds the flags that every command has.
type settings struct {
	config, data     Path
	demo             bool
	model            string
	user             name
	zone             zone
	location         location
	keep             retention
	skipConfirmation []string

	// file is the settings file that was read, if any.
	file string
	// origins says, by flag name, where each value that is not a default came from.
	origins map[string]string
}

func (s *settings) register(flags *pflag.FlagSet) {
	s.user = "local"
	flags.Var(&s.config, "config", "read settings from this `FILE` (default ./"+defaultConfigFile+", if present)")
	flags.Var(&s.data, "data", "keep conversations, keys and the log in this `FOLDER` (default ~/.assent)")
	flags.BoolVar(&s.demo, "demo", false, "use a stand-in model and sample data, in <data>/demo")
	flags.StringVar(&s.model, "model", "", "the model's `NAME`, at OPENAI_BASE_URL with OPENAI_API_KEY")
	flags.Var(&s.user, "user", "the `ID` of the conversations' owner")
	flags.Var(&s.zone, "timezone", "your time `ZONE`, such as Europe/Paris")
	flags.Var(&s.location, "location", "where you are, as `LAT,LON` in decimal degrees")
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
		} else if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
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

func (s *settings) folder() dataFolder {
	if s.demo {
		return dataFolder(filepath.Join(string(s.data), demoFolder))
	}
	return dataFolder(s.data)
}

func (s *settings) owner() agent.User {
	user := agent.User{ID: string(s.user), Profile: agent.Profile{}}
	if s.demo {
		user.Profile = demo.Profile()
	}
	if s.demo && onCluster() {
		user.Tenant = demoTenant
	}
	if s.zone != "" {
		user.Profile[schemas.ProfileTimezone] = string(s.zone)
	}
	if s.location.latitude != "" {
		user.Profile[schemas.ProfileLatitude], user.Profile[schemas.ProfileLongitude] = s.location.latitude, s.location.longitude
	}
	return user
}

// displayZone is the zone in which to print times: the user's, or else the machine's.
func (s *settings) displayZone() *time.Location {
	if zone, err := agent.LoadZone(s.owner().Profile[schemas.ProfileTimezone]); err == nil {
		return zone
	}
	return time.Local
}
