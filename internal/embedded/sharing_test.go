package embedded_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gofrs/flock"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/assent/assent/internal/embedded"
)

func occupy(t *testing.T, address string) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// hold takes one of the folder's locks, as a suspended process would.
func hold(t *testing.T, dir, name string) (release func()) {
	t.Helper()
	lock := flock.New(filepath.Join(dir, name))
	must(t, lock.Lock())
	release = func() { must(t, lock.Unlock()) }
	t.Cleanup(release)
	return release
}

func awaitFailure(t *testing.T, server *embedded.Server) string {
	t.Helper()
	select {
	case err := <-server.Failed():
		return err.Error()
	case <-time.After(hangLimit):
		t.Fatal("no failure was reported")
		return ""
	}
}

func wantNoFailure(t *testing.T, server *embedded.Server) {
	t.Helper()
	select {
	case err := <-server.Failed():
		t.Errorf("reported a failure: %v", err)
	default:
	}
}

func TestSecondOpenJoinsAndLeavesTheFirstServing(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	if first.Joined() || !second.Joined() || first.Address() != second.Address() {
		t.Fatalf("first: joined %t on %s; second: joined %t on %s", first.Joined(), first.Address(), second.Joined(), second.Address())
	}
	must(t, second.Close())
	startGreeting(t, dial(t, first.Address()), "still-served", 0)
}

func TestSimultaneousStartsShareOneServerAndNoStaleAddress(t *testing.T) {
	dir := t.TempDir()
	stale := open(t, t.TempDir()).Address() // another folder's server would pass any probe
	must(t, os.WriteFile(filepath.Join(dir, "address"), []byte(stale), 0o600))

	owners, addresses := 0, map[string]bool{}
	for _, process := range []*child{spawn(t, dir), spawn(t, dir), spawn(t, dir), spawn(t, dir)} {
		o := process.opened()
		addresses[o.Address] = true
		if !o.Joined {
			owners++
		}
	}
	if owners != 1 || len(addresses) != 1 || addresses[stale] {
		t.Errorf("%d owners on %v; the stale address is %s", owners, addresses, stale)
	}
}

func TestJoinerTakesOverOnTheSameAddress(t *testing.T) {
	for name, end := range map[string]func(*child){"exit": (*child).exit, "kill": (*child).kill} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			owner := spawn(t, dir)
			owner.opened()
			joiners := []*embedded.Server{open(t, dir), open(t, dir)}
			c := dial(t, joiners[0].Address())
			startWorker(t, c)
			startGreeting(t, c, "handed-over", 0)
			awaitEvent(t, c, "handed-over", enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED)

			end(owner)

			finishGreeting(t, c, "handed-over")
			wantNoFailure(t, joiners[0])
			wantNoFailure(t, joiners[1])
			must(t, joiners[0].Close())
			must(t, joiners[1].Close())
			if open(t, dir).Joined() {
				t.Error("Close left the server that took over running")
			}
		})
	}
}

// A newcomer can win the folder before a joiner does, and the joiner's clients know only one address.
func TestRestartKeepsTheAddress(t *testing.T) {
	dir := t.TempDir()
	owner := spawn(t, dir)
	before := owner.opened().Address
	owner.kill()
	if server := open(t, dir); server.Joined() || server.Address() != before {
		t.Errorf("joined %t on %s, want to serve on %s", server.Joined(), server.Address(), before)
	}
}

func TestIgnoresAnAddressFileThatIsNotOnLoopback(t *testing.T) {
	for _, text := range []string{"", "127.0.", "127.0.0.2:0"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "address"), []byte(text), 0o600))
		wantMention(t, open(t, dir).Address(), "127.0.0.1:")
	}
}

func TestReportsATakeoverThatLostItsPort(t *testing.T) {
	dir := t.TempDir()
	owner, joiner := open(t, dir), open(t, dir)
	release := hold(t, dir, "claim.lock")
	must(t, owner.Close())
	occupy(t, owner.Address())
	release()

	wantMention(t, awaitFailure(t, joiner), "cannot take over", dir, owner.Address(), "run the command again")
	if next := open(t, dir); next.Joined() || next.Address() == owner.Address() {
		t.Errorf("joined %t on %s, want to serve on a new port", next.Joined(), next.Address())
	}
}

func TestReportsThatTheServerMoved(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	joiner := open(t, dir)
	elsewhere := occupy(t, "127.0.0.1:0").Addr().String()
	release := hold(t, dir, "claim.lock")
	must(t, os.WriteFile(filepath.Join(dir, "address"), []byte(elsewhere), 0o600))
	release()

	wantMention(t, awaitFailure(t, joiner), "now serves it on "+elsewhere)
}

func TestGivesUpOnAnOwnerThatDoesNotAnswer(t *testing.T) {
	dir := t.TempDir()
	hold(t, dir, "serve.lock")
	silent := occupy(t, "127.0.0.1:0")
	must(t, os.WriteFile(filepath.Join(dir, "address"), []byte(silent.Addr().String()), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		if conn, err := silent.Accept(); err == nil {
			cancel()
			_ = conn.Close()
		}
	}()

	_, err := embedded.Open(ctx, dir, embedded.Options{})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want a cancellation", err)
	}
	wantMention(t, err.Error(), dir, "does not answer", "stop that process")
}

func TestWorkGoesOnAfterAKill(t *testing.T) {
	dir := t.TempDir()
	owner := spawn(t, dir)
	c := dial(t, owner.opened().Address)
	w := startWorker(t, c)
	startGreeting(t, c, "timer", time.Second)
	sendName(t, c, "timer", "Ada")
	awaitEvent(t, c, "timer", enumspb.EVENT_TYPE_TIMER_STARTED)
	w.Stop()
	startGreeting(t, c, "queued", 0)
	sendName(t, c, "queued", "Grace")
	owner.kill()

	next := spawn(t, dir)
	c = dial(t, next.opened().Address)
	startWorker(t, c)
	wantGreeting(t, c, "timer", "Ada")
	wantGreeting(t, c, "queued", "Grace")
	next.exit()
}
