package ics_test

import (
	"cmp"
	"encoding/binary"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

const (
	nineToTen = "DTSTART:20270301T090000Z|DTEND:20270301T100000Z"
	fourDays  = nineToTen + "|RRULE:FREQ=DAILY;COUNT=4"
)

func outlookZone(name string) string {
	return block("VTIMEZONE", "TZID:"+name+"|"+
		block("STANDARD", "DTSTART:16010101T030000|TZOFFSETFROM:+0200|TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10")+
		block("DAYLIGHT", "DTSTART:16010101T020000|TZOFFSETFROM:+0100|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3"))
}

func fixedZone(name, offset string) string {
	return block("VTIMEZONE", "TZID:"+name+"|"+block("STANDARD", "DTSTART:19700101T000000|TZOFFSETFROM:"+offset+"|TZOFFSETTO:"+offset))
}

// The window is all of 2027 and the owner lives in UTC, unless a case says otherwise.
var understoodCases = []struct {
	name, text, zone, want string
	window                 calendar.Interval
}{
	{name: "under way when the window opens", window: days("0302", "0303"), want: "0302 00:00-06:00",
		text: event("DTSTART:20200203T060000Z|DURATION:P6D|RRULE:FREQ=MONTHLY;BYMONTHDAY=24")},
	{name: "no end takes no time", text: event("DTSTART:20270301T090000Z")},
	{name: "tentative", text: event(nineToTen + "|STATUS:TENTATIVE"), want: "0301 09:00-10:00"},
	{name: "cancelled", text: event(nineToTen + "|STATUS:CANCELLED")},
	{name: "transparent", text: event(nineToTen + "|TRANSP:TRANSPARENT")},
	{name: "task", text: block("VTODO", nineToTen)},
	{name: "alarm", text: event(nineToTen + "|" + block("VALARM", "DURATION:PT5H|STATUS:CANCELLED")), want: "0301 09:00-10:00"},
	{name: "malformed guest", text: event(nineToTen + `|ATTENDEE;CN="A"B:mailto:a@example.com`), want: "0301 09:00-10:00"},
	{name: "end and duration", text: event(nineToTen + "|DURATION:PT0S"), want: "0301 09:00-10:00"},
	{name: "floating", zone: "Asia/Kolkata", text: event("DTSTART:20270301T090000|DURATION:PT1H"), want: "0301 03:30-04:30"},
	{name: "short day", zone: "Europe/Berlin", text: event("DTSTART;VALUE=DATE:20270328"), want: "0327 23:00-0328 22:00"},
	{name: "day without a midnight", zone: "America/Havana", text: event("DTSTART:20270314|DTEND:20270314"), want: "0314 05:00-0315 04:00"},
	{name: "nominal day", text: event("DTSTART;TZID=Europe/Berlin:20270327T120000|DURATION:P1D"), want: "0327 11:00-0328 10:00"},
	{name: "exact hours", text: event("DTSTART;TZID=Europe/Berlin:20270327T120000|DURATION:PT24H"), want: "0327 11:00-0328 11:00"},
	{name: "flight", want: "0301 08:00-17:00",
		text: event("DTSTART;TZID=Europe/Berlin:20270301T090000|DTEND;TZID=America/New_York:20270301T120000")},
	{name: "skipped time", want: "0314 07:30-08:30, 0315 06:30-07:30",
		text: event("DTSTART;TZID=America/New_York:20270314T023000|DTEND;TZID=America/New_York:20270314T033000|RRULE:FREQ=DAILY;COUNT=2")},
	{name: "repeated time", text: event("DTSTART;TZID=Europe/Berlin:20271031T023000|DURATION:PT10M"), want: "1031 00:30-00:40"},
	{name: "half-hour change", want: "1001 15:45-15:55, 1002 15:45-15:55, 1003 15:15-15:25",
		text: event("DTSTART;TZID=Australia/Lord_Howe:20271002T021500|DURATION:PT10M|RRULE:FREQ=DAILY;COUNT=3")},
	{name: "hourly over a change", want: "0327 21:00-21:10, 0328 02:00-02:10",
		text: event("DTSTART;TZID=Europe/Berlin:20270327T220000|DURATION:PT10M|RRULE:FREQ=HOURLY;INTERVAL=6;COUNT=2")},

	{name: "Windows name", text: event("DTSTART;TZID=India Standard Time:20270301T090000|DURATION:PT1H"), want: "0301 03:30-04:30"},
	{name: "vendor prefix", want: "0301 08:00-09:00",
		text: event("DTSTART;TZID=/mozilla.org/20070129_1/Europe/Berlin:20270301T090000|DURATION:PT1H")},
	{name: "own zone, defined afterwards", want: "0327 01:30-01:40, 0328 01:30-01:40, 0329 00:30-00:40",
		text: event(`DTSTART;TZID="(UTC+01:00) Bern, Rome":20270327T023000|DURATION:PT10M|RRULE:FREQ=DAILY;COUNT=3`) +
			outlookZone(`(UTC+01:00) Bern\, Rome`)},
	{name: "own zone in its repeated hour", want: "1031 00:30-00:40",
		text: outlookZone("Bern, Rome") + event("DTSTART;TZID=Bern, Rome:20271031T023000|DURATION:PT10M")},
	{name: "definition beats the Windows table", want: "0301 03:15-04:15",
		text: fixedZone("India Standard Time", "+0545") + event("DTSTART;TZID=India Standard Time:20270301T090000|DURATION:PT1H")},
	{name: "IANA beats an outdated definition", want: "0301 12:00-13:00",
		text: fixedZone("America/Sao_Paulo", "-0200") + event("DTSTART;TZID=America/Sao_Paulo:20270301T090000|DURATION:PT1H")},

	{name: "birthday from 1604", text: event("DTSTART;VALUE=DATE:16040301|RRULE:FREQ=YEARLY"), want: "0301 00:00-0302 00:00"},
	{name: "start off the pattern", want: "0301 09:00-10:00, 0303 09:00-10:00",
		text: event(nineToTen + "|RRULE:FREQ=WEEKLY;BYDAY=WE, FR;COUNT=2;")},
	{name: "impossible dates", want: "0131 00:00-0201 00:00, 0331 00:00-0401 00:00",
		text: event("DTSTART;VALUE=DATE:20270131|RRULE:FREQ=MONTHLY;COUNT=2")},
	{name: "date that never comes", text: event(nineToTen + "|RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), want: "0301 09:00-10:00"},
	{name: "hour that never comes", window: days("0301", "0401"), want: "0301 09:00-10:00",
		text: event(nineToTen + "|RRULE:FREQ=HOURLY;INTERVAL=2;BYHOUR=4")},
	{name: "until is inclusive", want: "0301 09:00-10:00, 0302 09:00-10:00",
		text: event(nineToTen + "|RRULE:FREQ=DAILY;UNTIL=20270302T090000Z")},
	{name: "until a date, in the west", zone: "America/New_York", want: "0301 05:00-0303 05:00",
		text: event("DTSTART;VALUE=DATE:20270301|RRULE:FREQ=DAILY;UNTIL=20270302")},
	{name: "until another zone's midnight", zone: "America/New_York", want: "0301 05:00-0303 05:00",
		text: event("DTSTART;VALUE=DATE:20270301|RRULE:FREQ=DAILY;UNTIL=20270301T230000Z")},
	{name: "until a day's last second", zone: "America/New_York", want: "0301 05:00-0303 05:00",
		text: event("DTSTART;VALUE=DATE:20270301|RRULE:FREQ=DAILY;UNTIL=20270303T045959Z")},
	{name: "two rules", want: "0301 09:00-10:00, 0302 09:00-10:00, 0308 09:00-10:00",
		text: event(nineToTen + "|RRULE:FREQ=DAILY;COUNT=2|RRULE:FREQ=WEEKLY;COUNT=2")},
	{name: "added dates", want: "0201 12:00-13:00, 0301 09:00-10:00, 0305 09:00-10:00, 0306 01:00-04:00, 0307 01:00-01:30",
		text: event(nineToTen + "|RDATE:20270201T120000Z|RDATE;VALUE=DATE:20270305" +
			"|RDATE;VALUE=PERIOD:20270306T010000Z/20270306T040000Z,20270307T010000Z/PT30M")},
	{name: "excluded dates", want: "0303 09:00-10:00",
		text: event(fourDays + "|EXDATE;TZID=Asia/Dubai:20270301T130000,20270302T130000,20270303T090000|EXDATE;VALUE=DATE:20270304")},

	{name: "moved out and in", window: days("0302", "0303"), want: "0302 15:00-16:00",
		text: event(fourDays) +
			event("RECURRENCE-ID:20270302T090000Z|DTSTART:20270601T090000Z|DURATION:PT1H") +
			event("RECURRENCE-ID:20270304T090000Z|DTSTART:20270302T150000Z|DURATION:PT1H")},
	{name: "cancelled instance without times", want: "0301 09:00-10:00, 0303 09:00-10:00, 0304 09:00-10:00",
		text: event("RECURRENCE-ID:20270302T090000Z|STATUS:CANCELLED") + event(fourDays)},
	{name: "instance without its series", text: event("RECURRENCE-ID:20270201T090000Z|" + nineToTen), want: "0301 09:00-10:00"},
	{name: "Outlook's moved day", zone: "America/New_York", want: "0301 05:00-0302 05:00, 0305 05:00-0306 05:00",
		text: event("DTSTART;VALUE=DATE:20270301|RRULE:FREQ=DAILY;COUNT=2") +
			event("RECURRENCE-ID;TZID=Tokyo Standard Time:20270302T000000|DTSTART;VALUE=DATE:20270305")},
	{name: "this and future", want: "0301 09:00-10:00, 0302 14:00-14:30, 0303 06:00-07:00, 0304 14:00-14:30",
		text: event(fourDays) +
			event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270302T090000Z|DTSTART:20270302T140000Z|DURATION:PT30M") +
			event("RECURRENCE-ID:20270303T090000Z|DTSTART:20270303T060000Z|DURATION:PT1H")},
	{name: "future moved into the window, over a change", window: days("0403", "0404"), want: "0403 08:00-09:00",
		text: event("DTSTART;TZID=Europe/Berlin:20270301T090000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=20") +
			event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270302T080000Z|DTSTART:20270322T090000Z|DURATION:PT1H")},
	{name: "future cancelled", want: "0301 09:00-10:00, 0302 09:00-10:00",
		text: event(fourDays) + event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270303T090000Z|STATUS:CANCELLED")},
}

func TestBusyTime(t *testing.T) {
	for _, c := range understoodCases {
		t.Run(c.name, func(t *testing.T) {
			checkBusy(t, read(t, file(c.text), cmp.Or(c.window, days("0101", "1231")), cmp.Or(c.zone, "UTC")), c.want)
		})
	}
}

func TestDeclinedInvitations(t *testing.T) {
	const busy, declinedByOwner = "0301 09:00-10:00", "ATTENDEE;PARTSTAT=DECLINED:MAILTO:Owner@Example.com"
	owner := []string{"owner@example.com", "work@example.com"}
	for name, c := range map[string]struct {
		attendees, want string
		owner           []string
	}{
		"by the owner":        {declinedByOwner, "", owner},
		"as Apple writes it":  {"ATTENDEE;EMAIL=owner@example.com;PARTSTAT=DECLINED:/123/principal/", "", owner},
		"owner unknown":       {declinedByOwner, busy, nil},
		"by a guest":          {"ATTENDEE;PARTSTAT=DECLINED:mailto:coowner@example.com", busy, owner},
		"not yet answered":    {"ATTENDEE:mailto:owner@example.com", busy, owner},
		"accepted as another": {declinedByOwner + "|ATTENDEE;PARTSTAT=ACCEPTED:mailto:work@example.com", busy, owner},
	} {
		t.Run(name, func(t *testing.T) {
			checkBusy(t, read(t, file(event(nineToTen+"|"+c.attendees)), days("0301", "0302"), "UTC", c.owner...), c.want)
		})
	}
}

func TestWaysOfSavingOneFile(t *testing.T) {
	text := file(outlookZone("Office"), event("DTSTART;TZID=Office:20270301T|\t090000|DURATION:PT1H|RRULE:FREQ=WEEKLY;BYD| AY=MO;COUNT=2"))
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for name, saved := range map[string]string{
		"line feeds":        strings.ReplaceAll(text, "\r\n", "\n"),
		"doubled returns":   strings.ReplaceAll(text, "\r\n", "\r\r\n"),
		"blank lines":       strings.ReplaceAll(text, "\r\n", "\r\n\r\n"),
		"trailing blanks":   strings.ReplaceAll(text, "\r\n", " \t\r\n"),
		"no last line end":  strings.TrimSpace(text),
		"lower case":        strings.ToLower(text),
		"byte-order mark":   "\ufeff" + text,
		"UTF-16":            string(wide),
		"Latin-1 title":     strings.ReplaceAll(text, "secret", "caf\xe9"),
		"after another one": file() + text,
	} {
		t.Run(name, func(t *testing.T) {
			checkBusy(t, read(t, saved, days("0101", "1231"), "UTC"), "0301 08:00-09:00, 0308 08:00-09:00")
		})
	}
}

func TestBadWindowsAreRefused(t *testing.T) {
	day := days("0301", "0302")
	for want, c := range map[string]struct {
		window calendar.Interval
		zone   *time.Location
	}{
		"no time zone": {day, nil},
		"empty":        {days("0302", "0301"), time.UTC},
		"out of range": {calendar.Interval{Start: day.Start, End: day.End.AddDate(500, 0, 0)}, time.UTC},
	} {
		if _, err := ics.Busy(t.Context(), c.window, c.zone); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one that says %q", err, want)
		}
	}
}
