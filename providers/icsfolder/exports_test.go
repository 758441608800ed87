package icsfolder_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/assent/assent/providers/calendar"
)

func TestRealExports(t *testing.T) {
	data := filepath.Join("..", "..", "..", "shared", "data", "calendars")
	text, err := os.ReadFile(filepath.Join(data, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the public calendars are not in ../shared/data beside the module")
	}
	must(t, err)
	var cases map[string]struct {
		Timezone string
		From, To time.Time
		Busy     [][2]time.Time
	}
	must(t, json.Unmarshal(text, &cases))
	if len(cases) == 0 {
		t.Fatal("expected.json holds no case")
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			export, err := os.ReadFile(filepath.Join(data, name))
			must(t, err)
			folder := open(t, t.TempDir())
			write(t, folder, name, string(export))
			zone, err := time.LoadLocation(c.Timezone)
			must(t, err)
			got, err := folder.Busy(t.Context(), calendar.Interval{Start: c.From, End: c.To}, zone)
			must(t, err)
			var want []calendar.Interval
			for _, pair := range c.Busy {
				want = append(want, calendar.Interval{Start: pair[0], End: pair[1]})
			}
			checkBusy(t, got, want...)
		})
	}
}
