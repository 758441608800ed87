package demo

import (
	"net/http"
	"strings"
)

// GeocodingAttribution keeps the stand-in's towns from being credited to GeoNames.
const GeocodingAttribution = "Stand-in geocoder: it knows Dubai, Kolkata, Lisbon, London, New York, Paris, Sydney and Tokyo"

// town is a place in Open-Meteo's format. The ids are the stand-in's own.
type town struct {
	ID        int     `json:"id"`
	Name      string  `json:"name"`
	Region    string  `json:"admin1,omitempty"`
	Country   string  `json:"country"`
	Timezone  string  `json:"timezone"`
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

var towns = []town{
	{1, "Dubai", "", "United Arab Emirates", Timezone, 25.2048, 55.2708},
	{2, "Kolkata", "West Bengal", "India", "Asia/Kolkata", 22.57, 88.36},
	{3, "Lisbon", "", "Portugal", "Europe/Lisbon", 38.72, -9.14},
	{4, "London", "England", "United Kingdom", "Europe/London", 51.51, -0.13},
	{5, "London", "Ontario", "Canada", "America/Toronto", 42.98, -81.25},
	{6, "New York", "New York", "United States", "America/New_York", 40.71, -74.01},
	{7, "Paris", "Île-de-France", "France", "Europe/Paris", 48.86, 2.35},
	{8, "Paris", "Texas", "United States", "America/Chicago", 33.66, -95.56},
	{9, "Sydney", "New South Wales", "Australia", "Australia/Sydney", -33.87, 151.21},
	{10, "Tokyo", "", "Japan", "Asia/Tokyo", 35.68, 139.69},
}

// serveTowns matches by prefix and, like the real service, leaves out the results if there are none.
func serveTowns(response http.ResponseWriter, request *http.Request) {
	var found struct {
		Results []town `json:"results,omitempty"`
	}
	name := strings.ToLower(request.URL.Query().Get("name"))
	for _, candidate := range towns {
		if name != "" && strings.HasPrefix(strings.ToLower(candidate.Name), name) {
			found.Results = append(found.Results, candidate)
		}
	}
	writeJSON(response, http.StatusOK, found)
}
