package tests

import (
	"path/filepath"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/concierge"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
)

func newConcierge(t testing.TB) agent.Agent {
	standIns, diary := startStandIns(t), must(concierge.NewDiary(filepath.Join(t.TempDir(), "diary.db"), demo.Providers(dubai)))
	t.Cleanup(func() { _ = diary.Close() })
	return must(concierge.New(concierge.Config{
		Model: standInModel(standIns), Diary: diary,
		Forecast: must(openmeteo.New(openmeteo.Config{URL: standIns.ForecastURL()})),
		Geocoder: must(openmeteo.NewGeocoder(openmeteo.GeocoderConfig{URL: standIns.GeocodingURL()})),
	}))
}

func TestTheConciergeChecksTheWeatherAndKeepsAppointments(t *testing.T) {
	tomorrow := tomorrowAt(0, 0).Format("Mon 2 Jan")
	newRig(t, newConcierge(t)).converse(
		"What's the weather like?", "your location…°C…km/h…chance of rain 55%",
		"Will it rain in Paris, Texas this week, in Fahrenheit?", "Paris, Texas, United States…mph…"+tomorrow+": rain…70%",
		"Weather in Atlantis", "No town matches",
		"I need a haircut", "Which day?",
		"tomorrow", "Which time on "+tomorrow+"…12:30, 14:00",
		"1:30 pm", "not open…Which time",
		"3pm. Note: Not too short", "Book your haircut at Corner Salon on "+tomorrow+"…15:00–15:30…Not too short",
		"yes", "is booked. Confirmation number: APT-",
		"Move it to 16:15", "Move your haircut…15:00–15:30…to "+tomorrow+"…16:15–16:45",
		"yes", "is rescheduled",
		"Book a haircut on March 3 at 3 pm", "did not understand",
		"Show my bookings", "16:15–16:45",
		"Cancel my massage", "None of your bookings",
		"Cancel my haircut", "Cancel your haircut",
		"yes", "is cancelled",
		"Show my bookings", "no upcoming bookings")
}

func TestASlotTakenAfterItsProposalIsNotBookedTwice(t *testing.T) {
	r := newRig(t, newConcierge(t))
	late := r.send(demo.ConciergeMessage).Proposal
	rival := connect(t, r.config, agent.User{ID: r.user.ID + "-rival", Profile: r.user.Profile})
	rival.converse(demo.ConciergeMessage, "15:00–15:30", "yes", "is booked")
	equal(t, "the late approval", results(r.approve(late).Events), []string{"slot_taken"})
	r.converse("Show my bookings", "no upcoming bookings")
}
