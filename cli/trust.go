package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/declared"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

func (p *program) trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let ./" + defaultConfigFile + ", as it is now, run programs and reach other hosts",
		Args:  withUsage(cobra.ExactArgs(0)),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := p.settings.resolve(cmd); err != nil {
				return err
			}
			return p.trust(fileOf(cmd.Context()), revoke)
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	keepToCommandLine(cmd.Flags())
	return cmd
}

func (p *program) trust(file *settingsFile, revoke bool) error {
	if file == nil {
		return fmt.Errorf("there is no %s in this folder: run this in the folder that has it", defaultConfigFile)
	}
	record, err := file.trustRecord()
	if err != nil {
		return err
	}
	said := file.path + " is trusted until it changes." + file.describeReach()
	if revoke {
		said, err = file.path+" is not trusted now.", os.RemoveAll(record)
	} else if err = os.MkdirAll(filepath.Dir(record), ownerOnlyFolder); err == nil {
		err = os.WriteFile(record, file.digest(), ownerOnlyFile)
	}
	if err != nil {
		return fmt.Errorf("%w: name the file with --config, which needs no record", err)
	}
	_, err = fmt.Fprintln(p.stdout, screen.Clean(said))
	return err
}

// checkTrusted stops a file that came with a folder from acting in the user's name. Naming it
// with --config is consent enough.
func (p *program) checkTrusted(file *settingsFile) error {
	if p.settings.config != "" || len(file.reach()) == 0 {
		return nil
	}
	record, err := file.trustRecord()
	if err != nil {
		return err
	}
	state := "has changed since you trusted it"
	if trusted, err := os.ReadFile(record); err != nil {
		state = "has not been trusted"
	} else if slices.Equal(trusted, file.digest()) {
		return nil
	}
	return fmt.Errorf("the %s in this folder %s, so nothing was run.%s\nIf that is what you want, run `%s trust`, or add --config %[1]s",
		file.path, state, file.describeReach(), p.name)
}

// trustRecord is outside the data folder, which the file itself can choose.
func (f *settingsFile) trustRecord() (string, error) {
	folder, noFolder := os.UserConfigDir()
	path, noPath := filepath.Abs(f.path)
	if err := errors.Join(noFolder, noPath); err != nil {
		return "", fmt.Errorf("cannot tell whether %s is trusted, since %w: name it with --config", f.path, err)
	}
	return filepath.Join(folder, "assent", "trusted", schemas.Digest(path)), nil
}

func (f *settingsFile) digest() []byte { return []byte(schemas.Digest(string(f.content))) }

// reach lists what the file would do beyond this program and its data.
func (f *settingsFile) reach() (lines []string) {
	for _, e := range f.entries {
		// A comma may part the items of a list, or the hosts of one URL, so each part is judged.
		for value := range strings.SplitSeq(e.value, ",") {
			if value = strings.TrimSpace(value); strings.Contains(e.value, "://") && !onThisMachine(value) {
				lines = append(lines, fmt.Sprintf("sends requests, and any credential for %s, to %s", e.key, declared.Origin(value)))
			}
		}
	}
	for _, a := range f.agents {
		lines = append(lines, a.Reach()...)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func (f *settingsFile) describeReach() (text string) {
	for _, line := range f.reach() {
		text += "\n  It " + screen.OneLine(line)
	}
	return text
}

// onThisMachine does not vouch for a URL with a query, where a database's may name another host.
func onThisMachine(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.RawQuery != "" {
		return false
	}
	ip, err := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || err == nil && ip.IsLoopback()
}
