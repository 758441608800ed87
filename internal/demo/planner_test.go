package demo_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
)

const referenceWalk = "Walk 2026-07-19 16:00-16:30"

func TestReferenceConversation(t *testing.T) {
	for _, zone := range []string{demo.Timezone, "Asia/Kolkata", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"} {
		t.Run(zone, func(t *testing.T) {
			c := newChat(t, zone)
			reply := c.say(demo.FirstMessage)
			c.expect(reply, referenceWalk, "from 16:00, 18:30, 19:00 and 19:30.", "earliest")
			if len(c.steps) != 2 || len(c.steps[0]) != 2 || len(c.steps[1]) != 1 || !c.pending.bound.LastStep {
				t.Fatalf("the steps were %v; want both reads, then the write as the last step", c.steps)
			}
			if strings.Contains(reply, "added") {
				t.Errorf("before any approval it said %q", reply)
			}
			c.expect(c.approve(), "", "added", "Sunday 19 July, 16:00-16:30")
			c.expect(c.say(demo.FirstMessage), "Walk 2026-07-19 18:30-19:00")
		})
	}
}

func TestReferenceReads(t *testing.T) {
	c := newChat(t, demo.Timezone)
	c.say(demo.FirstMessage)
	got := c.steps[0][0].Arguments + c.steps[0][1].Arguments
	want := `{"starts_at":"2026-07-19T16:00:00+04:00","ends_at":"2026-07-19T20:00:00+04:00","duration_minutes":30}{"date":"2026-07-19"}`
	if got != want {
		t.Errorf("the reads were %s, want %s", got, want)
	}
}

func TestRequests(t *testing.T) {
	c := newChat(t, demo.Timezone)
	for message, want := range map[string]string{
		"A dry walk tomorrow after 4?": referenceWalk,
		"Find me a 30-minute walk tomorrow after 4 p.m. when I’m free and it's not raining.":                                          referenceWalk,
		"Can you find a time tomorrow after 4 PM when I am free and it isn't going to rain, and add a half-hour walk to my calendar?": referenceWalk,
		"I'd like to go for a walk tomorrow after 16:00 if the weather is dry":                                                        referenceWalk,
		"walk tomorrow":                           "Walk 2026-07-19 08:00-08:30",
		"a walk today":                            "Walk 2026-07-18 09:30-10:00",
		"a run this evening":                      "Run 2026-07-18 17:00-17:30",
		"a walk tonight at 10":                    "Walk 2026-07-18 22:00-22:30",
		"a walk tomorrow after 10pm":              "Walk 2026-07-19 22:00-22:30",
		"a run tomorrow before 7am":               "Run 2026-07-19 05:00-05:30",
		"a run tomorrow morning at 7":             "Run 2026-07-19 07:00-07:30",
		"a walk tomorrow at 3:15":                 "Walk 2026-07-19 15:15-15:45",
		"a one-hour bike ride tomorrow after 4pm": "Bike ride 2026-07-19 18:30-19:30",
		"walk in the park tomorrow afternoon for an hour and a half":           "Walk in the park 2026-07-19 12:00-13:30",
		"a 1.5 hour hike tomorrow 9-11am":                                      "Hike 2026-07-19 09:00-10:30",
		"a 5k run tomorrow between 7 and 9":                                    "5k run 2026-07-19 19:00-19:30",
		"walk the dog tomorrow from 11 to 2":                                   "Walk the dog 2026-07-19 11:00-11:30",
		"a walk tomorrow after four and before 8 for 1h 15m":                   "Walk 2026-07-19 18:30-19:45",
		"a walk the day after tomorrow":                                        "Walk 2026-07-20 09:30-10:00",
		"a walk on Tuesday morning":                                            "Walk 2026-07-21 11:00-11:30",
		"a walk on Wednesday":                                                  "Walk 2026-07-22 16:00-16:30",
		"a walk next Saturday at noon for 20 min":                              "",
		"a walk in 5 days":                                                     "Walk 2026-07-23 08:00-08:30",
		"Find 45 minutes for a run on Friday between 9 and noon.":              "Run 2026-07-24 11:00-11:45",
		"Schedule a dentist appointment on 2026-07-23 at 9":                    "Dentist appointment 2026-07-23 09:00-09:30",
		"a picnic on Sunday, July 26th at 1 p.m. for two hours":                "Picnic 2026-07-26 13:00-15:00",
		"a walk on 3 March at 10":                                              "Walk 2027-03-03 10:00-10:30",
		`Book "Read: 2 chapters, no phone" tomorrow after 4`:                   "Read: 2 chapters, no phone 2026-07-19 16:00-16:30",
		"Add an event called evening stretch tomorrow at 7 for twenty minutes": "Evening stretch 2026-07-19 19:00-19:20",
	} {
		c.transcript, c.pending = schemas.Transcript{}, nil
		if reply := c.say(message); c.proposed() != want || strings.Contains(reply, "not understand") {
			t.Errorf("%q: proposed %q, want %q; the reply was %q", message, c.proposed(), want, reply)
		}
	}
}

