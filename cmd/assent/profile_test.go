package main

import (
	"strings"
	"testing"

	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
)

const someWindow = `{"starts_at":"2020-01-01T08:00:00Z","ends_at":"2020-01-01T12:00:00Z"}`

func (u user) withGeocoder() user {
	server, err := demo.Start(demo.Options{})
	must(u.t, err)
	u.t.Cleanup(func() { must(u.t, server.Close()) })
	return u.with("ASSENT_GEOCODING_URL=" + server.GeocodingURL())
}

func TestASavedProfileIsUsedUntilAFlagOverridesIt(t *testing.T) {
	t.Parallel()
	u := newUser(t).withGeocoder().withModel(says("Hello."))
	u.run("", "profile", "show").succeeds("not set: run `assent profile set --place NAME`")
	u.hasNoDataFolder()
	u.run("", "profile", "set", "--place", "dubai").succeeds(openmeteo.GeocodingAttribution, "Asia/Dubai", "Dubai, United Arab Emirates (25.2048,55.2708)")
	u.run("", "call", "list_calendar_events", someWindow).succeeds("Asia/Dubai")
	u.run("", "call", "list_calendar_events", someWindow, "--timezone", "UTC").succeeds(`"UTC"`)
	u.run("", "call", "list_calendar_events", someWindow, "--user", "other").exits(1, "profile set --place")
	u.run("hi\n", "chat").succeeds("Asia/Dubai", "Dubai, United Arab Emirates").prints(0, "needs your location")
	u.run("", "list").succeeds("+04")
	u.run("", "chat", "--location", "1,2").succeeds("1,2").prints(0, "Emirates")

	u.with("ASSENT_TIMEZONE=Asia/Tokyo").run("", "profile", "set", "--location", "-33.9,18.4").
		succeeds("Asia/Dubai", "-33.9,18.4", "ASSENT_TIMEZONE overrides the saved timezone").prints(0, "Emirates")
	u.run("", "profile", "set", "--timezone", "africa/johannesburg").succeeds("Africa/Johannesburg", "-33.9,18.4")
	u.run("", "profile", "clear").succeeds().prints(2, "not set")
}

func TestAmongSeveralPlacesOnlyTheUserChooses(t *testing.T) {
	t.Parallel()
	u := newUser(t).withGeocoder().with("ASSENT_PICK=1")
	paris := []string{"profile", "set", "--place", "Paris"}
	for _, answer := range []string{"", "\n", "0\n", "3\n", "yes\n"} {
		u.run(answer, paris...).exits(1, "1  Paris, Île-de-France", "2  Paris, Texas", "nothing was saved", "from 1 to 2", "--pick")
	}
	for flags, want := range map[string]string{
		"--place Atlantis": "check the spelling", "--place Dubai --pick 2": "from 1 to 1", "--pick 1": "--place NAME",
		"": "nothing to save", "--place Dubai --location 1,2": "give one", "--place Dubai --geocoding-url http://127.0.0.1:1": "could not be reached",
	} {
		u.run("", strings.Fields("profile set "+flags)...).exits(1, want)
	}
	u.run("", "profile", "sett").exits(1, "one of [clear set show]")
	u.hasNoDataFolder()
	u.run("2\r\n", paris...).succeeds("Time zone", "America/Chicago")
	u.run("", append(paris, "--pick", "1")...).succeeds("Time zone", "Europe/Paris")
	u.run("", "profile", "set", "--place", "London, Canada").succeeds("Time zone", "America/Toronto")
}

func TestAConversationFillsAMissingProfileAndGoesOn(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("", "profile", "clear", "--demo").succeeds()
	const london = "London, Ontario, Canada (42.98,-81.25)"
	u.run("A walk tomorrow after 9am, rain is fine\nAtlantis\nLondon\n2\nno\n", "chat", "--demo").
		succeeds("Which town are you in?", `no place called "Atlantis"`, "2. London, Ontario", card, "Save "+london, "America/Toronto", "nothing was saved").
		prints(0, "GeoNames")
	u.run("", "profile", "show", "--demo").succeeds().prints(2, "not set")
	u.run("London, Ontario\nyes\nyes\n", "chat", "--demo").
		succeeds(card, receipt, "Saved "+london, "· get_hourly_forecast (", card, `Add "Walk"`, "America/Toronto", receipt, `Added "Walk"`)
	u.hasCreated(1, demoCalendar)
	u.run("", "profile", "show", "--demo").succeeds("America/Toronto", london)
	u.run("", "trace", "--demo").succeeds("no time zone set", "save_profile (write)", "approved   by local", "zone     America/Toronto").prints(1, "save_profile (write)")
}

func TestAZoneAndThenALocationCanBeSuppliedApart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("", "profile", "clear", "--demo").succeeds()
	u.run(request+"Asia/Dubai\nyes\nI am in Dubai\nyes\n", "chat", "--demo").
		succeeds("Save Asia/Dubai as your time zone.", receipt, "tell me where you are", card, "could not be checked",
			"as your location.", receipt, "16:00, 18:30, 19:00 and 19:30", card)
}
