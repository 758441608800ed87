package icsfolder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/calendar/calendartest"
	"github.com/assent/assent/providers/calendar/ics"
	"github.com/assent/assent/providers/icsfolder"
)

func TestContract(t *testing.T) {
	calendartest.Run(t, calendartest.Provider{
		New: func(t *testing.T) calendar.Calendar { return open(t, t.TempDir()) },
		NewHolding: func(t *testing.T, text string) calendar.Calendar {
			folder := open(t, t.TempDir())
			write(t, folder, "existing.ics", text)
			return folder
		},
		NewUnwritable: func(t *testing.T) calendar.Calendar {
			folder := open(t, t.TempDir())
			if permissionsApply() {
				must(t, os.Chmod(folder.Target(), 0o500))
			} else {
				must(t, os.Remove(folder.Target()))
			}
			return folder
		},
		RefusesOverlaps: true,
	})
}

// permissionsApply is false for root and on Windows.
func permissionsApply() bool { return os.Geteuid() > 0 }

func TestOpenRefusesWhatIsNoCalendar(t *testing.T) {
	folder := open(t, t.TempDir())
	missing := filepath.Join(folder.Target(), "missing")
	for want, dir := range map[string]string{
		"does not exist; create it": missing,
		"is a file, not a folder":   write(t, folder, "a.ics", ""),
		"no calendar folder":        "",
	} {
		_, err := icsfolder.Open(dir, icsfolder.Options{})
		checkError(t, err, want)
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("Open created the folder")
	}
	_, err := icsfolder.Open(folder.Target(), icsfolder.Options{OwnerAddresses: []string{"owner"}})
	checkError(t, err, "not an e-mail address")
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one that says %q", err, want)
	}
}

func TestTargetIsAbsolute(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if got := open(t, ".").Target(); got != dir {
		t.Errorf("Target = %s, want %s", got, dir)
	}
}

func TestOwnerDeclines(t *testing.T) {
	folder, err := icsfolder.Open(t.TempDir(), icsfolder.Options{OwnerAddresses: []string{"Owner <owner@example.com>"}})
	must(t, err)
	write(t, folder, "a.ics", strings.Replace(fileWith(hours(9, 10)), "SUMMARY:secret", "ATTENDEE;PARTSTAT=DECLINED:mailto:owner@example.com", 1))
	checkBusy(t, readDay(t, folder))
}

func TestWhichFilesAreRead(t *testing.T) {
	folder, elsewhere := open(t, t.TempDir()), open(t, t.TempDir())
	link := func(target, name string) { must(t, os.Symlink(target, filepath.Join(folder.Target(), name))) }
	write(t, folder, "UPPER.ICS", fileWith(hours(1, 2)))
	write(t, folder, "account/work/a.ics", fileWith(hours(3, 4)))
	link(write(t, elsewhere, "export", fileWith(hours(5, 6))), "linked.ics")
	link(filepath.Dir(write(t, elsewhere, "shared/a.ics", fileWith(hours(7, 8)))), "shared")
	link(folder.Target(), "account/loop")
	for _, ignored := range []string{"notes.txt", "a.ics.bak", "._UPPER.ICS", ".stversions/old.ics"} {
		write(t, folder, ignored, fileWith(hours(20, 21)))
	}
	checkBusy(t, readDay(t, folder), hours(1, 2), hours(3, 4), hours(5, 6), hours(7, 8))
}

func TestEveryOneOfManyFilesIsRead(t *testing.T) {
	const files = 301
	folder, midnight := open(t, t.TempDir()), hours(0, 1).Start
	at := func(minute int) time.Time { return midnight.Add(time.Duration(minute) * time.Minute) }
	for n := range files {
		write(t, folder, operation(n)+".ics", fileWith(calendar.Interval{Start: at(n), End: at(n + 1)}))
	}
	checkBusy(t, readDay(t, folder), calendar.Interval{Start: at(0), End: at(files)})
}