func TestWhatItCannotReadIsNotGuessed(t *testing.T) {
	c := newChat(t, demo.Timezone)
	for _, message := range []string{
		"What is the capital of France?", "tell me a joke", "a walk next week", "a walk tomorrow after lunch",
		"a walk every Monday", "a walk tomorrow but not at 4", "a walk on Monday or Tuesday", "cancel my walk tomorrow",
		"delete tomorrow's walk", "a walk on 31 February", "a walk on Monday 19 July", "a walk tomorrow at 25:00",
		"a walk tomorrow at 13pm", "a walk tomorrow between 5pm and 3pm", "a 0 minute walk tomorrow", "a 30 hour walk tomorrow",
		"a walk today in 20 minutes", "a walk on 7/19", "a walk tomorrow at 4pm UTC", "don't add a walk tomorrow", "明天散步",
		strings.Repeat("walk ", 300),
	} {
		c.transcript, c.pending = schemas.Transcript{}, nil
		if reply := c.say(message); len(c.steps[0]) > 0 || !strings.Contains(reply, "I did not understand") || !strings.Contains(reply, "Try: ") {
			t.Errorf("%.40q: called %v and said %q", message, c.steps, reply)
		}
	}
}

func TestFollowUps(t *testing.T) {
	type exchange struct{ message, proposal, phrase string }
	first := exchange{demo.FirstMessage, referenceWalk, ""}
	for name, exchanges := range map[string][]exchange{
		"no":                  {first, {"No thanks.", "", "leave it"}},
		"another time":        {first, {"yes, but at 7", "Walk 2026-07-19 19:00-19:30", "only candidate"}},
		"a bare time":         {first, {"no, 18:30", "Walk 2026-07-19 18:30-19:00", ""}},
		"eight is evening":    {first, {"at 8 instead", "Walk 2026-07-19 20:00-20:30", ""}},
		"another length":      {first, {"make it an hour", "Walk 2026-07-19 18:30-19:30", "18:30 and 19:00"}},
		"another title":       {first, {"make it a run", "Run 2026-07-19 16:00-16:30", ""}},
		"another day":         {first, {"how about Thursday?", "Walk 2026-07-23 17:00-17:30", "Rain is likely 16:00-17:00"}},
		"a new request":       {first, {"a swim on Tuesday", "Swim 2026-07-21 11:00-11:30", ""}},
		"a second request":    {first, {"Book 20 minutes of sketching on Tuesday", "Sketching 2026-07-21 11:00-11:20", ""}},
		"do not":              {first, {"No, don't add it.", "", "leave it"}},
		"a vague change":      {first, {"make it quicker", "", "did not understand"}},
		"nine on another day": {first, {"a run on Thursday at 9", "Run 2026-07-23 09:00-09:30", ""}},
		"a busy time":         {first, {"yes, but at 6", "", "busy 18:00-18:30"}, {"yes", "", "no proposal"}},
		"yes, later":          {first, {"what is love", "", "did not understand"}, {"yes", referenceWalk, "again"}},
		"yes to nothing":      {{"yes", "", "no proposal"}},
		"a greeting":          {{"hello", "", "stand-in"}},
		"no day":              {{"a walk after 4", "", "Which day?"}, {"tomorrow", referenceWalk, ""}},
		"no title":            {{"30 minutes tomorrow after 4", "", "16:00-16:30, 17:15-18:00 and 18:30-20:00"}, {"sketching", "Sketching 2026-07-19 16:00-16:30", ""}},
		"a question":          {first, {"Will it rain on Monday?", "", "Rain is likely 11:00-20:00"}},
		"the past":            {{"a walk yesterday", "", "in the past"}},
		"beyond the horizon":  {{"a walk on 1 September", "Walk 2026-09-01 08:00-08:30", "forecast could not be checked"}},
		"rain is fine":        {{"a walk on Monday afternoon", "", "Which should I relax"}, {"rain is fine", "Walk 2026-07-20 14:00-14:30", "Rain is likely"}},
		"any time":            {{"a walk on Monday afternoon", "", "both free and dry"}, {"any time", "Walk 2026-07-20 09:30-10:00", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, demo.Timezone)
			for _, e := range exchanges {
				c.expect(c.say(e.message), e.proposal, e.phrase)
			}
		})
	}
}

