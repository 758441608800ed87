package bus

import (
	"errors"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
)

const (
	// backlog is how many notices may wait, in each direction. Further ones are dropped.
	backlog = 16 << 10
	// natsPatience bounds a dial, a write and a ping. Three unanswered pings mean that NATS is lost.
	natsPatience   = 2 * time.Second
	reconnectPause = 500 * time.Millisecond
)

// BridgeOptions says which NATS to use. Every field is required.
type BridgeOptions struct {
	// URL may hold credentials, and name several servers, separated by commas.
	URL string
	// Namespace is Temporal's. It keeps deployments that share a NATS apart.
	Namespace string
	Keys      keys.Ring
	Logger    *slog.Logger
}

// Bridge joins a process's bus to those of others, over NATS. Each conversation has a subject, to
// which only the processes that watch it subscribe.
//
// A call on the connection can stall while NATS does, so all are made on the bridge's own goroutine.
type Bridge struct {
	bus    *Bus
	conn   *nats.Conn
	prefix string
	sealer sealer
	logger *slog.Logger
	up     atomic.Bool
	// complained keeps an outage, or a wrong key, to one line in the log.
	complained atomic.Bool

	outbox chan outgoing
	inbox  chan *nats.Msg

	mu sync.Mutex
	// wanted holds the subscriptions to make or end, and changed says that there are some.
	wanted  map[string]bool
	changed chan struct{}

	closing chan struct{}
	running sync.WaitGroup
}

type outgoing struct {
	conversation string
	envelope
}

// Bridge connects the bus, which must not be in use yet, to NATS. If NATS is away, it keeps trying.
func (b *Bus) Bridge(options BridgeOptions) (*Bridge, error) {
	sealer, err := newSealer(options.Keys)
	if err != nil {
		return nil, err
	}
	r := &Bridge{
		bus: b, prefix: "assent." + schemas.Digest(options.Namespace)[:16] + ".", sealer: sealer, logger: options.Logger,
		outbox: make(chan outgoing, backlog), inbox: make(chan *nats.Msg, backlog),
		wanted: map[string]bool{}, changed: make(chan struct{}, 1), closing: make(chan struct{}),
	}
	if r.conn, err = nats.Connect(options.URL, r.connectionOptions()...); err != nil {
		// The parser's error quotes the URL, password and all.
		return nil, errors.New("the NATS URL is not valid: write it as nats://[USER:PASSWORD@]HOST:PORT, with special characters percent-encoded")
	}
	r.up.CompareAndSwap(false, r.conn.IsConnected())
	b.bridge = r
	r.running.Go(r.transmit)
	r.running.Go(r.receive)
	return r, nil
}

func (r *Bridge) connectionOptions() []nats.Option {
	return []nats.Option{
		nats.Name("assent"), nats.NoEcho(), nats.NoCallbacksAfterClientClose(),
		nats.Timeout(natsPatience), nats.FlusherTimeout(natsPatience), nats.PingInterval(natsPatience),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(reconnectPause), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectHandler(r.connected), nats.ConnectHandler(r.connected),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) { r.complain(err) }),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			r.up.Store(false)
			r.complain(err)
			r.bus.Doubt()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, dropped *nats.Subscription, err error) {
			if r.complain(err); dropped != nil {
				r.bus.deliver(strings.TrimPrefix(dropped.Subject, r.prefix), Notice{Missed: true})
			}
		}),
	}
}

// connected lets the subscriptions reach NATS first, so that history covers all that came before.
func (r *Bridge) connected(conn *nats.Conn) {
	_ = conn.FlushTimeout(natsPatience) // If NATS has gone again, its handler is next.
	r.complained.Store(false)
	if !r.up.Swap(true) {
		r.bus.Doubt()
	}
}

func (r *Bridge) complain(err error) {
	if !r.complained.Swap(true) {
		r.logger.Warn("NATS is not carrying live updates; events are read from history meanwhile", "error", err)
	}
}

// Up reports whether NATS is connected.
func (r *Bridge) Up() bool { return r.up.Load() }

// Close sends what is waiting, if NATS takes it, and disconnects.
func (r *Bridge) Close() {
	close(r.closing)
	r.running.Wait()
	r.conn.Close()
}

func (r *Bridge) send(conversation string, notice Notice) {
	select {
	case r.outbox <- outgoing{conversation, envelope{notice, time.Now()}}:
	default:
	}
}

func (r *Bridge) want(conversation string, wanted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wanted[conversation] = wanted
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *Bridge) transmit() {
	subscriptions := map[string]*nats.Subscription{}
	for {
		select {
		case <-r.changed:
			r.resubscribe(subscriptions)
		case next := <-r.outbox:
			r.publish(next)
		case <-r.closing:
			for len(r.outbox) > 0 && r.Up() {
				r.publish(<-r.outbox)
			}
			return
		}
	}
}

func (r *Bridge) resubscribe(subscriptions map[string]*nats.Subscription) {
	r.mu.Lock()
	wanted := r.wanted
	r.wanted = map[string]bool{}
	r.mu.Unlock()
	for conversation, want := range wanted {
		var err error
		if held := subscriptions[conversation]; want && held == nil {
			subscriptions[conversation], err = r.conn.ChanSubscribe(r.prefix+conversation, r.inbox)
		} else if !want && held != nil {
			delete(subscriptions, conversation)
			err = held.Unsubscribe()
		}
		if err != nil {
			r.complain(err)
		}
	}
}

// publish drops live text while NATS is away. Events wait in the connection's buffer, for
// watchers that reconnect sooner than this process.
func (r *Bridge) publish(next outgoing) {
	if next.Live != nil && !r.Up() {
		return
	}
	subject := r.prefix + next.conversation
	message, err := r.sealer.seal(subject, next.envelope)
	if err == nil {
		err = r.conn.Publish(subject, message)
	}
	if err != nil {
		r.complain(err)
	}
}

func (r *Bridge) receive() {
	for {
		select {
		case <-r.closing:
			return
		case message := <-r.inbox:
			if notice, err := r.sealer.open(message.Subject, message.Data); err != nil {
				r.complain(err)
			} else {
				r.bus.deliver(strings.TrimPrefix(message.Subject, r.prefix), notice)
			}
		}
	}
}
