package tests

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func startNATS(t *testing.T, port int) *server.Server {
	s := must(server.NewServer(&server.Options{Host: "127.0.0.1", Port: port, NoSigs: true, NoSystemAccount: true}))
	s.Start()
	t.Cleanup(s.Shutdown)
	if !s.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	return s
}

// historyPolls counts a client's long polls of history.
type historyPolls struct{ open, ever atomic.Int64 }

func (p *historyPolls) countIn(config starter.Config) starter.Config {
	config.Temporal.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(
		func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			if read, ok := request.(*workflowservice.GetWorkflowExecutionHistoryRequest); ok && read.GetWaitNewEvent() {
				p.ever.Add(1)
				p.open.Add(1)
				defer p.open.Add(-1)
			}
			return invoke(ctx, method, request, reply, conn, options...)
		})}
	return config
}

// viewer holds a watch open, as an SSE client does.
type viewer struct {
	*rig
	updates chan starter.Update
}

func (r *rig) view() viewer {
	v := viewer{r, make(chan starter.Update, 1000)}
	go func() {
		defer close(v.updates)
		for update, err := range r.Watch(r.ctx, 0) {
			if err == nil {
				v.updates <- update
			}
		}
	}()
	return v
}

func (v viewer) until(what string, matches func(starter.Update) bool) {
	v.t.Helper()
	for update := range v.updates {
		if matches(update) {
			return
		}
	}
	v.t.Fatalf("the watcher never saw %s", what)
}

func (v viewer) sees(kind schemas.EventType) {
	v.t.Helper()
	v.until(string(kind), func(u starter.Update) bool { return u.Event != nil && u.Event.Type == kind })
}

func (v viewer) seesText(text string) {
	v.t.Helper()
	v.until(text, func(u starter.Update) bool { return u.Live != nil && strings.Contains(u.Live.Text, text) })
}

// dictated says each word that it is given, and ends at an empty one.
func dictated(words <-chan string) assenttest.Step {
	return func(ctx context.Context, _ agent.Request, onText func(string)) (response agent.Response, _ error) {
		for {
			select {
			case <-ctx.Done():
				return response, ctx.Err()
			case word := <-words:
				if word == "" {
					return response, nil
				}
				onText(word)
				response.Text += word
			}
		}
	}
}

func TestNATSBringsLiveTextAndSparesIdleWatchersAPoll(t *testing.T) {
	base, words := newRig(t), make(chan string, 1)
	base.config.NATS = startNATS(t, server.RANDOM_PORT).ClientURL()
	served := connect(t, base.config, base.user, support(assenttest.Script(echo, dictated(words), echo)))
	served.send("first")
	var polls historyPolls
	v := connect(t, polls.countIn(base.config), base.user).view()
	v.sees(schemas.EventTurnEnded)

	served.submit(starter.Request{Kind: schemas.InputMessage, Text: "second"})
	v.sees(schemas.EventMessage)
	equal(t, "polls while idle", polls.ever.Load(), 0)
	words <- "one "
	v.seesText("one ")

	// A silent model sends the watcher to history, which must not cost it the rest of the text.
	v.eventually("the watcher polls", func() bool { return polls.open.Load() == 1 })
	served.submit(starter.Request{Kind: schemas.InputMessage, Text: "third"})
	v.sees(schemas.EventQueued)
	words <- "two"
	v.seesText("two")
	words <- ""
	v.sees(schemas.EventTurnEnded)
	v.sees(schemas.EventTurnEnded)
	v.eventually("the poll has ended", func() bool { return polls.open.Load() == 0 })
}

func TestLosingNATSLosesNoEvent(t *testing.T) {
	var b bank
	var polls historyPolls
	base, nats := newRig(t), startNATS(t, server.RANDOM_PORT)
	base.config.NATS = nats.ClientURL()
	port := nats.Addr().(*net.TCPAddr).Port
	served := connect(t, base.config, base.user, refunder(b.refund(0)))
	proposal := served.propose()
	v := connect(t, polls.countIn(base.config), base.user).view()
	v.sees(schemas.EventProposed)

	nats.Shutdown()
	served.approve(proposal)
	v.sees(schemas.EventReceipt)
	v.eventually("the watcher polls", func() bool { return polls.open.Load() == 1 })
	startNATS(t, port)
	v.eventually("the watcher relies on NATS again", func() bool { return polls.open.Load() == 0 && v.client.Link().Informed() })
	served.propose()
	v.sees(schemas.EventProposed)
}

func TestWithoutNATSAnIdleWatcherSeesAnotherWorkersTurn(t *testing.T) {
	a := support(assenttest.Always(echo))
	watching := newRig(t, a)
	watching.send("first")
	v := watching.view()
	v.sees(schemas.EventTurnEnded)

	elsewhere := watching.config
	elsewhere.Temporal.Identity = "another process"
	connect(t, elsewhere, watching.user, a)
	watching.eventually("the other worker is noticed", func() bool { return !watching.client.Link().Informed() })
	watching.worker.Stop()
	watching.client.Link().Workers.Add(1) // As if it still ran, and never won a task.
	connect(t, elsewhere, watching.user).send("second")
	v.sees(schemas.EventTurnEnded)
}
