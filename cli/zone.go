package cli

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	_ "time/tzdata" // Zones must load on machines that have no database of them.
	"unicode"

	"github.com/assent/assent/agent"
)

const zoneDatabase = "/usr/share/zoneinfo"

// zone is an IANA zone name, in its right spelling.
type zone string

// Set accepts any letter case, and spaces for underscores.
func (z *zone) Set(text string) error {
	typed := strings.Join(strings.Fields(text), "_")
	for _, spelling := range append(installedZones("", typed), typed, capitalised(typed), strings.ToUpper(typed)) {
		if _, err := agent.LoadZone(spelling); err == nil {
			*z = zone(spelling)
			return nil
		}
	}
	if cities := installedZones("[A-Z]*/", typed); len(cities) > 0 {
		return fmt.Errorf("%q is not a time zone: did you mean %s?", text, strings.Join(cities, " or "))
	}
	_, err := agent.LoadZone(text)
	return err
}

func (z *zone) String() string { return string(*z) }
func (*zone) Type() string     { return "zone" }

// installedZones finds a name, in any letter case, in the machine's database. Package time has
// no list of zones.
func installedZones(folder, name string) []string {
	pattern := folder
	for _, r := range name {
		if unicode.IsLetter(r) {
			pattern += fmt.Sprintf("[%c%c]", unicode.ToLower(r), unicode.ToUpper(r))
		} else {
			pattern += regexp.QuoteMeta(string(r))
		}
	}
	found, _ := fs.Glob(os.DirFS(zoneDatabase), pattern) // A bad pattern is no zone either.
	return found
}

var words = regexp.MustCompile(`[a-z]+`)

func capitalised(name string) string {
	return words.ReplaceAllStringFunc(strings.ToLower(name), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] })
}
