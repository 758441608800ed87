package openmeteo_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assent/assent/providers/openmeteo"
)

const conditions = `{"utc_offset_seconds":14400,"timezone":"Asia/Dubai",
	"current":{"time":"2026-07-18T09:30","interval":900,"temperature_2m":38.4,"relative_humidity_2m":null,"wind_speed_10m":0,"weather_code":0},
	"daily":{"time":["2026-07-18","2026-07-19","2026-07-20","2026-07-21","2026-07-22"],
	"temperature_2m_max":[41,40,39,38,null],"temperature_2m_min":[31,30,29,28,null],
	"precipitation_probability_max":[0,70,-1,5,null],"weather_code":[1,95,1000,3,null]}}`

func TestWeatherKeepsUnknownFiguresUnknown(t *testing.T) {
	client, _ := serve(t, openmeteo.Config{}, func(w http.ResponseWriter, r *http.Request) {
		if query := r.URL.Query(); query.Get("latitude") != "25.2" || query.Get("timezone") != "auto" || query.Get("forecast_days") != "5" {
			t.Errorf("asked for %v", query)
		}
		reply(http.StatusOK, conditions)(w, r)
	})
	weather, err := client.Weather(t.Context(), openmeteo.Place{Latitude: 25.2048, Longitude: 55.2708})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(*weather.Celsius, weather.Humidity, *weather.WindKmh, " ", weather.Sky)
	for _, day := range weather.Days {
		got += fmt.Sprintf("|%s %v %v %s", day.Date[8:], day.HighCelsius != nil, day.Chance != nil, day.Sky)
	}
	if want := "38.4 <nil> 0 clear|18 true true mainly clear|19 true true thunderstorm|20 true false |21 true true overcast|22 false false "; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMalformedWeatherIsAnError(t *testing.T) {
	for old, changed := range map[string]string{`"current"`: `"other"`, `[31,30,`: `[`, `"2026-07-20"`: `"soon"`} {
		client, _ := serve(t, openmeteo.Config{}, reply(http.StatusOK, strings.Replace(conditions, old, changed, 1)))
		if weather, err := client.Weather(t.Context(), openmeteo.Place{}); err == nil {
			t.Errorf("with %s as %s, got %+v", old, changed, weather)
		}
	}
}
