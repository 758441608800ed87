package main

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/assent/assent/cli"
	"github.com/assent/assent/schemas"
)

// patience bounds a wait that only a fault would exhaust.
const patience = time.Minute

// TestMain runs the test binary as the real program when it is started under a program's name.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case "assent":
		main()
	case "bank":
		cli.Main(cli.FromAgent(bankAgent()))
	case "temporal":
		log.Fatal(runTemporal(os.Args[1], os.Args[2]))
	case "nats":
		log.Fatal(runNATS(os.Args[1]))
	default:
		m.Run()
	}
}

// user is a person with an empty home folder, which is also where their commands run.
type user struct {
	t       testing.TB
	program string
	home    string
	env     []string
}

// newUser's programs inherit no settings, and find every outside service at a closed local port.
func newUser(t testing.TB) user {
	const closed = "http://127.0.0.1:1"
	home := t.TempDir()
	return user{t: t, program: "assent", home: home, env: []string{
		"HOME=" + home, "TERM=xterm", "OPENAI_BASE_URL=" + closed, "HTTPS_PROXY=" + closed, "HTTP_PROXY=" + closed,
	}}
}

func (u user) with(variables ...string) user {
	u.env = append(append([]string{}, u.env...), variables...)
	return u
}

func (u user) path(name string) string { return filepath.Join(u.home, name) }

func (u user) write(name, content string) {
	u.t.Helper()
	must(u.t, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	must(u.t, os.WriteFile(u.path(name), []byte(content), 0o600))
}

func (u user) command(args ...string) *process {
	self, err := os.Executable()
	must(u.t, err)
	p := &process{t: u.t, cmd: exec.CommandContext(u.t.Context(), self, args...), stdout: newOutput(), stderr: newOutput(), exited: make(chan struct{})}
	p.cmd.Args[0], p.cmd.Dir, p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = u.program, u.home, u.env, p.stdout, p.stderr
	return p
}

// start starts a command whose input stays open.
func (u user) start(args ...string) *process {
	u.t.Helper()
	p := u.command(args...)
	var err error
	p.stdin, err = p.cmd.StdinPipe()
	must(u.t, err)
	return p.launch()
}

// run runs a command to its end.
func (u user) run(stdin string, args ...string) result {
	u.t.Helper()
	p := u.command(args...)
	p.cmd.Stdin = strings.NewReader(stdin)
	return p.launch().wait()
}

type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr *output
	exited         chan struct{}
	// seen is how much of the output expect has passed.
	seen int
}

func (p *process) launch() *process {
	p.t.Helper()
	must(p.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // The exit code is read from ProcessState.
		close(p.exited)
	}()
	p.t.Cleanup(func() { <-p.exited })
	return p
}

func (p *process) send(text string) {
	p.t.Helper()
	_, err := io.WriteString(p.stdin, text)
	must(p.t, err)
}

// expect waits for text to appear after whatever was last expected.
func (p *process) expect(text string) {
	p.t.Helper()
	for timeout := time.After(patience); ; {
		all, grew := p.stdout.read()
		if i := strings.Index(all[p.seen:], text); i >= 0 {
			p.seen += i + len(text)
			return
		}
		select {
		case <-grew:
		case <-timeout:
			stderr, _ := p.stderr.read()
			p.t.Fatalf("never printed %q\nstdout:\n%s\nstderr:\n%s", text, all, stderr)
		}
	}
}

// restOfLine waits for text, and returns what follows it on its line.
func (p *process) restOfLine(text string) string {
	p.t.Helper()
	p.expect(text)
	start := p.seen
	p.expect("\n")
	all, _ := p.stdout.read()
	return strings.TrimSpace(all[start:p.seen])
}

func (p *process) terminate() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
}

func (p *process) kill() {
	p.t.Helper()
	must(p.t, p.cmd.Process.Kill())
	<-p.exited
}

func (p *process) finish() result {
	p.t.Helper()
	must(p.t, p.stdin.Close())
	return p.wait()
}

func (p *process) wait() result {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Errorf("%v did not exit", p.cmd.Args)
		p.kill()
	}
	r := result{t: p.t, code: p.cmd.ProcessState.ExitCode()}
	r.stdout, _ = p.stdout.read()
	r.stderr, _ = p.stderr.read()
	return r
}

// output collects a stream, and wakes those who wait for more of it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
	grew chan struct{}
}

func newOutput() *output { return &output{grew: make(chan struct{})} }

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.grew)
	o.grew = make(chan struct{})
	return o.text.Write(p)
}

func (o *output) read() (string, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String(), o.grew
}

type result struct {
	t              testing.TB
	stdout, stderr string
	code           int
}

// succeeds requires exit code 0, silence on standard error, and those texts in order.
func (r result) succeeds(texts ...string) result {
	r.t.Helper()
	if r.stderr != "" {
		r.t.Errorf("standard error is not empty:\n%s", r.stderr)
	}
	return r.exits(0, texts...)
}

// exits requires that exit code, and those texts in order on standard output and then error.
func (r result) exits(code int, texts ...string) result {
	r.t.Helper()
	rest := r.stdout + r.stderr
	if r.code != code {
		r.t.Fatalf("exit code %d, want %d:\n%s", r.code, code, rest)
	}
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			r.t.Fatalf("%q is missing, or out of order, in:\n%s%s", text, r.stdout, r.stderr)
		}
	}
	return r
}

func (r result) prints(times int, text string) result {
	r.t.Helper()
	if got := strings.Count(r.stdout+r.stderr, text); got != times {
		r.t.Errorf("%q appears %d times, want %d, in:\n%s%s", text, got, times, r.stdout, r.stderr)
	}
	return r
}

func decodeLines[T any](r result) (values []T) {
	r.t.Helper()
	for line := range strings.Lines(r.stdout) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			r.t.Fatalf("%q is not a line of JSON: %v", line, err)
		}
		values = append(values, value)
	}
	return values
}

// proposalID returns the id of the last proposal among the printed events.
func (r result) proposalID() (id string) {
	r.t.Helper()
	for _, e := range decodeLines[schemas.Event](r) {
		if e.Proposal != nil {
			id = e.Proposal.ID
		}
	}
	if id == "" {
		r.t.Fatalf("nothing was proposed in:\n%s", r.stdout)
	}
	return id
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
