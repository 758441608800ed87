package main

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/starter"
)

func (u user) lacks(name string) {
	u.t.Helper()
	if _, err := os.Stat(u.path(name)); !errors.Is(err, fs.ErrNotExist) {
		u.t.Errorf("%s exists, or cannot be checked: %v", name, err)
	}
}

func (u user) hasNoDataFolder() {
	u.t.Helper()
	u.lacks(".assent")
}

func TestOnlyChatCreatesADataFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("", "list").exits(0, "no conversations yet")
	u.run("", "trace", "planner").exits(1, "no conversations yet")
	u.run("", "approve", "planner", "--demo").exits(1, "no conversations yet")
	u.hasNoDataFolder()
}

func TestFirstStartsAtOnceShareOnePrivateKey(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=1")
	must(t, os.MkdirAll(u.path(".assent/demo"), 0o755))
	var chats []*process
	for _, key := range []string{"a", "b", "c"} {
		chats = append(chats, u.start("chat", "--conversation", key))
	}
	for _, chat := range chats {
		chat.send(request)
		chat.expect(card)
	}
	workers := 0
	for _, chat := range chats {
		if !strings.Contains(chat.finish().succeeds().stdout, "Another process") {
			workers++
		}
	}
	if workers != 1 {
		t.Errorf("%d processes began as the worker, want 1", workers)
	}
	u.run("", "list").succeeds().prints(3, "awaiting_approval")
	for name, want := range map[string]fs.FileMode{"": 0o700, "keys": 0o600, "assent.log": 0o600} {
		info, err := os.Stat(u.path(".assent/demo/" + name))
		must(t, err)
		if info.Mode().Perm() != want {
			t.Errorf("%q has the mode %v, want %v", name, info.Mode().Perm(), want)
		}
	}
}

func TestLostKeysAreNeverReplaced(t *testing.T) {
	t.Parallel()
	const keys = ".assent/demo/keys"
	u := newUser(t)
	u.run(request, "chat", "--demo").succeeds()
	saved, err := os.ReadFile(u.path(keys))
	must(t, err)
	must(t, os.Remove(u.path(keys)))
	u.run("", "chat", "--demo").exits(1, u.path(keys)+" is gone", "restore it")
	u.lacks(keys)
	u.write(keys, "half a ke")
	u.run("", "list", "--demo").exits(1, "is damaged")
	u.write(keys, starter.NewKey()+"\r\n"+string(saved))
	u.run("yes\n", "chat", "--demo").succeeds(card, receipt)
}

func TestTheLogIsBounded(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write(".assent/demo/assent.log", strings.Repeat("x", 4<<20))
	u.run("", "chat", "--demo").succeeds()
	log, err := os.ReadFile(u.path(".assent/demo/assent.log"))
	must(t, err)
	if !strings.HasPrefix(string(log), "time=") {
		t.Errorf("the full log was not set aside: it has %d bytes", len(log))
	}
}

func TestAClusterNeedsKeys(t *testing.T) {
	t.Parallel()
	cluster, err := embedded.Open(t.Context(), t.TempDir(), embedded.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	u := newUser(t).withModel(says("From the cluster.")).with("TEMPORAL_ADDRESS=" + cluster.Address())
	u.run("hello\n", "chat").exits(1, "ASSENT_KEYS", "openssl rand")
	u = u.with("ASSENT_KEYS=" + starter.NewKey() + ", " + starter.NewKey())
	u.run("hello\n", "chat", "--keep", "200y").exits(1, "--keep")
	u.run("hello\n", "chat", "--keep", "90d").succeeds("From the cluster.")
	u.run(request, "chat", "--demo").succeeds(card).prints(0, "From the cluster.")
	u.run("", "trace", "--data", "elsewhere").succeeds("From the cluster.").prints(0, "demo-stand-in")
	u.lacks(".assent/temporal")
	u.lacks("elsewhere")
}
