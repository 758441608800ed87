package demo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// sample is an event between two times of day, written as HHMM.
type sample struct {
	title, from, until string
}

// referenceDay is tomorrow's calendar.
var referenceDay = []sample{
	{"Physiotherapy (left knee)", "1630", "1715"},
	{"Call the bank about the mortgage", "1800", "1830"},
}

// ordinaryDays all end by 16:00. Each of them is "tomorrow" on a later start, and can then
// become the reference day by gaining events, with none changed or removed.
var ordinaryDays = [7][]sample{
	time.Sunday:    {{"Family breakfast", "0800", "1000"}},
	time.Monday:    {{"Salary review", "0800", "0930"}, {"Budget meeting (confidential)", "1200", "1400"}},
	time.Tuesday:   {{"Blood test", "0800", "0830"}},
	time.Wednesday: {{"Offsite: reorganisation plans", "0800", "1600"}},
	time.Thursday:  {{"Job interview", "1200", "1330"}},
	time.Friday:    {{"Tax return", "0900", "1100"}, {"Counselling", "1400", "1500"}},
	time.Saturday:  {{"Flat viewing", "1100", "1230"}},
}

// SeedCalendar creates the folder and adds sample events for the week from now, so that tomorrow
// in the zone is the reference day: busy 16:30-17:15 and 18:00-18:30.
//
// It may run at every start, and in several processes at once. It adds only the files that are
// missing, each whole or not at all, and changes none.
func SeedCalendar(dir string, zone *time.Location, now time.Time) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("create the demo's calendar: %w", err)
	}
	for ahead := range len(ordinaryDays) + 1 {
		date := dateOf(now.In(zone)).AddDate(0, 0, ahead)
		samples := ordinaryDays[date.Weekday()]
		if ahead == 1 {
			samples = referenceDay
		}
		for _, event := range samples {
			if err := addFile(filepath.Join(dir, event.id(date)+".ics"), event.ics(date, now)); err != nil {
				return fmt.Errorf("fill the demo's calendar: %w", err)
			}
		}
	}
	return nil
}

func (s sample) id(date time.Time) string {
	return "sample-" + date.Format(time.DateOnly) + "-" + s.from
}

// ics uses floating times, which stay the same on the clock if the demo is started in another zone.
func (s sample) ics(date, now time.Time) string {
	return strings.Join([]string{
		"BEGIN:VCALENDAR",
		"VERSION:2.0",
		"PRODID:-//assent//demo//EN",
		"BEGIN:VEVENT",
		"UID:" + s.id(date) + "@assent.invalid",
		"DTSTAMP:" + now.UTC().Format("20060102T150405Z"),
		"DTSTART:" + date.Format("20060102T") + s.from + "00",
		"DTEND:" + date.Format("20060102T") + s.until + "00",
		"SUMMARY:" + s.title,
		"END:VEVENT",
		"END:VCALENDAR",
		"",
	}, "\r\n")
}

// addFile writes under a name that no reader takes for a calendar, then links the finished file
// into place. Unlike a rename, a link never replaces a file.
func addFile(path, content string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".sample-*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // A draft left behind is harmless.
	_, err = draft.WriteString(content)
	if err := cmp.Or(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
