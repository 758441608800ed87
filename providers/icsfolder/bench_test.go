package icsfolder_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/icsfolder"
)

const benchEvent = `BEGIN:VEVENT
DTSTART;TZID=Europe/Berlin:%s
DTEND;TZID=Europe/Berlin:%s
%sDTSTAMP:20270101T000000Z
UID:%d@example.com
ORGANIZER;CN=Organiser:mailto:organiser@example.com
ATTENDEE;CUTYPE=INDIVIDUAL;ROLE=REQ-PARTICIPANT;PARTSTAT=ACCEPTED;CN=Owner;
 X-NUM-GUESTS=0:mailto:owner@example.com
DESCRIPTION:An agenda of ordinary length\, with a link to the call and a no
 te on what to read beforehand.
SEQUENCE:0
STATUS:CONFIRMED
SUMMARY:Meeting
TRANSP:OPAQUE
END:VEVENT
`

// benchEvents spreads single events over ten years, and adds a daily series from 2010 for every 50.
func benchEvents(singles int) []string {
	var events []string
	add := func(start time.Time, rule string) {
		const layout = "20060102T150405"
		events = append(events, fmt.Sprintf(benchEvent, start.Format(layout), start.Add(30*time.Minute).Format(layout), rule, len(events)))
	}
	for n := range singles {
		add(time.Date(2018, time.January, 1+n%3650, 8+n%9, 0, 0, 0, time.UTC), "")
	}
	rules := []string{"RRULE:FREQ=DAILY\n", "RRULE:FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR\n"}
	for n := range singles / 50 {
		add(time.Date(2010, time.January, 1+n%365, 6, n%60, 0, 0, time.UTC), rules[n%2])
	}
	return events
}

func fill(b *testing.B, singles int, oneFile bool) *icsfolder.Folder {
	folder, events := open(b, b.TempDir()), benchEvents(singles)
	if oneFile {
		events = []string{strings.Join(events, "")}
	}
	for n, text := range events {
		write(b, folder, operation(n)+".ics", "BEGIN:VCALENDAR\n"+benchZone+text+"END:VCALENDAR\n")
	}
	return folder
}

const benchZone = `BEGIN:VTIMEZONE
TZID:Europe/Berlin
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
`

func BenchmarkReadOneDay(b *testing.B) {
	for _, layout := range []string{"one-file", "file-per-event"} {
		for _, singles := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", layout, singles), func(b *testing.B) {
				folder := fill(b, singles, layout == "one-file")
				b.Run("cold", func(b *testing.B) {
					for b.Loop() {
						readBusyDay(b, open(b, folder.Target()))
					}
				})
				b.Run("warm", func(b *testing.B) {
					readBusyDay(b, folder)
					for b.Loop() {
						readBusyDay(b, folder)
					}
				})
			})
		}
	}
}

func readBusyDay(b *testing.B, folder *icsfolder.Folder) {
	if got := readDay(b, folder); !got.Complete() || len(got.Busy) < 2 {
		b.Fatalf("got %v, want a complete read with series and single events", got)
	}
}

func BenchmarkCreate(b *testing.B) {
	for b.Loop() {
		_, err := open(b, b.TempDir()).Create(b.Context(), operation(1), meeting(hours(9, 10)))
		must(b, err)
	}
}
