package icsfolder_test

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
)

func operation(n int) string { return fmt.Sprintf("%032x", n) }

func meeting(when calendar.Interval) calendar.NewEvent {
	return calendar.NewEvent{Title: "Meeting", Interval: when, Zone: time.UTC}
}

func create(t *testing.T, folder *icsfolder.Folder, n int, when calendar.Interval) calendar.Event {
	t.Helper()
	created, err := folder.Create(t.Context(), operation(n), meeting(when))
	must(t, err)
	return created
}

func checkFiles(t *testing.T, folder *icsfolder.Folder, want int) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder.Target(), "*.ics"))
	if err != nil || len(files) != want {
		t.Errorf("the folder holds %d events (%v), want %d", len(files), err, want)
	}
}

func TestBadRequestsAddNothing(t *testing.T) {
	good := meeting(hours(9, 10))
	for name, c := range map[string]struct {
		id, cause string
		event     calendar.NewEvent
	}{
		"escaping id":   {"../" + operation(1)[3:], "operation id", good},
		"upper-case id": {strings.ToUpper(operation(0xabc)), "operation id", good},
		"id and more":   {operation(1) + "\n", "operation id", good},
		"backwards":     {operation(1), "end after its start", meeting(hours(10, 9))},
		"no start":      {operation(1), "out of range", meeting(calendar.Interval{End: good.End})},
		"no zone":       {operation(1), "no time zone", calendar.NewEvent{Interval: good.Interval}},
	} {
		t.Run(name, func(t *testing.T) {
			folder := open(t, t.TempDir())
			_, err := folder.Create(t.Context(), c.id, c.event)
			checkError(t, err, c.cause)
			if !errors.Is(err, calendar.ErrForbidden) {
				t.Errorf("error = %v, want ErrForbidden", err)
			}
			checkFiles(t, folder, 0)
		})
	}
	_, err := open(t, t.TempDir()).Find(t.Context(), "../x")
	checkError(t, err, "operation id")
}

func TestConflictReadsAllDayEventsInTheOwnersZone(t *testing.T) {
	folder := open(t, t.TempDir())
	write(t, folder, "work/away.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART;VALUE=DATE:20270302\nEND:VEVENT\nEND:VCALENDAR\n")
	late := calendar.NewEvent{Interval: hours(21, 22), Zone: time.FixedZone("Dubai", 4*60*60)}
	if _, err := folder.Create(t.Context(), operation(1), late); !errors.Is(err, calendar.ErrConflict) {
		t.Errorf("error = %v, want ErrConflict", err)
	}
	create(t, folder, 1, late.Interval)
}

func TestIncompleteReadAddsNothing(t *testing.T) {
	folder := open(t, t.TempDir())
	write(t, folder, "cut.ics", "BEGIN:VCALENDAR\n")
	if _, err := folder.Create(t.Context(), operation(1), meeting(hours(9, 10))); !errors.Is(err, calendar.ErrForbidden) {
		t.Errorf("error = %v, want ErrForbidden", err)
	}
	checkFiles(t, folder, 1)
}

func TestLateRetryDoesNotBringBackADeletedEvent(t *testing.T) {
	folder := open(t, t.TempDir())
	first := create(t, folder, 1, hours(9, 10))
	must(t, os.Remove(filepath.Join(folder.Target(), first.ID+".ics")))
	if again := create(t, open(t, folder.Target()), 1, hours(9, 10)); again != first {
		t.Errorf("the retry gave %v, want %v", again, first)
	}
	checkFiles(t, folder, 0)
}

func TestEventWithoutItsReceiptIsStillTheFirst(t *testing.T) {
	folder := open(t, t.TempDir())
	first := create(t, folder, 1, hours(9, 10))
	must(t, os.RemoveAll(filepath.Join(folder.Target(), ".assent")))
	must(t, os.Rename(filepath.Join(folder.Target(), first.ID+".ics"), filepath.Join(folder.Target(), "synced.ics")))
	if found, err := folder.Find(t.Context(), operation(1)); err != nil || found != first {
		t.Errorf("Find = %v, %v; want %v", found, err, first)
	}
	if again := create(t, folder, 1, hours(9, 10)); again != first {
		t.Errorf("the retry gave %v, want %v", again, first)
	}
	checkFiles(t, folder, 1)
}

func TestFileInTheEventsPlaceIsNotOverwritten(t *testing.T) {
	folder := open(t, t.TempDir())
	write(t, folder, operation(1)+".ics", fileWith(hours(1, 2)))
	_, err := folder.Create(t.Context(), operation(1), meeting(hours(9, 10)))
	checkError(t, err, "may hold the event")
	checkBusy(t, readDay(t, folder), hours(1, 2))
}

const (
	writerDir   = "ICSFOLDER_TEST_DIR"
	writerFirst = "ICSFOLDER_TEST_FIRST"
	writerHours = 24
)

// TestWriterProcess is the child of the tests below. It tries to book every hour of the day.
func TestWriterProcess(t *testing.T) {
	dir := os.Getenv(writerDir)
	if dir == "" {
		t.Skip("runs only as a child process")
	}
	first, err := strconv.Atoi(os.Getenv(writerFirst))
	must(t, err)
	folder := open(t, dir)
	for hour := range writerHours {
		event := meeting(hours(hour, hour+1))
		event.Title = strings.Repeat("long ", 20_000)
		if _, err := folder.Create(t.Context(), operation(first+hour), event); !errors.Is(err, calendar.ErrConflict) {
			must(t, err)
		}
		fmt.Println(hour)
	}
}

func writer(t *testing.T, folder *icsfolder.Folder, firstOperation int) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestWriterProcess$")
	child.Env = append(os.Environ(), writerDir+"="+folder.Target(), writerFirst+"="+strconv.Itoa(firstOperation))
	return child
}

func TestProcessesNeitherDoubleBookNorShowPartialFiles(t *testing.T) {
	const processes = 4
	folder := open(t, t.TempDir())
	exits := make(chan error, processes)
	for n := range processes {
		go func() { exits <- writer(t, folder, n*writerHours).Run() }()
	}
	for len(exits) < processes {
		if got := readDay(t, folder); !got.Complete() {
			t.Fatalf("a reader saw %v", got.Problems)
		}
	}
	for range processes {
		must(t, <-exits)
	}
	checkFiles(t, folder, writerHours)
	checkBusy(t, readDay(t, folder), hours(0, writerHours))
}

func TestKilledWriterLeavesASoundFolder(t *testing.T) {
	folder := open(t, t.TempDir())
	for done := 1; done < writerHours; done += 2 {
		child := writer(t, folder, 0)
		output, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		for progress := bufio.NewScanner(output); progress.Scan(); {
			if progress.Text() == strconv.Itoa(done) {
				break
			}
		}
		must(t, child.Process.Kill())
		_ = child.Wait() // It reports the kill.
		if got := readDay(t, folder); !got.Complete() {
			t.Fatalf("the kill left %v", got.Problems)
		}
	}
	for hour := range writerHours {
		create(t, folder, hour, hours(hour, hour+1))
	}
	checkFiles(t, folder, writerHours)
	checkBusy(t, readDay(t, folder), hours(0, writerHours))
}
