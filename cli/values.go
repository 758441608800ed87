package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// PathValue is a flag whose text may name a file or folder. If it does, a relative path in
// the settings file starts from that file's folder.
type PathValue interface {
	pflag.Value
	IsPath(text string) bool
}

// Path is a flag that names a file or folder, held as an absolute path. A leading ~ is the home
// folder, and a relative path in the settings file starts from that file's folder.
type Path string

// Set implements pflag.Value.
func (p *Path) Set(text string) error {
	switch {
	case text == "":
		return errors.New("the path is empty: name a file or folder")
	case inHome(text):
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%s cannot be found, since %w: give the whole path", text, err)
		}
		text = filepath.Join(home, text[1:])
	}
	absolute, err := filepath.Abs(text)
	*p = Path(absolute)
	return err
}

// String implements pflag.Value.
func (p *Path) String() string { return string(*p) }

// Type implements pflag.Value.
func (*Path) Type() string { return "path" }

// IsPath implements [PathValue].
func (*Path) IsPath(string) bool { return true }

func inHome(path string) bool { return path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") }

// name is a user's id, a tenant or a conversation's key.
type name string

func (n *name) Set(text string) error {
	if text == "" || len(text) > schemas.MaxNameBytes || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return fmt.Errorf("a name must be 1 to %d bytes of text, with no control characters", schemas.MaxNameBytes)
	}
	*n = name(text)
	return nil
}

func (n *name) String() string { return string(*n) }
func (*name) Type() string     { return "name" }

// location is a point on Earth, if one was given.
type location struct {
	place openmeteo.Place
	given bool
}

func (l *location) Set(text string) (err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(parts) != 2 {
		return fmt.Errorf("%q is not a location: give LAT,LON in decimal degrees, such as 48.8566,2.3522", text)
	}
	if l.place.Latitude, err = degrees("latitude", parts[0], 90); err != nil {
		return err
	}
	l.place.Longitude, err = degrees("longitude", parts[1], 180)
	l.given = err == nil
	return err
}

func degrees(what, text string, limit float64) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.Abs(value) > limit {
		return 0, fmt.Errorf("the %s %q is not a number from -%[3]v to %[3]v: give LAT,LON in decimal degrees, such as 48.8566,2.3522", what, text, limit)
	}
	return value, nil
}

func (l *location) String() string {
	if !l.given {
		return ""
	}
	return l.place.String()
}

func (*location) Type() string { return "location" }
