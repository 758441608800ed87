//go:build unix

package mcptool_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/assent/assent/providers/mcptool"
	"github.com/assent/assent/schemas"
)

func TestTheFilesystemServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	all := connect(t, mcptool.Config{
		Name: "files", Command: []string{program(t, "filesystem"), "."}, Dir: dir, Env: onlyPath,
		Reads: []string{"read_text_file"}, Refusals: []string{"Access denied"},
	})
	for name, handler := range all { // The server marks ten of its tools as read-only.
		if (handler.Spec.Kind == schemas.KindRead) != (name == "read_text_file") || handler.DedupesFor != 0 {
			t.Errorf("%s is a %s that is retried for %s", name, handler.Spec.Kind, handler.DedupesFor)
		}
	}
	const note = `{"path": "note.txt", "content": "one\ntwo"}`
	draft, err := all["write_file"].Propose(t.Context(), user, json.RawMessage(note))
	if _, missing := os.Stat(filepath.Join(dir, "note.txt")); err != nil || missing == nil || draft.Summary != "Run write_file.\ncontent: \"one\\ntwo\"\npath: note.txt" || draft.Target != "files" {
		t.Errorf("got %+v and %v", draft, err)
	}
	all.expect(t, "write_file", note, `done: {"content":"Successfully wrote to note.txt"} files ran write_file, and answered: Successfully`)
	all.expect(t, "edit_file", `{"path": "note.txt", "edits": [{"oldText": "two", "newText": "2"}], "dryRun": null}`, "done")
	all.expect(t, "read_text_file", `{"path": "note.txt"}`, `done: {"content":"one\n2"}`)
	all.expect(t, "read_text_file", `{"path": "absent.txt"}`, "refused: ENOENT")
	all.expect(t, "write_file", `{"path": 7}`, "invalid")
	all.expect(t, "write_file", `{"path": `+strconv.Quote(filepath.Join(t.TempDir(), "outside"))+`, "content": ""}`, "refused: Access denied")
	all.expect(t, "move_file", `{"source": "absent.txt", "destination": "b"}`, "unknown: the tool reported an error")
}

func TestAProgramGetsOnlyTheVariablesThatAreNamed(t *testing.T) {
	t.Setenv("UNNAMED", "kept back")
	t.Setenv("NAMED_TOKEN", `s3cr3t"\one`)
	all := connect(t, mcptool.Config{
		Command: []string{program(t, "everything")}, Env: map[string]string{"PATH": "${PATH}", "GIVEN": "${NAMED_TOKEN}"},
		Reads: []string{"get-env", "get-tiny-image"}, Writes: []string{"echo"}, Prefix: "all_",
		Tools: map[string]mcptool.Options{"echo": {Trusted: map[string]string{"message": "user_id"}}},
	})
	var text string
	var env map[string]string
	must(t, json.Unmarshal([]byte(strings.TrimPrefix(all.expect(t, "all_get-env", `{}`, "done"), "done:")), &text))
	must(t, json.Unmarshal([]byte(text), &env))
	if len(all) != 3 || len(env) != 2 || env["GIVEN"] != "[redacted]" || env["PATH"] != os.Getenv("PATH") {
		t.Errorf("there are %d tools, and the environment is %v", len(all), env)
	}
	all.expect(t, "all_echo", `{"message": "someone else"}`, `done: "Echo: u-17"`)
	if got := all.call(t.Context(), "all_get-tiny-image", `{}`); !strings.Contains(got, "was left out") {
		t.Errorf("an image gave %.200s", got)
	}
}

func TestADeathDuringAWriteIsUnknownAndTheNextCallGetsANewServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	read := func(name string) string { content, _ := os.ReadFile(filepath.Join(dir, name)); return string(content) }
	pid := func() int { n, err := strconv.Atoi(strings.TrimSpace(read("pid"))); must(t, err); return n }
	server, err := mcptool.Connect(t.Context(), mcptool.Config{
		Command: []string{"bash", "-c", `echo $$ >pid; exec "$0" < <(tee -a received 2>&-)`, program(t, "everything")}, Dir: dir, Env: onlyPath,
	})
	must(t, err)
	defer server.Close()
	all := handlersOf(t, server)
	ended := make(chan string, 1)
	go func() { ended <- all.call(t.Context(), "trigger-long-running-operation", `{"duration": 600}`) }()
	eventually(t, "the write has arrived", func() bool { return strings.Contains(read("received"), `"duration":600`) })
	must(t, syscall.Kill(pid(), syscall.SIGKILL))
	if got := <-ended; !strings.HasPrefix(got, "unknown") {
		t.Errorf("the write gave %s", got)
	}
	all.expect(t, "get-sum", `{"a": 1, "b": 2}`, `done: "The sum of 1 and 2 is 3."`)

	must(t, syscall.Kill(pid(), syscall.SIGKILL)) // A death while idle costs no write.
	all.expect(t, "get-sum", `{"a": 2, "b": 2}`, "done")
	if sent := strings.Count(read("received"), `"tools/call"`); sent != 3 {
		t.Errorf("three calls were sent %d times", sent)
	}
	if server.Close(); syscall.Kill(pid(), 0) == nil {
		t.Error("the program outlived Close")
	}
	all.expect(t, "get-sum", `{"a": 2, "b": 2}`, "refused: Nothing was sent")
}

func TestAProgramThatCannotStartIsExplained(t *testing.T) {
	t.Setenv("NAMED_TOKEN", "s3cr3t")
	t.Setenv("UNNAMED", "s3cr3t")
	for want, config := range map[string]mcptool.Config{
		"install it":              {Command: []string{"no-such-program --flag"}},
		"bad key [redacted]":      {Command: []string{"sh", "-c", `echo "bad key $K" >&2`}, Env: map[string]string{"K": "${NAMED_TOKEN}"}},
		"saw <>":                  {Command: []string{"sh", "-c", `echo "saw <$UNNAMED>" >&2`}},
		"either a command":        {},
		"env.K: the variable NO_": {Command: []string{"sh"}, Env: map[string]string{"K": "${NO_SUCH_VARIABLE}"}},
	} {
		if _, err := mcptool.Connect(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
