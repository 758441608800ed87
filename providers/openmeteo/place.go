package openmeteo

import (
	"math"
	"strconv"
)

// Place is a point on Earth, in decimal degrees.
type Place struct {
	Latitude, Longitude float64
}

// Valid reports whether both coordinates are in range.
func (p Place) Valid() bool {
	return math.Abs(p.Latitude) <= 90 && math.Abs(p.Longitude) <= 180
}

// String writes the place as "25.2048,55.2708".
func (p Place) String() string {
	return strconv.FormatFloat(p.Latitude, 'f', -1, 64) + "," + strconv.FormatFloat(p.Longitude, 'f', -1, 64)
}

// rounded moves the place by under a kilometre, which is finer than the forecast's grid.
// Neighbours then share a request, and nobody's exact address is sent.
func (p Place) rounded() Place {
	return Place{Latitude: math.Round(p.Latitude*100) / 100, Longitude: math.Round(p.Longitude*100) / 100}
}
