package planner_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

func TestForecastOfTheReferenceDay(t *testing.T) {
	w := newWorld(t)
	w.setChances(new(29), map[string]*int{sunday("17:00"): new(70), sunday("23:00"): nil})
	day := decode[planner.DayForecast](must(w.read(planner.ForecastTool, `{"date":"2026-07-19","latitude":999}`)))
	if !day.OK || len(day.Hours) != 24 || day.Attribution != openmeteo.Attribution {
		t.Fatalf("got %+v", day)
	}
	for i, hour := range day.Hours {
		if hour.StartsAt.Hour() != i || hour.Dry != (i != 17 && i != 23) || (hour.RainChance == nil) != (i == 23) {
			t.Errorf("hour %d is %+v", i, hour)
		}
	}
}

func TestForecastCoversTheLocalDay(t *testing.T) {
	for _, c := range []struct {
		zone, date, first string
		hours             int
	}{
		{"America/New_York", "2026-11-01", "2026-11-01T00:00:00-04:00", 25},
		{"America/New_York", "2027-03-14", "2027-03-14T00:00:00-05:00", 23},
		{"America/Santiago", "2026-09-06", "2026-09-06T01:00:00-03:00", 23},
		{"Asia/Beirut", "2027-03-28", "2027-03-28T01:00:00+03:00", 23},
		{"Asia/Kathmandu", "2026-07-19", "2026-07-18T23:45:00+05:45", 25},
	} {
		w := newWorld(t)
		w.user.Profile["timezone"], w.now = c.zone, instant(c.first).AddDate(0, 0, -2)
		day := decode[planner.DayForecast](must(w.read(planner.ForecastTool, `{"date":"`+c.date+`"}`)))
		if first := day.Hours[0].StartsAt.Format(time.RFC3339); first != c.first || len(day.Hours) != c.hours {
			t.Errorf("got %d hours from %s, want %+v", len(day.Hours), first, c)
		}
	}
}

func TestForecastRefusals(t *testing.T) {
	for _, c := range []struct {
		date, latitude string
		code           schemas.Code
		phrase         string
	}{
		{"2026-07-19", "25", planner.CodeForecastUnavailable, "calendar alone"},
		{"2026-07-17", "25", planner.CodeForecastUnavailable, "the past"},
		{"2026-08-04", "25", planner.CodeForecastUnavailable, "that far ahead"},
		{"tomorrow", "25", schemas.CodeInvalidArguments, "date"},
		{"2026-07-19", "", schemas.CodeProfileMissing, "latitude"},
		{"2026-07-19", "95", schemas.CodeProfileMissing, "-90 to 90"},
	} {
		w := newWorld(t)
		w.forecastStatus, w.user.Profile["latitude"] = http.StatusBadRequest, c.latitude
		_, err := w.read(planner.ForecastTool, `{"date":"`+c.date+`"}`)
		wantRefusal(t, err, c.code, c.phrase)
	}
}