func TestTomorrowIsReadFromEachMessage(t *testing.T) {
	c := newChat(t, demo.Timezone)
	c.say(demo.FirstMessage)
	c.now = time.Date(2026, 10, 15, 21, 0, 0, 0, time.UTC) // Already the 16th in Dubai.
	c.expect(c.say(demo.FirstMessage), "Walk 2026-10-17 16:00-16:30")
}

func TestWakingHoursComeFromThePrompt(t *testing.T) {
	c := newChat(t, demo.Timezone, func(config *planner.Config) { config.DayEnds = "21:00" })
	c.expect(c.say(demo.FirstMessage), referenceWalk, "19:30, 20:00 and 20:30.")
}

func TestClosedProposals(t *testing.T) {
	for code, phrase := range map[schemas.Code]string{schemas.CodeRejected: "nothing was added", schemas.CodeExpired: "expired"} {
		c := newChat(t, demo.Timezone)
		c.say(demo.FirstMessage)
		c.close(code)
		c.expect(c.run(), "", phrase)
		c.expect(c.say("Yes, add it."), referenceWalk)
	}
}

func TestRefusedWrites(t *testing.T) {
	for code, phrase := range map[schemas.Code]string{
		schemas.CodeToolBlocked:    "until an operator",
		schemas.CodeOutcomeUnknown: "cannot tell whether",
		schemas.CodeForbidden:      "nothing was added",
		schemas.CodeToolFailed:     "did not work",
		planner.CodeSlotTaken:      "no longer available", // Refused every time, it stops trying.
	} {
		c := newChat(t, demo.Timezone)
		c.refusal = schemas.Errorf(code, "Refused.")
		c.expect(c.say(demo.FirstMessage), "", phrase)
		c.expect(c.say("yes"), "", "no proposal")
	}
}

func (c *chat) writeFile(name, content string) {
	if err := os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o600); err != nil {
		c.t.Fatal(err)
	}
}

func TestSlotTakenBeforeTheWrite(t *testing.T) {
	for _, message := range []string{demo.FirstMessage, "a walk tomorrow at 4"} {
		c := newChat(t, demo.Timezone)
		c.expect(c.say(message), referenceWalk)
		c.writeFile("new.ics", "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nBEGIN:VEVENT\r\nUID:new\r\nDTSTART:20260719T160000\r\nDTEND:20260719T161500\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
		c.expect(c.approve(), "Walk 2026-07-19 18:30-19:00", "nothing was added")
	}
}

func TestIncompleteCalendar(t *testing.T) {
	c := newChat(t, demo.Timezone)
	c.writeFile("broken.ics", "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nDTSTART:soon")
	c.expect(c.say(demo.FirstMessage), "", "could not read all of your calendar")
}

func TestMissingProfile(t *testing.T) {
	c := newChat(t, demo.Timezone)
	delete(c.user.Profile, schemas.ProfileLatitude)
	c.expect(c.say(demo.FirstMessage), referenceWalk, "16:00, 17:30, 18:30", "forecast could not be checked", "--location")
	delete(c.user.Profile, schemas.ProfileTimezone)
	c.expect(c.say(demo.FirstMessage), "", "--timezone")
}

func BenchmarkReferenceTurn(b *testing.B) {
	c := newChat(b, demo.Timezone)
	for b.Loop() {
		c.transcript, c.pending = schemas.Transcript{}, nil
		c.expect(c.say(demo.FirstMessage), referenceWalk)
	}
}
