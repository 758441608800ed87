package ics_test

import (
	"bytes"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/emersion/go-ical"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/ics"
)

func TestTitlesStayText(t *testing.T) {
	long := strings.Repeat("ران 🏃", 40)
	for title, want := range map[string]string{
		"Run":                        "Run",
		`a;b,c\n"d":`:                `a;b,c\n"d":`,
		"x\r\nEND:VEVENT\nRRULE:x":   "x\nEND:VEVENT\nRRULE:x",
		"x\rSTATUS:x\u2028y\x00\xff": "x STATUS:x y \ufffd",
		long:                         long,
	} {
		text := must(ics.Encode("id", calendar.NewEvent{Title: title, Interval: days("0301", "0302")}, time.Now()))
		events := must(ical.NewDecoder(bytes.NewReader(text)).Decode()).Events()
		if len(events) != 1 || len(events[0].Props) != 5 || must(events[0].Props.Text(ical.PropSummary)) != want {
			t.Errorf("the title %q was written as:\n%s", title, text)
		}
		for line := range strings.SplitSeq(string(text), "\r\n") {
			if len(line) > 75 || !utf8.ValidString(line) {
				t.Errorf("badly folded line %q", line)
			}
		}
		checkBusy(t, read(t, string(text), days("0101", "1231"), "Asia/Dubai"), "0301 00:00-0302 00:00")
	}
}
