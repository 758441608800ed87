package demo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Open-Meteo's names and limits.
const (
	chanceVariable  = "precipitation_probability"
	amountVariable  = "precipitation"
	maxForecastDays = 16
	maxPastDays     = 93
	// nullHours is how many of the last rows before the horizon have no figures.
	nullHours = 12
)

type forecastQuery struct {
	latitude, longitude float64
	variables           []string
	unixTime            bool
	// firstDate and lastDate are both included.
	firstDate, lastDate time.Time
}

type forecastBody struct {
	Latitude     float64           `json:"latitude"`
	Longitude    float64           `json:"longitude"`
	UTCOffset    int               `json:"utc_offset_seconds"`
	Timezone     string            `json:"timezone"`
	Abbreviation string            `json:"timezone_abbreviation"`
	Units        map[string]string `json:"hourly_units"`
	Hourly       map[string][]any  `json:"hourly"`
}

type forecastError struct {
	Error  bool   `json:"error"`
	Reason string `json:"reason"`
}

// ServeHTTP answers as Open-Meteo's forecast endpoint does, for hourly rain in GMT, or for
// current conditions.
func (w weather) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.URL.Query().Has("current") {
		w.serveConditions(response, request.URL.Query())
		return
	}
	now := w.now()
	query, err := parseForecastQuery(request.URL.Query(), dateOf(now.UTC()))
	if err != nil {
		writeJSON(response, http.StatusBadRequest, forecastError{Error: true, Reason: err.Error()})
		return
	}
	writeJSON(response, http.StatusOK, w.forecast(query, now))
}

func (w weather) forecast(query forecastQuery, now time.Time) forecastBody {
	body := forecastBody{
		Latitude: query.latitude, Longitude: query.longitude, Timezone: "GMT", Abbreviation: "GMT",
		Units: map[string]string{}, Hourly: map[string][]any{},
	}
	units := map[string]string{"time": "iso8601", chanceVariable: "%", amountVariable: "mm"}
	nullFrom := dateOf(now.UTC()).Add(maxForecastDays*day - nullHours*time.Hour)
	for at := query.firstDate; at.Before(query.lastDate.Add(day)); at = at.Add(time.Hour) {
		row := map[string]any{"time": at.Format("2006-01-02T15:04")}
		if query.unixTime {
			row["time"], units["time"] = at.Unix(), "unixtime"
		}
		if at.Before(nullFrom) {
			// A row describes the hour before its time.
			row[chanceVariable], row[amountVariable] = w.during(at.Add(-time.Hour), now)
		}
		for _, column := range append([]string{"time"}, query.variables...) {
			body.Units[column], body.Hourly[column] = units[column], append(body.Hourly[column], row[column])
		}
	}
	return body
}

func parseForecastQuery(values url.Values, today time.Time) (query forecastQuery, err error) {
	query.latitude, query.longitude, err = parsePlace(values)
	query.variables = slices.Compact(slices.Sorted(strings.SplitSeq(values.Get("hourly"), ",")))
	query.unixTime = values.Get("timeformat") == "unixtime"
	switch {
	case err != nil:
		return query, err
	case slices.ContainsFunc(query.variables, func(v string) bool { return v != chanceVariable && v != amountVariable }):
		return query, fmt.Errorf("the stand-in has only hourly=%s,%s", amountVariable, chanceVariable)
	case !slices.Contains([]string{"", "GMT", "UTC"}, values.Get("timezone")):
		return query, errors.New("the stand-in has only timezone=GMT")
	}
	query.firstDate, query.lastDate, err = parseDates(values, today)
	return query, err
}

func parsePlace(values url.Values) (latitude, longitude float64, err error) {
	latitude, latitudeErr := strconv.ParseFloat(values.Get("latitude"), 64)
	longitude, longitudeErr := strconv.ParseFloat(values.Get("longitude"), 64)
	if onEarth := math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180; latitudeErr != nil || longitudeErr != nil || !onEarth {
		err = errors.New("give a latitude from -90 to 90 and a longitude from -180 to 180")
	}
	return latitude, longitude, err
}

func parseDates(values url.Values, today time.Time) (first, last time.Time, err error) {
	if !values.Has("start_date") && !values.Has("end_date") {
		days, err := strconv.Atoi(cmp.Or(values.Get("forecast_days"), "7"))
		if err != nil || days < 1 || days > maxForecastDays {
			return first, last, fmt.Errorf("forecast_days must be from 1 to %d", maxForecastDays)
		}
		return today, today.AddDate(0, 0, days-1), nil
	}
	first, firstErr := time.Parse(time.DateOnly, values.Get("start_date"))
	last, lastErr := time.Parse(time.DateOnly, values.Get("end_date"))
	earliest, latest := today.AddDate(0, 0, -maxPastDays), today.AddDate(0, 0, maxForecastDays-1)
	switch {
	case values.Has("forecast_days"):
		err = errors.New("forecast_days cannot be combined with start_date and end_date")
	case firstErr != nil || lastErr != nil || first.Before(earliest) || last.After(latest) || last.Before(first):
		err = fmt.Errorf("start_date and end_date must be in order, from %s to %s", earliest.Format(time.DateOnly), latest.Format(time.DateOnly))
	}
	return first, last, err
}

func writeJSON[T any](response http.ResponseWriter, status int, body T) {
	response.Header().Set("Content-Type", "application/json")
	response.WriteHeader(status)
	_ = json.NewEncoder(response).Encode(body) // It fails only if the client has gone.
}
