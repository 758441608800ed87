package tests

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/starter"
)

// forgetful is a model that keeps no record of its requests.
type forgetful assenttest.Step

func (forgetful) Name() string { return "forgetful" }

func (f forgetful) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	return f(ctx, request, onText)
}

// BenchmarkTwoThousandTurns holds one conversation for 2,000 turns, with three senders racing every
// continue-as-new and a new worker every 500 turns. It then times further turns, alternating with
// turns 11 to 30 of new conversations, so that the machine's noise falls on both alike.
func BenchmarkTwoThousandTurns(b *testing.B) {
	const turns, senders, restarts = 2000, 3, 4
	for b.Loop() {
		a := support(forgetful(echo))
		r := newRig(b, a)
		for round := range restarts {
			r = r.redeploy(a)
			var next atomic.Int32
			var group sync.WaitGroup
			for range senders {
				group.Go(func() {
					for i := next.Add(1); i <= turns/restarts; i = next.Add(1) {
						text := fmt.Sprintf("Message %d of round %d", i, round)
						equal(b, "answer", must(r.Send(r.ctx, text)).Text, text)
					}
				})
			}
			group.Wait()
		}
		r = r.redeploy(a)
		distinct := map[string]bool{}
		messages := only(r.events(), schemas.EventMessage)
		for _, e := range messages {
			distinct[e.Message.Text] = true
		}
		equal(b, "messages, and distinct ones", []int{len(messages), len(distinct)}, []int{turns, turns})

		var young, old turnCosts
		for i := range 10 {
			fresh := *r
			fresh.Chat = r.client.Chat(r.user, strconv.Itoa(i))
			for turn := 1; turn <= 30; turn++ {
				if turn <= 10 {
					fresh.send("Another ordinary message")
					continue
				}
				young.measure(&fresh)
				old.measure(r)
			}
		}
		b.ReportMetric(medianMilliseconds(old.times), "turn-2000-ms")
		b.ReportMetric(medianMilliseconds(old.times)/medianMilliseconds(young.times), "time-ratio")
		b.ReportMetric(old.medianBytes(), "turn-2000-bytes")
		b.ReportMetric(old.medianBytes()/young.medianBytes(), "bytes-ratio")
		b.ReportMetric(r.allHistoryBytes()/float64(turns+len(old.times)), "bytes/turn-with-snapshots")
	}
}

type turnCosts struct {
	times []time.Duration
	bytes []int
}

func (c *turnCosts) measure(r *rig) {
	before := r.history("")
	started := time.Now()
	r.send("Another ordinary message")
	c.times = append(c.times, time.Since(started))
	if after := r.history(""); len(after.GetEvents()) > len(before.GetEvents()) {
		c.bytes = append(c.bytes, proto.Size(after)-proto.Size(before))
	}
}

func (c *turnCosts) medianBytes() float64 {
	slices.Sort(c.bytes)
	return float64(c.bytes[len(c.bytes)/2])
}

func (r *rig) allHistoryBytes() (total float64) {
	for _, e := range only(r.events(), schemas.EventRunStarted) {
		total += float64(proto.Size(r.history(e.Run.ID)))
	}
	return total
}

// BenchmarkStreamedToken times a token from the model's hands to an SSE client's.
func BenchmarkStreamedToken(b *testing.B) {
	tokens := make(chan string)
	defer close(tokens)
	r := newRig(b, support(forgetful(func(_ context.Context, _ agent.Request, onText func(string)) (agent.Response, error) {
		for token := range tokens {
			onText(token)
		}
		return agent.Response{}, nil
	})))
	api := r.serve()
	api.expect(202, "POST /main/messages", hello)
	stream := api.stream("main", 0)
	defer stream.Close()
	var times []time.Duration
	for b.Loop() {
		started := time.Now()
		tokens <- "a"
		equal(b, "event", stream.until("text").name, "text")
		times = append(times, time.Since(started))
	}
	b.ReportMetric(medianMilliseconds(times), "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

// countPolls makes a client count the history polls that it has open.
func countPolls(config *starter.Config) *atomic.Int32 {
	var open atomic.Int32
	count := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if read, ok := request.(*workflowservice.GetWorkflowExecutionHistoryRequest); ok && read.GetWaitNewEvent() {
			open.Add(1)
			defer open.Add(-1)
		}
		return invoke(ctx, method, request, reply, conn, options...)
	}
	config.Temporal.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(count)}
	return &open
}

// BenchmarkIdleStreams opens one SSE client on each of 5,000 idle conversations. The memory is that
// of both ends of each connection, since they share the process.
func BenchmarkIdleStreams(b *testing.B) {
	const clients = 5000
	for b.Loop() {
		a := support(forgetful(echo))
		r := newRig(b, a)
		r.ctx = b.Context()
		var next atomic.Int32
		var group sync.WaitGroup
		for range 16 {
			group.Go(func() {
				for i := next.Add(1) - 1; i < clients; i = next.Add(1) - 1 {
					must(r.client.Chat(r.user, fmt.Sprint(i)).Send(r.ctx, "hello"))
				}
			})
		}
		group.Wait()
		polls := countPolls(&r.config)
		r = r.redeploy(a)
		r.ctx = b.Context()
		api := r.serve(func(c *server.Config) { c.RequestsPerMinute, c.OpenRequests = 2*clients, 2*clients })
		before := memoryInUse()
		streams := make([]eventStream, clients)
		for i := range streams {
			streams[i] = api.stream(strconv.Itoa(i), 0)
			streams[i].until("turn_ended")
		}
		b.ReportMetric((memoryInUse()-before)/clients/1000, "kB/client")
		b.ReportMetric(float64(polls.Load()), "open-polls")
		for _, stream := range streams {
			stream.Close()
		}
	}
}

func memoryInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}
