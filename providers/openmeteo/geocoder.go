package openmeteo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	// GeocodingURL is the free endpoint for finding places.
	GeocodingURL = "https://geocoding-api.open-meteo.com/v1/search"
	// CommercialGeocodingURL is the one that takes an API key.
	CommercialGeocodingURL = "https://customer-geocoding-api.open-meteo.com/v1/search"
	// GeocodingAttribution is the credit to show with places.
	GeocodingAttribution = "Places from GeoNames (https://www.geonames.org/) through Open-Meteo.com, CC BY 4.0"

	// MaxSearchLength is the number of characters in the longest search.
	MaxSearchLength = 100
	// MaxMatches is the most places that a search returns.
	MaxMatches = 10

	minNameLength = 2
	// searchCount is the most that the service gives, so that a region can pick out a small town.
	searchCount = 100
)

// ErrBadSearch is wrapped by the error for a search that cannot be a place's name.
var ErrBadSearch = errors.New("that is not a place's name")

var geocodingAPI = api{name: "geocoding", answer: "list of places", freeURL: GeocodingURL, commercialURL: CommercialGeocodingURL}

// GeocoderConfig configures a [Geocoder]. The zero value uses the free tier.
type GeocoderConfig struct {
	// URL is the whole endpoint. The default is GeocodingURL or, with an APIKey, CommercialGeocodingURL.
	URL string
	// APIKey is a commercial key. It never appears in an error.
	APIKey string
	// Timeout bounds one request, with its wait in the queue. The default is 5 seconds.
	Timeout time.Duration
	// Transport carries the requests. The default is http.DefaultTransport.
	Transport http.RoundTripper
	// Attribution replaces GeocodingAttribution, for an endpoint with other data.
	Attribution string
}

// Geocoder finds places by name. It is safe for concurrent use.
type Geocoder struct {
	service     *service
	attribution string
}

// NewGeocoder checks the configuration and returns a geocoder. It makes no request.
func NewGeocoder(config GeocoderConfig) (*Geocoder, error) {
	if config.Timeout < 0 {
		return nil, errors.New("openmeteo: Timeout must not be negative; zero takes the default")
	}
	service, err := geocodingAPI.at(config.URL, config.APIKey, config.Timeout, config.Transport)
	if err != nil {
		return nil, err
	}
	return &Geocoder{service: service, attribution: cmp.Or(config.Attribution, GeocodingAttribution)}, nil
}

// Attribution returns the credit to show with places.
func (g *Geocoder) Attribution() string { return g.attribution }

// Search returns up to [MaxMatches] places, in the service's order, or none. Regions or countries
// after commas narrow it: "Paris, Texas" or "Paris, US". Places that lack coordinates or a known
// time zone are left out.
func (g *Geocoder) Search(ctx context.Context, search string) ([]Match, error) {
	name, areas, err := parseSearch(search)
	if err != nil {
		return nil, err
	}
	query := url.Values{"name": {name}, "count": {strconv.Itoa(searchCount)}, "language": {"en"}}
	found, err := ask[placeList](ctx, g.service, query)
	if err != nil {
		return nil, err
	}
	var matches []Match
	for _, record := range found.Results {
		if match, usable := record.match(); usable && record.within(areas) && len(matches) < MaxMatches {
			matches = append(matches, match)
		}
	}
	return matches, nil
}

func parseSearch(search string) (name string, areas []string, err error) {
	parts := strings.Split(strings.Join(strings.Fields(search), " "), ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	if utf8.RuneCountInString(parts[0]) < minNameLength || utf8.RuneCountInString(search) > MaxSearchLength || !strings.ContainsFunc(parts[0], unicode.IsLetter) {
		return "", nil, fmt.Errorf(`%w: give a town in %d to %d characters, such as "Dubai" or "Paris, Texas"`, ErrBadSearch, minNameLength, MaxSearchLength)
	}
	return parts[0], slices.DeleteFunc(parts[1:], func(area string) bool { return area == "" }), nil
}