func TestWhatCannotBeReadIsAProblem(t *testing.T) {
	for name, c := range map[string]struct {
		file, cause string
		spoil       func(path string) error
	}{
		"empty file":      {"secret.ics", "empty", func(p string) error { return os.WriteFile(p, nil, 0o600) }},
		"zipped export":   {"secret.ical.zip", "unpack", func(p string) error { return os.WriteFile(p, nil, 0o600) }},
		"dead link":       {"secret", "leads nowhere", func(p string) error { return os.Symlink(p+"-gone", p) }},
		"link to itself":  {"secret.ics", "could not be read", func(p string) error { return os.Symlink(p, p) }},
		"device":          {"secret.ics", "pipe or device", func(p string) error { return os.Symlink(os.DevNull, p) }},
		"huge file":       {"secret.ics", "larger than 256 MiB", func(p string) error { return sparse(p, ics.MaxBytes+1) }},
		"locked file":     {"secret.ics", "permission", func(p string) error { return os.WriteFile(p, nil, 0) }},
		"locked calendar": {"secret", "permission", func(p string) error { return os.Mkdir(p, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			if c.cause == "permission" && !permissionsApply() {
				t.Skip("file permissions do not bind this user")
			}
			folder := open(t, t.TempDir())
			write(t, folder, "sound.ics", fileWith(hours(9, 10)))
			path := filepath.Join(folder.Target(), c.file)
			must(t, c.spoil(path))
			got := readDay(t, folder)
			if len(got.Problems) != 1 || got.Problems[0].Source != path ||
				!strings.Contains(got.Problems[0].Cause, c.cause) || strings.Contains(got.Problems[0].Cause, "secret") {
				t.Errorf("problems = %v, want one that says %q without the name", got.Problems, c.cause)
			}
			checkBusy(t, calendar.Availability{Busy: got.Busy}, hours(9, 10))
		})
	}
}

func sparse(path string, size int64) error {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return os.Truncate(path, size)
}

func TestHugeFolderIsAProblem(t *testing.T) {
	folder := open(t, t.TempDir())
	for n := range icsfolder.MaxBytes/ics.MaxBytes + 1 {
		must(t, sparse(filepath.Join(folder.Target(), operation(n)+".ics"), ics.MaxBytes))
	}
	if got := readDay(t, folder).Problems; len(got) != 1 || !strings.Contains(got[0].Cause, "the folder holds more than") {
		t.Errorf("problems = %v, want one about the folder's size", got)
	}
}

func TestVanishedFolderIsAnError(t *testing.T) {
	folder := open(t, t.TempDir())
	must(t, os.Remove(folder.Target()))
	_, err := folder.Create(t.Context(), operation(1), meeting(hours(9, 10)))
	checkError(t, err, "does not exist")
	_, err = folder.Busy(t.Context(), hours(0, 24), time.UTC)
	checkError(t, err, "does not exist")
	_, err = folder.Find(t.Context(), operation(1))
	checkError(t, err, "does not exist")
}

func TestEditsOfCachedFilesAreSeen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The bubble's clock jumps ahead, which makes every file old enough to be cached.
		<-time.After(time.Until(time.Date(2200, time.January, 1, 0, 0, 0, 0, time.UTC)))
		folder := open(t, t.TempDir())
		path := write(t, folder, "a.ics", fileWith(hours(9, 10)))
		checkBusy(t, readDay(t, folder), hours(9, 10))

		// The edit keeps the size and the modification time, as a copy with preserved times may.
		before := modified(t, path)
		for !modified(t, path).After(before) {
			write(t, folder, "a.ics", fileWith(hours(11, 12)))
		}
		must(t, os.Chtimes(path, before, before))
		checkBusy(t, readDay(t, folder), hours(11, 12))

		must(t, os.Remove(path))
		checkBusy(t, readDay(t, folder))
	})
}

func modified(t *testing.T, path string) time.Time {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	return info.ModTime()
}
