package ics_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

// Every case spoils a read of 1 March. February and April are spoilt only where they are listed.
// An event's own lines start at line 4.
var brokenCases = []struct {
	name, text, cause, alsoSpoils string
}{
	{"empty", "", "line 1: the calendar is empty", "Feb Apr"},
	{"not a calendar", "<html>secret</html>", "line 1: expected BEGIN:VCALENDAR", "Feb Apr"},
	{"bare returns", strings.ReplaceAll(file(event(nineToTen)), "\n", ""), "line 1: lines end in a bare", "Feb Apr"},
	{"cut short", "BEGIN:VCALENDAR\r\n" + event(nineToTen), "line 1: this BEGIN has no END", "Feb Apr"},
	{"lost BEGIN", file(strings.TrimPrefix(event(nineToTen), "BEGIN:VEVENT")), "line 4: a time stands outside", "Feb Apr"},
	{"lost END", file("BEGIN:VTODO\r\n", event(nineToTen)), "line 3: an END is missing", "Feb Apr"},
	{"wrong END", file("BEGIN:VTODO\r\nEND:VEVENT\r\n"), "line 3: this END does not match", "Feb Apr"},
	{"deep nesting", file(strings.Repeat("BEGIN:X-SECRET\r\n", 100)), "line 17: an END is missing", "Feb Apr"},
	{"unknown component", file(block("SECRET", nineToTen)), "line 2: this kind of component", "Feb Apr"},
	{"no start", file(event("DURATION:PT1H")), "line 2: the event needs exactly one DTSTART", "Feb Apr"},
	{"two starts", file(event(nineToTen + "|" + nineToTen)), "line 2: the event needs exactly one DTSTART", "Feb Apr"},
	{"bad start", file(event("DTSTART:secret|DTEND:20270301T100000Z")), "line 4: DTSTART", "Feb"},
	{"bad parameter", file(event(`DTSTART;TZID="secret"x:20270301T090000`)), "line 4: DTSTART", "Feb Apr"},
	{"huge parameter", file(event("DTSTART;X=" + strings.Repeat("x", 2000) + ":20270301")), "line 4: DTSTART", "Feb Apr"},
	{"bad end", file(event("DTSTART:20270301T090000Z|DTEND:20270230T090000Z")), "line 5: DTEND", "Apr"},
	{"bad duration", file(event("DTSTART:20270301T090000Z|DURATION:P99999999999999999999D")), "line 5: DURATION", "Apr"},
	{"backwards", file(event("DTSTART:20270301T090000Z|DTEND:20270301T080000Z")), "line 2: the event ends before", ""},
	{"unknown zone", file(event("DTSTART;TZID=secret:20270302T090000|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=3")), "line 4: the time zone", ""},
	{"the host's zone", file(event("DTSTART;TZID=Local:20270301T090000|DURATION:PT1H")), "line 4: the time zone", ""},
	{"broken zone", file(event("DTSTART;TZID=secret:20270301T090000|DURATION:PT1H"), fixedZone("secret", "+1")), "line 4: the time zone", ""},
	{"bad rule", file(event(nineToTen + "|RRULE:FREQ=secret")), "line 6: the repeat rule is not valid", "Apr"},
	{"bad rule that ends", file(event(nineToTen + "|RRULE:FREQ=secret;UNTIL=20270310")), "line 6: the repeat rule", ""},
	{"mixed weekdays", file(event(nineToTen + "|RRULE:FREQ=MONTHLY;BYDAY=MO,1TU")), "not supported", "Apr"},
	{"week beyond the month", file(event(nineToTen + "|RRULE:FREQ=MONTHLY;BYDAY=53MO")), "not supported", "Apr"},
	{"position within a second", file(event(nineToTen + "|RRULE:FREQ=SECONDLY;BYSETPOS=2")), "not supported", "Apr"},
	{"runaway", file(event(nineToTen + "|RRULE:FREQ=SECONDLY;BYMONTH=3,4;UNTIL=20270310")), "line 2: the event repeats too often", ""},
	{"crowded year", file(event(nineToTen + "|RRULE:FREQ=YEARLY;BYHOUR=1,2,3,4,5,6,7;BYMINUTE=1,2,3,4,5,6,7;BYSECOND=1,2,3,4,5,6,7")),
		"line 6: the event repeats too often", "Apr"},
	{"exception rule", file(event(fourDays + "|EXRULE:FREQ=WEEKLY")), "line 7: EXRULE", ""},
	{"bad exclusion", file(event(fourDays + "|EXDATE:secret")), "line 7: EXDATE", ""},
	{"bad addition", file(event(nineToTen + "|RDATE:secret")), "line 6: RDATE", "Feb Apr"},
	{"unfolded note", file(event(nineToTen + "|DESCRIPTION:a|secret words")), "line 7: this line is not a property", ""},
	{"unfolded rule", file(event(nineToTen + "|RRULE:FREQ=DAILY;COUNT=1|00")), "line 7: this line is not a property", "Feb Apr"},
	{"bad instance", file(event("RECURRENCE-ID:secret|" + nineToTen)), "line 4: RECURRENCE-ID", ""},
	{"this and prior", file(event("RECURRENCE-ID;RANGE=THISANDPRIOR:20270301T090000Z|" + nineToTen)), "line 4: RECURRENCE-ID", "Feb Apr"},
	{"future of no series", file(event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270301T090000Z|" + nineToTen)), "line 2: this change", "Apr"},
}

func TestWhatIsNotUnderstoodIsAProblem(t *testing.T) {
	for _, c := range brokenCases {
		t.Run(c.name, func(t *testing.T) {
			got := read(t, c.text, days("0301", "0302"), "UTC").Problems
			if len(got) != 1 || !strings.Contains(got[0].Cause, c.cause) || got[0].Source != "source" {
				t.Fatalf("problems = %v, want one that says %q", got, c.cause)
			}
			if strings.Contains(strings.ToLower(got[0].Cause), "secret") {
				t.Errorf("the cause quotes the calendar: %s", got[0].Cause)
			}
			for month, window := range map[string]calendar.Interval{"Feb": days("0201", "0220"), "Apr": days("0401", "0420")} {
				if spoilt := !read(t, c.text, window, "UTC").Complete(); spoilt != strings.Contains(c.alsoSpoils, month) {
					t.Errorf("%s is spoilt: %t", month, spoilt)
				}
			}
		})
	}
}

func TestBrokenEventLeavesOthersReadable(t *testing.T) {
	got := read(t, file(event("DTSTART:secret"), event(nineToTen)), days("0301", "0302"), "UTC")
	if describe(got.Busy) != "0301 09:00-10:00" || len(got.Problems) != 1 {
		t.Errorf("got %v, want the sound event and one problem", got)
	}
}

func TestManyRunawaysShareOneBudget(t *testing.T) {
	text := file(strings.Repeat(event("DTSTART:20200101T000000Z|RRULE:FREQ=SECONDLY"), 1000))
	got := read(t, text, days("0301", "0310"), "UTC").Problems
	if len(got) != ics.MaxProblems || !strings.Contains(got[len(got)-1].Cause, "together repeat too often") {
		t.Errorf("got %d problems, the last %v", len(got), got[len(got)-1:])
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestEndlessInputIsAProblem(t *testing.T) {
	for want, filler := range map[string]string{
		fmt.Sprintf("larger than %d MiB", ics.MaxBytes>>20): "X-NOTE:" + strings.Repeat("x", 2000) + "\n",
		"too many events and dates":                         "EXDATE:" + strings.Repeat("1,", 1000) + "\n",
	} {
		text := io.MultiReader(strings.NewReader("BEGIN:VCALENDAR\nBEGIN:VEVENT\n"), endless(filler))
		doc := must(ics.Parse(t.Context(), "source", text, ics.Options{}))
		got := must(ics.Busy(t.Context(), days("0301", "0302"), time.UTC, doc)).Problems
		if len(got) != 1 || !strings.Contains(got[0].Cause, want) {
			t.Errorf("problems = %v, want one that says %q", got, want)
		}
	}
}

func TestFailingReaderIsAnError(t *testing.T) {
	failure := errors.New("the disk failed")
	text := io.MultiReader(strings.NewReader(file()), iotest.ErrReader(failure))
	if _, err := ics.Parse(t.Context(), "source", text, ics.Options{}); !errors.Is(err, failure) {
		t.Errorf("error = %v, want %v", err, failure)
	}
}
