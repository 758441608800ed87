package planner

import (
	"fmt"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

// gaps says which parts of a profile are missing or invalid.
type gaps struct{ zone, location bool }

func gapsIn(p agent.Profile) gaps {
	_, located := profile.Location(p)
	return gaps{zone: !profile.HasZone(p), location: !located}
}

// filling is the values that would close some gaps. For a zone that the user named, the source
// has nothing but that zone.
type filling struct {
	gaps
	source openmeteo.Match
}

// fits reports whether the profile still lacks everything that would be filled.
func (f filling) fits(stored agent.Profile) bool {
	open := gapsIn(stored)
	return (open.zone || !f.zone) && (open.location || !f.location)
}

func (f filling) apply(stored agent.Profile) {
	if f.zone {
		stored[schemas.ProfileTimezone] = f.source.Timezone
	}
	if f.location {
		profile.SetLocation(stored, f.source.Name, f.source.Place)
	}
}

func (f filling) result() Saved {
	saved := Saved{OK: true, Status: StatusSaved, Place: f.source.Name}
	if f.zone {
		saved.Timezone = f.source.Timezone
	}
	if f.location {
		saved.Location = f.source.Place.String()
	}
	return saved
}

func (f filling) summary(current agent.Profile) string {
	text := "Save " + f.result().values() + "."
	if zone := current[schemas.ProfileTimezone]; !f.zone && zone != f.source.Timezone {
		text += fmt.Sprintf(" Your time zone stays %s, though this place is in %s.", zone, f.source.Timezone)
	}
	return text
}

func (s Saved) values() string {
	location := fmt.Sprintf("%s (%s) as your location", s.Place, s.Location)
	zone := s.Timezone + " as your time zone"
	switch {
	case s.Timezone == "":
		return location
	case s.Location != "":
		return location + ", and " + zone
	case s.Place != "":
		return zone + ", which is that of " + s.Place
	default:
		return zone
	}
}
