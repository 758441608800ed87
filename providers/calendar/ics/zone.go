package ics

import (
	"strings"
	"time"
	_ "time/tzdata" // Zones must not depend on what the host has installed.

	"github.com/emersion/go-ical"
	lru "github.com/hashicorp/golang-lru/v2"
)

// zone says how many seconds its clocks are ahead of UTC at a Unix time.
type zone interface {
	offsetAt(instant int64) int64
}

// location is a zone from the IANA database.
type location struct{ *time.Location }

var utc zone = location{time.UTC}

func (l location) offsetAt(instant int64) int64 {
	_, offset := time.Unix(instant, 0).In(l.Location).Zone()
	return int64(offset)
}

func wallAt(instant int64, z zone) wall { return wall(instant + z.offsetAt(instant)) }

// instantOf follows RFC 5545, which time.Date does not promise to: a repeated time is the first
// of the two, and a skipped one is read with the offset from before the gap.
func instantOf(w wall, z zone) int64 {
	early := int64(w) - z.offsetAt(int64(w)-day)
	if wallAt(early, z) == w {
		return early
	}
	if late := int64(w) - z.offsetAt(int64(w)+day); wallAt(late, z) == w {
		return late
	}
	return early
}

const (
	zonesCached      = 512
	maxZoneNameBytes = 128
)

// A folder with a file per event names the same few zones thousands of times.
var locations = newZoneCache[string]()

func newZoneCache[Key comparable]() *lru.Cache[Key, zone] {
	cache, _ := lru.New[Key, zone](zonesCached) // Only a size below one is an error.
	return cache
}

// zoneSet resolves the TZIDs of one document.
type zoneSet struct {
	definitions map[string]*component
	resolved    map[string]zone
	budget      *budget
}

func newZoneSet(definitions []*component) *zoneSet {
	set := &zoneSet{definitions: map[string]*component{}, resolved: map[string]zone{}, budget: newBudget()}
	for _, definition := range definitions {
		for _, l := range definition.lines {
			if l.name == ical.PropTimezoneID {
				set.definitions[zoneKey(l.value())] = definition
			}
		}
	}
	return set
}

var zoneNameNoise = strings.NewReplacer(`\`, "", `"`, "", " ", "")

// zoneKey evens out the ways in which a VTIMEZONE and its events spell one name.
func zoneKey(name string) string { return strings.ToLower(zoneNameNoise.Replace(name)) }

// find returns nil for an unknown zone.
func (s *zoneSet) find(name string) zone {
	z, known := s.resolved[name]
	if !known {
		z = s.resolve(name)
		s.resolved[name] = z
	}
	return z
}

// resolve prefers the document's own definition, except for an Area/City name: the definition of
// one is only an excerpt of the IANA database, as it stood on the day of the export.
func (s *zoneSet) resolve(name string) zone {
	if z := loadAreaAndCity(name); z != nil {
		return z
	}
	if definition, defined := s.definitions[zoneKey(name)]; defined {
		if z := defineZone(definition, s.budget); z != nil {
			return z
		}
	}
	if iana, isWindows := windowsZones()[zoneKey(name)]; isWindows {
		return loadLocation(iana)
	}
	return loadLocation(name)
}

// loadAreaAndCity also accepts a vendor's prefix, as in /mozilla.org/20070129_1/Europe/Berlin.
func loadAreaAndCity(name string) zone {
	for len(name) <= maxZoneNameBytes && strings.Contains(name, "/") {
		if z := loadLocation(name); z != nil {
			return z
		}
		_, name, _ = strings.Cut(name, "/")
	}
	return nil
}

func loadLocation(name string) zone {
	// The host's own zone says nothing about the calendar.
	if name == "" || len(name) > maxZoneNameBytes || name == "Local" || name == "localtime" {
		return nil
	}
	z, cached := locations.Get(name)
	if !cached {
		if loaded, err := time.LoadLocation(name); err == nil {
			z = location{loaded}
		}
		locations.Add(strings.Clone(name), z)
	}
	return z
}
