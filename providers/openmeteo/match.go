package openmeteo

import (
	"slices"
	"strings"
	"unicode"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

const maxNameBytes = 200

// Match is a place that a search found.
type Match struct {
	// ID is the place's number in GeoNames.
	ID int64
	// Name includes the region and country, on one line: "Paris, Texas, United States".
	Name  string
	Place Place
	// Timezone is a valid IANA name.
	Timezone string
}

// placeList has no Results at all when nothing matches.
type placeList struct {
	Results []placeRecord `json:"results"`
}

// placeRecord lacks the fields for which the service has no value.
type placeRecord struct {
	ID          int64    `json:"id"`
	Name        string   `json:"name"`
	Latitude    *float64 `json:"latitude"`
	Longitude   *float64 `json:"longitude"`
	Timezone    string   `json:"timezone"`
	District    string   `json:"admin2"`
	Region      string   `json:"admin1"`
	Country     string   `json:"country"`
	CountryCode string   `json:"country_code"`
}

func (r placeRecord) match() (match Match, usable bool) {
	if r.ID <= 0 || r.Name == "" || r.Latitude == nil || r.Longitude == nil {
		return Match{}, false
	}
	match = Match{ID: r.ID, Name: r.fullName(), Place: Place{Latitude: *r.Latitude, Longitude: *r.Longitude}, Timezone: r.Timezone}
	_, err := agent.LoadZone(r.Timezone)
	return match, err == nil && match.Place.Valid()
}

// fullName goes into approvals, so it holds nothing that could add a line or reorder one.
func (r placeRecord) fullName() string {
	parts := slices.DeleteFunc([]string{r.Name, r.Region, r.Country}, func(part string) bool { return part == "" })
	words := strings.FieldsFunc(strings.Join(slices.Compact(parts), ", "), func(c rune) bool { return unicode.IsSpace(c) || !unicode.IsPrint(c) })
	return schemas.Clip(strings.Join(words, " "), maxNameBytes)
}

// within reports whether each area is the place's district, region or country.
func (r placeRecord) within(areas []string) bool {
	own := []string{r.District, r.Region, r.Country, r.CountryCode}
	return !slices.ContainsFunc(areas, func(area string) bool {
		return !slices.ContainsFunc(own, func(name string) bool { return strings.EqualFold(name, area) })
	})
}
