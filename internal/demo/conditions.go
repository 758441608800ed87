package demo

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/assent/assent/providers/openmeteo"
)

// The WMO codes of the invented weather.
const (
	partlyCloudy = 2
	rainCode     = 63
)

// serveConditions invents current and daily figures that agree with the hourly rain, and are
// colder away from the equator. Its days are those of the stand-in's zone, wherever the place is.
func (w weather) serveConditions(response http.ResponseWriter, query url.Values) {
	latitude, _, err := parsePlace(query)
	now, high := w.now().In(w.zone), math.Round(36-math.Abs(latitude)/3)
	chance, _ := w.during(now.Truncate(time.Hour), now)
	current, currentErr := requested(query.Get("current"), map[string]any{
		"time": now.Format("2006-01-02T15:04"), "temperature_2m": high - math.Abs(float64(now.Hour()-15))/2,
		"relative_humidity_2m": 45 + chance/2, "wind_speed_10m": 14.5, "weather_code": codeFor(chance),
	})
	columns := map[string][]any{}
	for i, rain := range week[:openmeteo.WeatherDays] {
		dayHigh := high - float64(i%3)
		for name, value := range map[string]any{
			"time": now.AddDate(0, 0, i).Format(time.DateOnly), "temperature_2m_max": dayHigh, "temperature_2m_min": dayHigh - 8,
			"precipitation_probability_max": max(rain.chance, 10), "weather_code": codeFor(rain.chance),
		} {
			columns[name] = append(columns[name], value)
		}
	}
	daily, dailyErr := requested(query.Get("daily"), columns)
	if err := cmp.Or(err, currentErr, dailyErr); err != nil {
		writeJSON(response, http.StatusBadRequest, forecastError{Error: true, Reason: err.Error()})
		return
	}
	writeJSON(response, http.StatusOK, map[string]any{"timezone": w.zone.String(), "current": current, "daily": daily})
}

func codeFor(chance int) int {
	if chance >= 40 {
		return rainCode
	}
	return partlyCloudy
}

// requested returns the time and the variables that a parameter lists.
func requested[T any](list string, all map[string]T) (map[string]T, error) {
	chosen := map[string]T{}
	for name := range strings.SplitSeq("time,"+list, ",") {
		value, known := all[name]
		if !known {
			return nil, fmt.Errorf("the stand-in has no variable %q", name)
		}
		chosen[name] = value
	}
	return chosen, nil
}
