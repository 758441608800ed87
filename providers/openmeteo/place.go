package openmeteo

import "math"

// Place is a point on Earth, in decimal degrees.
type Place struct {
	Latitude, Longitude float64
}

// Valid reports whether both coordinates are in range.
func (p Place) Valid() bool {
	return math.Abs(p.Latitude) <= 90 && math.Abs(p.Longitude) <= 180
}

// rounded moves the place by under a kilometre, which is finer than the forecast's grid.
// Neighbours then share a request, and nobody's exact address is sent.
func (p Place) rounded() Place {
	return Place{Latitude: math.Round(p.Latitude*100) / 100, Longitude: math.Round(p.Longitude*100) / 100}
}
