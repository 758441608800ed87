package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"github.com/assent/assent/internal/demo"
)

const (
	enter = "\r"
	ctrlC = "\x03"
	ctrlD = "\x04"
	// prompt is as it appears with NO_COLOR.
	prompt = "\n> "
)

// startOnTerminal starts a command on a new pseudo-terminal, which answers no queries.
func (u user) startOnTerminal(columns uint16, args ...string) *process {
	u.t.Helper()
	near, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	must(u.t, err)
	fd := int(near.Fd())
	must(u.t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(u.t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: columns}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(u.t, err)
	far, err := os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(u.t, err)

	p := u.command(args...)
	p.stdin, p.cmd.Stdin, p.cmd.Stdout = near, far, far
	p.launch()
	must(u.t, far.Close())
	go func() {
		_, _ = io.Copy(p.stdout, near) // It ends with an error once the program has exited.
		_ = near.Close()
	}()
	return p
}

func TestAYesTypedBeforeTheCardDoesNotApprove(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("NO_COLOR=1")
	chat := u.startOnTerminal(100, "chat", "--demo")
	chat.expect(prompt)
	chat.send(demo.FirstMessage + enter + "yes" + enter + "ye")
	chat.expect(card)
	chat.expect("before the proposal was shown")
	chat.expect(prompt + "ye")
	chat.send("s" + enter)
	chat.expect("before the proposal was shown")
	u.hasCreated(0, demoCalendar)
	chat.send("yex\x7fs" + enter)
	chat.expect(receipt)
	chat.send(ctrlD)
	chat.wait().succeeds()
	u.hasCreated(1, demoCalendar)
}

func TestAYesTypedDuringStartUpDoesNotApprove(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("NO_COLOR=1")
	u.run(request, "chat", "--demo").succeeds(card)
	chat := u.startOnTerminal(100, "chat", "--demo")
	chat.send("yes" + enter)
	chat.expect("before the proposal was shown")
	chat.send(ctrlD)
	chat.wait().succeeds()

	approve := u.startOnTerminal(100, "approve", "--demo")
	approve.send("yes" + enter)
	approve.expect("┗━")
	approve.send("no" + enter)
	approve.wait().exits(1)
	u.hasCreated(0, demoCalendar)
}

func TestCtrlCCancelsATurnAndThenQuits(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("NO_COLOR=1").withModel(stalls("Thinking aloud ", nil))
	chat := u.startOnTerminal(80, "chat")
	chat.expect(prompt)
	chat.send("hello" + enter)
	chat.expect("Thinking aloud")
	chat.send(ctrlC)
	chat.expect("Cancelled. Nothing was changed.")
	chat.expect(prompt)
	chat.send(ctrlC)
	chat.wait().succeeds()
	u.run("", "list").succeeds("idle")
}

func TestAPasteIsOneMessage(t *testing.T) {
	t.Parallel()
	chat := newUser(t).with("NO_COLOR=1").withModel(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short body fails the test.
		says(fmt.Sprint("Whole: ", strings.Contains(string(body), `one\ntwo\nthree`)))(w, r)
	}).startOnTerminal(80, "chat")
	chat.expect(prompt)
	chat.send("\x1b[200~one\rtwo\rthree\x1b[201~" + enter)
	chat.expect("Whole: true")
	chat.send(strings.Repeat("x", 5000) + enter)
	chat.expect("Not sent. The prompt takes lines of under 4096 characters")
}

func TestColourAndWidth(t *testing.T) {
	t.Parallel()
	const columns = 32
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for variable, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		chat := newUser(t).with(variable).startOnTerminal(columns, "chat", "--demo")
		chat.expect("Ctrl-D")
		chat.send("A walk tomorrow after 4" + enter)
		chat.expect("┗━")
		screen, _ := chat.stdout.read()
		if colour.MatchString(screen) != coloured {
			t.Errorf("with %s, colour is %v", variable, !coloured)
		}
		for _, line := range strings.FieldsFunc(screen, func(r rune) bool { return r == '\r' || r == '\n' }) {
			if ansi.StringWidth(line) > columns {
				t.Errorf("%q is wider than the terminal", line)
			}
		}
	}
}

// BenchmarkStartToPrompt times a new process from its start to its prompt, on a first start and
// when it resumes a conversation.
func BenchmarkStartToPrompt(b *testing.B) {
	resuming := newUser(b)
	resuming.run(request, "chat", "--demo").succeeds(card)
	for _, name := range []string{"first", "resume"} {
		b.Run(name, func(b *testing.B) {
			var peakKB int64
			for b.Loop() {
				u := newUser(b)
				if name == "resume" {
					u.home, u.env = resuming.home, resuming.env
				}
				chat := u.with("NO_COLOR=1").startOnTerminal(80, "chat", "--demo")
				chat.expect("Ctrl-D")
				if name == "resume" {
					chat.expect(card)
				}
				chat.expect(prompt)
				b.StopTimer()
				chat.send(ctrlD)
				chat.wait().succeeds()
				if usage, ok := chat.cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
					peakKB = max(peakKB, usage.Maxrss)
				}
				b.StartTimer()
			}
			b.ReportMetric(float64(peakKB)/1024, "peak-RSS-MB")
		})
	}
}
