package main

import (
	"strings"
	"testing"
	"time"
)

// zoneInForce runs a read, whose result names the zone that the settings came to.
func (u user) zoneInForce(flags ...string) result {
	u.t.Helper()
	date := `{"date":"` + time.Now().AddDate(0, 0, 2).Format(time.DateOnly) + `"}`
	return u.run("", append([]string{"call", "get_hourly_forecast", date, "--demo"}, flags...)...)
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("assent.yaml", "timezone: Europe/Paris\nrain-threshold: 55\nconversation: for-other-commands\n")
	u.write("elsewhere/other.yaml", "timezone: Africa/Cairo\ncalendar: cal\n")
	u.write("elsewhere/cal/empty", "")
	u.zoneInForce().succeeds("Europe/Paris")
	u.zoneInForce("--config", "elsewhere/other.yaml").succeeds("Africa/Cairo", `"rain_threshold_percent": 30`)
	u.with("ASSENT_CONFIG=elsewhere/other.yaml").zoneInForce().succeeds("Africa/Cairo")
	u = u.with("ASSENT_TIMEZONE=Asia/Tokyo")
	u.zoneInForce().succeeds("Asia/Tokyo", `"rain_threshold_percent": 55`)
	u.zoneInForce("--timezone", "America/Lima").succeeds("America/Lima")
}

func TestSettingsAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		"\ufefftimezone: America/New_York\r\n\r\nday-ends: 21:00\r\n",
		"# mine\n---\nTimezone: ' america/new york '\nday_starts: 07:30\nlocation: [40.7, -74]\nmodel:\n",
		"timezone:\u00a0AMERICA/NEW_YORK\nlocation: 40.7 -74\nkeep: 90d\ndata: ~/d\nskip-confirmation:\n  - create_calendar_event",
	} {
		u := newUser(t)
		u.write("assent.yaml", file)
		u.zoneInForce().succeeds("America/New_York")
	}
}

func TestBadSettingsAreRefusedBeforeAnythingStarts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ flags, variable, file, want string }{
		{flags: "--timezone Mars/Olympus", want: "use an IANA name"},
		{flags: "--timezone Local", want: "not a time zone"},
		{flags: "--location Paris", want: "give LAT,LON"},
		{flags: "--location 48,85,2,35", want: "give LAT,LON"},
		{flags: "--location 91,0", want: `the latitude "91" is not a number from -90 to 90`},
		{flags: "--location 0,-181", want: `the longitude "-181"`},
		{flags: "--location NaN,0", want: `the latitude "NaN"`},
		{flags: "--calendar missing", want: "--calendar: "},
		{flags: "--keep 90", want: "such as 72h, 90d or 10y"},
		{flags: "--keep 999y", want: "from 1h to 200y"},
		{flags: "--rain-threshold 0", want: "from 1 to 100"},
		{flags: "--day-starts 21:00", want: "--day-starts: "},
		{flags: "--forecast-url nonsense", want: "--forecast-url: "},
		{flags: "--agent nobody", want: "choose from planner"},
		{flags: "--user=", want: "1 to 256 bytes"},
		{flags: "--config missing.yaml", want: "missing.yaml"},
		{flags: "--data assent.yaml", want: "give --data a folder"},
		{flags: "--calendar . --skip-confirmation list_calendar_events", want: `"list_calendar_events" is not a tool that writes`},
		{flags: "--context-tokens 0", want: "from 2000 to"},
		{flags: "--geocoding-url nonsense", want: "--geocoding-url: "},
		{flags: "--calendar-name home", want: "give --calendar a URL"},
		{file: "pick: 1\n", want: `"pick" is not a setting`},
		{variable: "ASSENT_JSON=maybe", want: `ASSENT_JSON: "maybe" is not valid: use true or false`},
		{file: "user: a\ntimzone: UTC\n", want: `assent.yaml:2: "timzone" is not a setting`},
		{file: "\n\nlocation: 100,0\n", want: "assent.yaml:3: location: the latitude"},
		{file: "user: a\ncalendar: missing\n", want: "assent.yaml:2: calendar: "},
		{file: "rain-threshold: lots\n", want: "assent.yaml:1: rain-threshold: \"lots\" is not valid: use a whole number"},
		{file: "day-ends: 20:00\nday_ends: 21:00\n", want: "assent.yaml:2: day-ends is set twice"},
		{file: "model:\n  name: x\n", want: "assent.yaml:1: model needs a plain value"},
		{file: "timezone=UTC\n", want: `assent.yaml:1: this is not a setting: write one "key: value"`},
		{file: "user: a\nmodel: \"x\n", want: "assent.yaml:2: "},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).with(strings.Fields(c.variable)...)
			u.write("assent.yaml", c.file)
			u.run("hello\n", append([]string{"chat", "--demo"}, strings.Fields(c.flags)...)...).exits(1, c.want)
			u.hasNoDataFolder()
		})
	}
}

func TestChatWithNoModelSaysWhatToSet(t *testing.T) {
	t.Parallel()
	newUser(t).run("hello\n", "chat").exits(1, "chat --demo", "OPENAI_API_KEY", "--model NAME", "OPENAI_BASE_URL")
}
