package icsfolder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
)

const utcLayout = "20060102T150405Z"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *icsfolder.Folder {
	t.Helper()
	folder, err := icsfolder.Open(dir, icsfolder.Options{})
	must(t, err)
	return folder
}

func write(t testing.TB, folder *icsfolder.Folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder.Target(), name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// hours counts from the midnight that begins the day on which the tests take place.
func hours(from, to int) calendar.Interval {
	at := func(hour int) time.Time { return time.Date(2027, time.March, 1, hour, 0, 0, 0, time.UTC) }
	return calendar.Interval{Start: at(from), End: at(to)}
}

func fileWith(taken calendar.Interval) string {
	return fmt.Sprintf("BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:secret\nDTSTART:%s\nDTEND:%s\nEND:VEVENT\nEND:VCALENDAR\n",
		taken.Start.Format(utcLayout), taken.End.Format(utcLayout))
}

func readDay(t testing.TB, folder *icsfolder.Folder) calendar.Availability {
	t.Helper()
	got, err := folder.Busy(t.Context(), hours(0, 24), time.UTC)
	must(t, err)
	return got
}

func checkBusy(t testing.TB, got calendar.Availability, want ...calendar.Interval) {
	t.Helper()
	same := func(a, b calendar.Interval) bool { return a.Start.Equal(b.Start) && a.End.Equal(b.End) }
	if !got.Complete() || !slices.EqualFunc(got.Busy, want, same) {
		t.Fatalf("busy = %v with problems %v, want %v and none", got.Busy, got.Problems, want)
	}
}
