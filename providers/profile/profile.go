// Package profile keeps what an application knows about each user, such as their time zone.
//
// Give a [Store] to an agent as its Profile:
//
//	myAgent.Profile = store.Load
package profile

import (
	"context"
	"strconv"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// PlaceName is the key that holds the name of the saved location, if it has one.
const PlaceName = "place"

// Store keeps one profile for each tenant and user id. It ignores User.Profile.
type Store interface {
	// Load returns the user's profile, which the caller may change. Having none is no error.
	Load(context.Context, agent.User) (agent.Profile, error)
	// Update lets change edit the profile, which is never nil, and saves the result whole or not
	// at all. Updates of one user exclude each other. An error from change is returned as it is,
	// and nothing is saved.
	Update(ctx context.Context, user agent.User, change func(agent.Profile) error) error
}

// Location returns a profile's coordinates, and reports whether both are there and in range.
func Location(p agent.Profile) (openmeteo.Place, bool) {
	latitude, latitudeErr := strconv.ParseFloat(p[schemas.ProfileLatitude], 64)
	longitude, longitudeErr := strconv.ParseFloat(p[schemas.ProfileLongitude], 64)
	place := openmeteo.Place{Latitude: latitude, Longitude: longitude}
	return place, latitudeErr == nil && longitudeErr == nil && place.Valid()
}

// SetLocation puts coordinates in a profile, with their name, which may be empty.
func SetLocation(p agent.Profile, name string, place openmeteo.Place) {
	p[schemas.ProfileLatitude] = strconv.FormatFloat(place.Latitude, 'f', -1, 64)
	p[schemas.ProfileLongitude] = strconv.FormatFloat(place.Longitude, 'f', -1, 64)
	if p[PlaceName] = name; name == "" {
		delete(p, PlaceName)
	}
}

// HasZone reports whether a profile names a time zone that exists.
func HasZone(p agent.Profile) bool {
	_, err := agent.LoadZone(p[schemas.ProfileTimezone])
	return err == nil
}
