package demo_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
)

func TestTomorrowIsTheReferenceDayAtEveryStart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "there")
	for days, zoneName := range []string{"Asia/Dubai", "Asia/Dubai", "Asia/Kolkata", "America/New_York", "Asia/Dubai", "Asia/Dubai", "Asia/Dubai", "Asia/Dubai"} {
		zone := must(agent.LoadZone(zoneName))
		now := saturday.AddDate(0, 0, days).In(zone)
		if err := demo.SeedCalendar(dir, zone, now); err != nil {
			t.Fatal(err)
		}
		four := time.Date(now.Year(), now.Month(), now.Day()+1, 16, 0, 0, 0, zone)
		read := must(must(icsfolder.Open(dir, icsfolder.Options{})).Busy(t.Context(), calendar.Interval{Start: four, End: four.Add(4 * time.Hour)}, zone))
		var got []string
		for _, busy := range read.Busy {
			got = append(got, busy.Start.In(zone).Format("15:04-")+busy.End.In(zone).Format("15:04"))
		}
		if want := []string{"16:30-17:15", "18:00-18:30"}; !slices.Equal(got, want) || !read.Complete() {
			t.Errorf("on day %d tomorrow is busy %v with problems %v, want %v", days, got, read.Problems, want)
		}
	}
}

func TestSeedingAgainChangesNothing(t *testing.T) {
	dir := t.TempDir()
	var starts errgroup.Group
	for range 4 {
		starts.Go(func() error { return demo.SeedCalendar(dir, time.UTC, saturday) })
	}
	if err := starts.Wait(); err != nil {
		t.Fatal(err)
	}
	files := must(filepath.Glob(filepath.Join(dir, "*")))
	if err := os.WriteFile(files[0], []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := demo.SeedCalendar(dir, time.UTC, saturday.Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if after := must(filepath.Glob(filepath.Join(dir, "*"))); len(files) != 11 || !slices.Equal(after, files) {
		t.Errorf("the files were %v and are %v, want the same 11", files, after)
	}
	if content := string(must(os.ReadFile(files[0]))); content != "edited" {
		t.Errorf("an edited file became %q", content)
	}
}
