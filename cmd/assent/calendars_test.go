package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/cli"
)

// exports holds calendars that other programs wrote. It is beside the module, not in it.
const exports = "../../../shared/data/calendars"

type exportCase struct {
	Timezone, From, To string
	Busy               [][2]string
}

// TestExportsThroughCall is not parallel, since cli.Run uses the process's logger and environment.
func TestExportsThroughCall(t *testing.T) {
	content, err := os.ReadFile(filepath.Join(exports, "expected.json"))
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("there is no ../shared/data/calendars/expected.json beside the module")
	}
	var cases map[string]exportCase
	if err := errors.Join(err, json.Unmarshal(content, &cases)); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for file, want := range cases {
		t.Run(file, func(t *testing.T) {
			schedule := listExport(t, file, want)
			var got [][2]string
			for _, event := range schedule.Events {
				got = append(got, [2]string{event.StartsAt.UTC().Format(time.RFC3339), event.EndsAt.UTC().Format(time.RFC3339)})
			}
			if !schedule.RangeComplete || !slices.Equal(got, want.Busy) {
				t.Errorf("busy %v with the problems %v, want %v", got, schedule.Problems, want.Busy)
			}
		})
	}
}

func listExport(t *testing.T, file string, c exportCase) (schedule planner.Schedule) {
	source, err := filepath.Abs(filepath.Join(exports, file))
	must(t, err)
	folder := t.TempDir()
	must(t, os.Symlink(source, filepath.Join(folder, file)))
	var stdout, stderr bytes.Buffer
	args := []string{
		"call", planner.ListTool, fmt.Sprintf(`{"starts_at":%q,"ends_at":%q}`, c.From, c.To), "--calendar", folder, "--timezone", c.Timezone,
		"--data", t.TempDir(), "--forecast-url", "http://127.0.0.1:1", "--geocoding-url", "http://127.0.0.1:1",
	}
	if code := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr, plannerApp(new(forecastSetup))); code != 0 {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	must(t, json.Unmarshal(stdout.Bytes(), &schedule))
	return schedule
}

func TestADeclinedInvitationIsFreeOnceTheAddressIsKnown(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("cal/a.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20200101T090000Z\nDTEND:20200101T100000Z\n"+
		"ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.com\nEND:VEVENT\nEND:VCALENDAR\n")
	list := []string{"call", planner.ListTool, someWindow, "--calendar", "cal", "--timezone", "UTC"}
	u.run("", list...).succeeds().prints(1, `"busy": true`)
	u.run("", append(list, "--calendar-email", "me@example.com")...).succeeds(`"range_complete": true`).prints(0, `"busy": true`)
}

func TestACalendarThatCannotTakeEventsIsReportedAtTheStart(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	u := newUser(t).with("ASSENT_DEMO=true")
	u.run("", "chat").succeeds().prints(0, "Warning")
	u.run("", "chat", "--calendar", server.URL).succeeds("Warning", "password")
	serve, _ := u.serve("--calendar", server.URL)
	serve.terminate()
	serve.wait().exits(0, "level=WARN", "password")
}

func TestCredentialsInURLsAreNeverPrinted(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, address := range []string{"https://me:s3cret@127.0.0.1:1/dav", "me:s3cret@127.0.0.1:1/dav", "https://127.0.0.1:1/?key=s3cret", "webcal://127.0.0.1:1/s3cret"} {
		u.run("", "chat", "--demo", "--calendar", address).exits(1, "--calendar: ").prints(0, "s3cret")
	}
	_, forecastURL := standIns(t)
	keyed := []string{"--demo", "--forecast-url", forecastURL + "?apikey=s3cret"}
	u.run(request, append([]string{"chat"}, keyed...)...).succeeds(card).prints(0, "s3cret")
	u.run("no\n", append([]string{"approve"}, keyed...)...).exits(1, "assent approve planner", forecastURL).prints(0, "s3cret")
}

// keeps checks that no file of the data folder, and no decrypted event, holds a secret.
func (u user) keeps(secret string, flags ...string) {
	u.t.Helper()
	u.run("", append([]string{"trace", "--json"}, flags...)...).succeeds().prints(0, secret)
	must(u.t, filepath.WalkDir(u.path(".assent"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(secret)) {
			u.t.Errorf("%s holds %q", path, secret)
		}
		return err
	}))
}
