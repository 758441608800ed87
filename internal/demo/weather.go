package demo

import (
	"time"

	"github.com/assent/assent/agent"
)

const day = 24 * time.Hour

// shower is a day's rain, between two hours of the local clock.
type shower struct {
	from, until int
	chance      int
}

// week holds the rain of today, tomorrow and so on. It repeats.
var week = [7]shower{
	{from: 6, until: 9, chance: 55},
	{from: 17, until: 18, chance: 70}, // The reference day.
	{from: 11, until: 24, chance: 85}, // No dry afternoon or evening.
	{from: 7, until: 11, chance: 60},
	{},
	{from: 14, until: 17, chance: 45},
	{from: 18, until: 22, chance: 65},
}

// weather invents a forecast, the same for every place.
type weather struct {
	zone *time.Location
	now  func() time.Time
}

func newWeather(options Options) (w weather, err error) {
	w = weather{zone: options.Zone, now: options.Now}
	if w.now == nil {
		w.now = time.Now
	}
	if w.zone == nil {
		w.zone, err = agent.LoadZone(Timezone)
	}
	return w, err
}

// during returns the chance of rain and the millimetres for the hour of UTC that begins at start.
// Where local hours do not line up with those of UTC, it takes the one that it overlaps most.
func (w weather) during(start, now time.Time) (chance int, millimetres float64) {
	middle := start.Add(29 * time.Minute).In(w.zone)
	ahead := int(dateOf(middle).Sub(dateOf(now.In(w.zone))) / day)
	rain := week[(ahead%len(week)+len(week))%len(week)]
	if hour := middle.Hour(); hour >= rain.from && hour < rain.until {
		return rain.chance, float64(rain.chance) / 50
	}
	return 5 * (middle.Hour() % 3), 0
}

// dateOf returns the date that t shows, as midnight UTC, where every day has 24 hours.
func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}
