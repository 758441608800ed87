package bus_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/assent/assent/internal/bus"
	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
)

// patience only turns a hang into a failure.
const patience = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func startNATS(t *testing.T, port int) *server.Server {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, NoSigs: true, NoSystemAccount: true}))
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	return s
}

func options(url string, secrets ...string) bus.BridgeOptions {
	return bus.BridgeOptions{URL: url, Namespace: "assent", Keys: must(keys.Parse(secrets)), Logger: slog.New(slog.DiscardHandler)}
}

// peer is the bus of one process.
type peer struct {
	*bus.Bus
	bridge *bus.Bridge
}

func join(t *testing.T, options bus.BridgeOptions) peer {
	b := new(bus.Bus)
	p := peer{b, must(b.Bridge(options))}
	t.Cleanup(p.bridge.Close)
	return p
}

// listen returns once NATS has the subscription.
func (p peer) listen(t *testing.T, s *server.Server, conversation string) (heard chan bus.Notice, leave func()) {
	before := s.NumSubscriptions()
	heard = make(chan bus.Notice, 100)
	leave = p.Subscribe(conversation, func(notice bus.Notice) { heard <- notice })
	eventually(t, "NATS has the subscription", func() bool { return s.NumSubscriptions() > before })
	return heard, leave
}

func text(s string) bus.Notice { return bus.Notice{Live: &schemas.Live{Text: s}} }

// wantNext compares the next notice's text, with "missed" for a warning of loss.
func wantNext(t *testing.T, heard <-chan bus.Notice, want string) {
	t.Helper()
	select {
	case notice := <-heard:
		got := "missed"
		if !notice.Missed {
			got = notice.Live.Text
		}
		if got != want {
			t.Fatalf("heard %q, want %q", got, want)
		}
	case <-time.After(patience):
		t.Fatalf("never heard %q", want)
	}
}

func TestNoticesReachEachWatcherOnceAndInOrder(t *testing.T) {
	s, old, fresh := startNATS(t, server.RANDOM_PORT), keys.NewSecret(), keys.NewSecret()
	worker, watcher := join(t, options(s.ClientURL(), old, fresh)), join(t, options(s.ClientURL(), fresh, old))
	near, _ := worker.listen(t, s, "a")
	far, leave := watcher.listen(t, s, "a")
	for i := range 50 {
		worker.Publish("b", text("another conversation"))
		worker.Publish("a", text(fmt.Sprint(i)))
	}
	for i := range 50 {
		wantNext(t, near, fmt.Sprint(i))
		wantNext(t, far, fmt.Sprint(i))
	}
	watcher.Publish("a", text("back"))
	wantNext(t, near, "back")
	leave()
	eventually(t, "the subscription has ended", func() bool { return s.NumSubscriptions() == 1 })
}

func TestNATSCanNeitherReadNorForge(t *testing.T) {
	s, key := startNATS(t, server.RANDOM_PORT), keys.NewSecret()
	plain := must(nats.Connect(s.ClientURL()))
	defer plain.Close()
	everything := must(plain.SubscribeSync(">"))
	must(plain.RTT())
	worker, stranger := join(t, options(s.ClientURL(), key)), join(t, options(s.ClientURL(), keys.NewSecret()))
	worker.Publish("b", text("my secret"))
	sealed := must(everything.NextMsg(patience))
	if bytes.Contains(sealed.Data, []byte("secret")) || bytes.Contains(sealed.Data, []byte("text")) {
		t.Errorf("NATS carried %q", sealed.Data)
	}

	heard, _ := join(t, options(s.ClientURL(), key)).listen(t, s, "a")
	stranger.Publish("a", text("under another key"))
	subject := must(everything.NextMsg(patience)).Subject
	for _, forged := range [][]byte{nil, []byte(`{"live":{"offset":0,"text":"not sealed at all"}}`), sealed.Data} {
		if err := plain.Publish(subject, forged); err != nil {
			t.Fatal(err)
		}
	}
	must(plain.RTT())
	worker.Publish("a", text("genuine"))
	wantNext(t, heard, "genuine")
}

func TestAnOutageIsAnnouncedAtBothEnds(t *testing.T) {
	s, key := startNATS(t, server.RANDOM_PORT), keys.NewSecret()
	url, port := s.ClientURL(), s.Addr().(*net.TCPAddr).Port
	watcher := join(t, options(url, key))
	heard, _ := watcher.listen(t, s, "a")
	s.Shutdown()
	eventually(t, "the watcher knows", func() bool { return !watcher.bridge.Up() })
	wantNext(t, heard, "missed")

	late := join(t, options(url, key))
	if late.bridge.Up() {
		t.Error("a bridge that never connected is up")
	}
	startNATS(t, port)
	wantNext(t, heard, "missed")
	eventually(t, "both are connected", func() bool { return watcher.bridge.Up() && late.bridge.Up() })
	late.Publish("a", text("again"))
	wantNext(t, heard, "again")
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	_, err := new(bus.Bus).Bridge(options("nats://me:hunter%zz@127.0.0.1:1", keys.NewSecret()))
	if err == nil || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v", err)
	}
}
