package ics_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/assent/assent/providers/calendar"
)

var causeShape = regexp.MustCompile(`^line \d+: [ -~]+$`)

// FuzzBusy checks that any text gives a tidy answer, and that a narrow window agrees with a wide one.
func FuzzBusy(f *testing.F) {
	for _, c := range understoodCases {
		f.Add(file(c.text))
	}
	for _, c := range brokenCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const zone = "Australia/Lord_Howe"
		wideWindow, narrowWindow := days("0220", "0410"), days("0302", "0303")
		wide := read(t, text, wideWindow, zone, "owner@example.com")
		narrow := read(t, text, narrowWindow, zone, "owner@example.com")
		if !slices.Equal(wide.Busy, calendar.Clip(wideWindow, calendar.Merge(wide.Busy))) {
			t.Errorf("busy time is not merged and clipped: %v", wide.Busy)
		}
		for _, problem := range wide.Problems {
			if !causeShape.MatchString(problem.Cause) {
				t.Errorf("unexpected cause %q", problem.Cause)
			}
		}
		if wide.Complete() {
			checkBusy(t, narrow, describe(calendar.Clip(narrowWindow, wide.Busy)))
		}
	})
}
