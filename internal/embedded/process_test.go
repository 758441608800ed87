package embedded_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"github.com/assent/assent/internal/embedded"
)

// childFolderVariable turns the test binary into a process that opens the folder it names.
const childFolderVariable = "EMBEDDED_TEST_FOLDER"

// opening is the one line that a child prints.
type opening struct {
	Address string
	Joined  bool
	Error   string
}

func TestMain(m *testing.M) {
	dir := os.Getenv(childFolderVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if err := holdOpen(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// holdOpen opens dir, reports the outcome, and closes it when standard input ends.
func holdOpen(dir string) error {
	if err := dropPrivileges(); err != nil {
		return err
	}
	report := json.NewEncoder(os.Stdout)
	server, err := embedded.Open(context.Background(), dir, embedded.Options{})
	if err != nil {
		return report.Encode(opening{Error: err.Error()})
	}
	if err := report.Encode(opening{Address: server.Address(), Joined: server.Joined()}); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	return server.Close()
}

// child is another process that opens a folder. Whichever way it ends, it must have printed nothing else.
type child struct {
	tb     testing.TB
	cmd    *exec.Cmd
	stdin  io.Closer
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func spawn(tb testing.TB, dir string, environment ...string) *child {
	tb.Helper()
	self, err := os.Executable()
	must(tb, err)
	c := &child{tb: tb, cmd: exec.CommandContext(bounded(tb), self)}
	c.cmd.Env = append(append(os.Environ(), environment...), childFolderVariable+"="+dir)
	c.cmd.Stderr = &c.stderr
	c.stdin, err = c.cmd.StdinPipe()
	must(tb, err)
	stdout, err := c.cmd.StdoutPipe()
	must(tb, err)
	c.stdout = bufio.NewReader(stdout)
	must(tb, c.cmd.Start())
	tb.Cleanup(c.abort)
	return c
}

func (c *child) outcome() (o opening) {
	c.tb.Helper()
	line, err := c.stdout.ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &o) != nil {
		c.abort()
		c.tb.Fatalf("the child printed %q (%v), and on stderr %q", line, err, &c.stderr)
	}
	return o
}

func (c *child) opened() opening {
	c.tb.Helper()
	o := c.outcome()
	if o.Error != "" {
		c.tb.Fatalf("the child could not open its folder: %s", o.Error)
	}
	return o
}

// exit has the child close its server and return.
func (c *child) exit() {
	c.tb.Helper()
	must(c.tb, c.stdin.Close())
	must(c.tb, c.awaitSilentEnd())
}

// kill is kill -9.
func (c *child) kill() {
	c.tb.Helper()
	must(c.tb, c.cmd.Process.Kill())
	if c.awaitSilentEnd() == nil {
		c.tb.Fatal("the child had exited before it was killed")
	}
}

// abort is kill for a child in any state, whatever it has printed.
func (c *child) abort() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

func (c *child) awaitSilentEnd() error {
	c.tb.Helper()
	stdout, err := io.ReadAll(c.stdout)
	must(c.tb, err)
	err = c.cmd.Wait()
	if len(stdout)+c.stderr.Len() > 0 {
		c.tb.Errorf("the child printed %q, and on stderr %q", stdout, &c.stderr)
	}
	return err
}
