package simulation

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/inmemory"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

const (
	owner, stranger, supervisor, operator = "owner", "stranger", "supervisor-1", "operator"
	supervisorRole                        = "supervisor"
)

var key = starter.NewKey()

// setup is what a seed fixes. Each seed leaves some troubles out, so that others can run deep.
type setup struct {
	// The chances of a fault in one call to each.
	Model, Provider, Network float64
	DedupesFor               time.Duration
	Lookup, Policy, Listener bool
	Crashes, Resets, Pauses  bool
	// ContinueAfter is the length of history at which the server suggests continue-as-new.
	ContinueAfter int
	Actions       int
}

func newSetup(d dice) setup {
	s := setup{
		Model: pick(d, 0, 0.1, 0.4), Provider: pick(d, 0.1, 0.4, 0.7), Network: pick(d, 0, 0.02, 0.1),
		DedupesFor: pick(d, 0, 0, 10*time.Second, 20*time.Second, time.Hour), Policy: d.chance(0.5), Listener: d.chance(0.1),
		Crashes: d.chance(0.4), Resets: d.chance(0.4), Pauses: d.chance(0.3),
		ContinueAfter: pick(d, 0, 30, 60), Actions: 6 + d.IntN(14),
	}
	s.Lookup = s.DedupesFor > 0 || d.chance(0.8)
	return s
}

func (s setup) String() string {
	type fields setup
	return fmt.Sprintf("%+v", fields(s))
}

// world is one seed's conversation, with everyone around it. Only one goroutine acts for people.
type world struct {
	t     *testing.T
	ctx   context.Context
	seed  uint64
	dice  dice
	setup setup
	// calm is set once the faults have stopped.
	calm atomic.Bool

	server *inmemory.Server
	client *starter.Client
	chat   *starter.Chat
	ledger *ledger
	bank   *bank
	people

	// kill ends the worker, and is nil while there is none.
	kill func()
	// background counts dying workers, and whatever the bank has yet to do.
	background sync.WaitGroup
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, ctx: t.Context(), seed: seed, dice: newDice(seed)}
	w.setup = newSetup(w.dice)
	w.server, w.ledger = inmemory.New(w.setup.ContinueAfter), newLedger(w.setup)
	w.bank = &bank{world: w, asked: make(chan struct{}), operations: map[string]*operation{}}
	w.client = w.connect(w.server.Connect(), w.userNetwork)
	w.chat = w.client.Chat(agent.User{ID: owner}, "simulated")
	w.startWorker()
	return w
}

func (w *world) must(err error) {
	if err != nil {
		w.t.Helper()
		w.t.Fatalf("seed %d: %v", w.seed, err)
	}
}

// faulty reports whether a fault of that chance strikes.
func (w *world) faulty(d dice, chance float64) bool { return d.chance(chance) && !w.calm.Load() }

func (w *world) connect(connection *inmemory.Connection, network grpc.UnaryClientInterceptor) *starter.Client {
	logs := slog.DiscardHandler
	if *showLog {
		logs = slog.NewTextHandler(w.t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})
	}
	client, err := starter.Connect(w.ctx, starter.Config{Keys: []string{key}, Temporal: connection.Options(network), Logger: slog.New(logs)})
	w.must(err)
	return client
}

func (w *world) startWorker() {
	connection := w.server.Connect()
	client := w.connect(connection, w.workerNetwork)
	running, err := worker.Start(client, w.agent())
	w.must(err)
	// What the worker was doing runs on for a while, unheard, as in a frozen or cut-off process.
	w.kill = func() {
		w.kill = nil
		connection.Cut()
		w.background.Go(func() {
			running.Stop()
			client.Close()
		})
	}
}

func (w *world) close() {
	if w.kill != nil {
		w.kill()
	}
	w.server.Close()
	w.client.Close()
	w.background.Wait()
	time.Sleep(time.Hour) // Tasks that the network delayed are still on their way.
}

// The odd lengths keep deadlines from falling together with heartbeats.
const (
	toolTimeout = 7*time.Second + 7*time.Millisecond
	turnTime    = 41*time.Second + 13*time.Millisecond
	expiry      = 20 * time.Minute
)

func (w *world) agent() agent.Agent {
	read := agent.Read("balance", "Returns an order's balance.", w.bank.balance)
	read.Timeout = toolTimeout
	// A step's second read is a slow one, since the SDK starts local activities in no fixed order.
	slowRead := read
	slowRead.Name, slowRead.Slow = "old_balance", true
	write := agent.Write[refund, payment]{
		Name: "refund", Description: "Refunds an order.", Propose: w.bank.propose, Execute: w.bank.execute,
		Receipt:    func(_ refund, p payment) string { return p.String() },
		DedupesFor: w.setup.DedupesFor, Timeout: toolTimeout, PendingFor: 30 * time.Second, ExpiresAfter: expiry,
	}
	if w.setup.Lookup {
		write.Lookup = w.bank.lookUp
	}
	a := agent.Agent{Name: "teller", Model: model{w}, Tools: []agent.Tool{read, slowRead, write}, Budget: agent.Budget{Steps: 5, Time: turnTime}}
	if w.setup.Policy {
		a.Policies = []agent.Policy{{Name: "routine", Tool: "refund", When: func(_ agent.User, arguments json.RawMessage) bool {
			var r refund
			return json.Unmarshal(arguments, &r) == nil && r.routine()
		}}}
	}
	if w.setup.Listener {
		a.Listeners = []agent.Listener{{Name: "pager", Notify: func(_ context.Context, n schemas.Notification) error {
			if w.faulty(w.roll(fmt.Sprint("notify", n.Seq)), w.setup.Provider) {
				return errInjected
			}
			w.ledger.notified(n)
			return nil
		}}}
	}
	return a
}

// wait sleeps, unless ctx ends first.
func wait(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
