package ics_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/teambition/rrule-go"
	"pgregory.net/rapid"

	"github.com/assent/assent/providers/calendar"
)

var ruleParts = map[string][]string{
	"YEARLY":  {"", "BYMONTH=2,3", "BYWEEKNO=1,10,-1;BYDAY=MO", "BYYEARDAY=60,-1", "BYMONTH=3;BYDAY=-1SU", "BYDAY=10MO"},
	"MONTHLY": {"", "BYMONTHDAY=31,-3", "BYDAY=2TU,5FR", "BYDAY=MO,TU,WE,TH,FR;BYSETPOS=1,-1", "BYDAY=FR;BYMONTHDAY=13"},
	"WEEKLY":  {"", "BYDAY=SU,TU", "BYDAY=SU,TU;WKST=SU", "BYDAY=MO,SA;WKST=TH", "BYMONTH=1,3"},
	"DAILY":   {"", "BYDAY=SA,SU", "BYHOUR=3,20;BYMINUTE=5,35"},
	"HOURLY":  {"", "BYDAY=MO", "BYMINUTE=0,30;BYMONTHDAY=1"},
}

// The reference walks every occurrence from the start, without any of the short cuts under test.
func TestRulesAgreeWithWalkingFromTheStart(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	window := days("0101", "0415")
	rapid.Check(t, func(r *rapid.T) {
		for _, frequency := range []string{"YEARLY", "MONTHLY", "WEEKLY", "DAILY", "HOURLY"} {
			text := strings.TrimSuffix(fmt.Sprintf("FREQ=%s;INTERVAL=%d%s;%s", frequency,
				rapid.IntRange(1, 7).Draw(r, "interval"),
				rapid.SampledFrom([]string{"", ";COUNT=1", ";COUNT=9", ";COUNT=200", ";UNTIL=20270220T120000Z"}).Draw(r, "end"),
				rapid.SampledFrom(ruleParts[frequency]).Draw(r, "parts")), ";")
			option := must(rrule.StrToROption(text))
			option.Dtstart = window.Start.AddDate(0, 0, -rapid.IntRange(-20, 2000).Draw(r, "age")).Add(9*time.Hour + 15*time.Minute)
			reference := must(rrule.NewRRule(*option))
			first, exists := reference.Iterator()()
			if !exists {
				continue
			}
			var want []calendar.Interval
			for _, start := range reference.Between(window.Start, window.End, true) {
				want = append(want, calendar.Interval{Start: start, End: start.Add(time.Minute)})
			}
			got := read(t, file(event("DTSTART:"+first.Format(rrule.DateTimeFormat)+"|DURATION:PT1M|RRULE:"+text)), window, "UTC")
			if want := describe(calendar.Clip(window, want)); describe(got.Busy) != want || !got.Complete() {
				r.Fatalf("%s from %v:\ngot  %s %v\nwant %s", text, first, describe(got.Busy), got.Problems, want)
			}
		}
	})
}
