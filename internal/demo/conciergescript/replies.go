package conciergescript

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/internal/demo/script"
)

func figure(value *float64, unit string) string {
	if value == nil {
		return "unknown"
	}
	return fmt.Sprint(*value) + unit
}

func day(date string) string {
	parsed, _ := time.Parse(time.DateOnly, date) // It has been checked.
	return parsed.Format("Mon 2 Jan")
}

func tellWeather(r concierge.Report) script.Step {
	text := fmt.Sprintf("Now at %s: %s, %s. Humidity is %s, wind %s, and today's chance of rain %s.",
		r.Place, r.Conditions, figure(r.Temperature, r.TemperatureUnit), figure(r.Humidity, "%"), figure(r.Wind, " "+r.WindUnit), figure(r.Chance, "%"))
	if len(r.OtherPlaces) > 0 {
		text += " The name also fits " + strings.Join(r.OtherPlaces, "; ") + "."
	}
	if len(r.Forecast) > 0 {
		text += "\n"
	}
	for _, d := range r.Forecast {
		text += fmt.Sprintf("\n- %s: %s, %s to %s, chance of rain %s", day(d.Date), d.Conditions, figure(d.Low, ""), figure(d.High, r.TemperatureUnit), figure(d.Chance, "%"))
	}
	return script.Say(text)
}

func describeBooking(booking concierge.Booking) string {
	return booking.String() + ", " + booking.Confirmation
}

func listBookings(bookings []concierge.Booking) string {
	if len(bookings) == 0 {
		return "You have no upcoming bookings."
	}
	text := "You have booked:\n"
	for _, booking := range bookings {
		text += "\n- " + describeBooking(booking)
	}
	return text
}

func listProviders(providers []concierge.Openings) (lines string) {
	for _, provider := range providers {
		for _, service := range slices.Sorted(maps.Keys(provider.Minutes)) {
			lines += fmt.Sprintf("\n- %s: %s, %d minutes; open %s", provider.Name, service.InWords(), provider.Minutes[service], strings.Join(provider.Hours, ", "))
		}
	}
	return lines
}

func (c *conversation) offerTimes() string {
	var lines string
	for _, provider := range c.listing.Providers {
		var times []string
		for _, start := range provider.OpenTimes {
			times = append(times, start.In(c.zone).Format("15:04"))
		}
		if len(times) > 0 {
			lines += fmt.Sprintf("\n- %s: %s", provider.Name, strings.Join(times, ", "))
		}
	}
	if lines == "" {
		return fmt.Sprintf("Nothing is open on %s. Which other day?", day(c.wish.date))
	}
	return fmt.Sprintf("Which time on %s?\n%s", day(c.wish.date), lines)
}
