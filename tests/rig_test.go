package tests

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

// testKey is fixed so that recorded histories can be read.
const testKey = "YXNzZW50IHRlc3Qga2V5OiBwcm90ZWN0cyBub25lISE="

// patience is how long a test waits before it gives up. It measures nothing.
const patience = 2 * time.Minute

var serverAddress string

func TestMain(m *testing.M) {
	if os.Getenv(victimVariable) != "" {
		log.Fatal(runVictim())
	}
	os.Exit(runWithServer(m))
}

func runWithServer(m *testing.M) int {
	dir, err := os.MkdirTemp("", "assent-tests")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	server, err := embedded.Open(context.Background(), dir, embedded.Options{})
	if err != nil {
		log.Print(err)
		return 1
	}
	defer server.Close()
	serverAddress = server.Address()
	return m.Run()
}

// rig is one user's conversation, on a task queue of its own.
type rig struct {
	*starter.Chat
	t      testing.TB
	ctx    context.Context
	config starter.Config
	client *starter.Client
	worker *worker.Worker
	user   agent.User
}

func configFor(address, queue string) starter.Config {
	return starter.Config{Keys: []string{testKey}, Temporal: client.Options{HostPort: address}, TaskQueue: queue, Logger: slog.New(slog.DiscardHandler)}
}

// newRig starts a worker if there are agents.
func newRig(t testing.TB, agents ...agent.Agent) *rig {
	t.Helper()
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	id := uuid.NewString()
	return connect(t, configFor(serverAddress, id), agent.User{ID: "user-" + id, Profile: agent.Profile{"timezone": "Asia/Dubai", "latitude": "25.2", "longitude": "55.3"}}, agents...)
}

func connect(t testing.TB, config starter.Config, user agent.User, agents ...agent.Agent) *rig {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	r := &rig{t: t, ctx: ctx, config: config, user: user}
	r.client = must(starter.Connect(ctx, config))
	t.Cleanup(r.client.Close)
	r.Chat = r.client.Chat(user, "main")
	if len(agents) > 0 {
		r.worker = must(worker.Start(r.client, agents...))
		t.Cleanup(r.worker.Stop)
	}
	return r
}

// redeploy replaces the client and the worker, with nothing cached.
func (r *rig) redeploy(agents ...agent.Agent) *rig {
	if r.worker != nil {
		r.worker.Stop()
	}
	return connect(r.t, r.config, r.user, agents...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ok(turn starter.Turn, err error) starter.Turn {
	r.t.Helper()
	if err != nil {
		r.t.Fatalf("the turn failed: %v\nevents: %v", err, typesOf(turn.Events))
	}
	return turn
}

func (r *rig) send(text string) starter.Turn {
	r.t.Helper()
	return r.ok(r.Send(r.ctx, text))
}

func (r *rig) propose() *schemas.Proposal {
	r.t.Helper()
	turn := r.send("Please do it.")
	if turn.Proposal == nil {
		r.t.Fatalf("no proposal: %v %+v", typesOf(turn.Events), results(turn.Events))
	}
	return turn.Proposal
}

func (r *rig) approve(proposal *schemas.Proposal) starter.Turn {
	r.t.Helper()
	return r.ok(r.Approve(r.ctx, proposal))
}

func (r *rig) submit(request starter.Request) starter.Ticket {
	return must(r.Submit(r.ctx, request))
}

func (r *rig) events() []schemas.Event { return must(r.Events(r.ctx, 0)) }

func (r *rig) state() starter.Conversation { return must(r.Get(r.ctx)) }

// waitFor returns the first event of a type that is numbered above after.
func (r *rig) waitFor(kind schemas.EventType, after int64) schemas.Event {
	r.t.Helper()
	for update, err := range r.Watch(r.ctx, after) {
		if err != nil {
			break
		}
		if update.Event != nil && update.Event.Type == kind {
			return *update.Event
		}
	}
	r.t.Fatalf("no %s event came", kind)
	return schemas.Event{}
}

func (r *rig) temporal() client.Client { return r.client.Link().Client }

// signal sends an input as it is, which no honest client would.
func (r *rig) signal(input schemas.Input) (starter.Turn, error) {
	input.ID = uuid.NewString()
	after := r.state().Seq
	if err := r.temporal().SignalWorkflow(r.ctx, r.WorkflowID(), "", schemas.SignalInput, input); err != nil {
		return starter.Turn{}, err
	}
	return r.As(input.By).Await(r.ctx, starter.Ticket{ID: input.ID, After: after}, nil)
}

func (r *rig) history(run string) *historypb.History {
	history := &historypb.History{}
	for events := r.temporal().GetWorkflowHistory(r.ctx, r.WorkflowID(), run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		history.Events = append(history.Events, must(events.Next()))
	}
	return history
}

// completedTasks returns the ids of the history events that a reset can go back to.
func (r *rig) completedTasks() (ids []int64) {
	for _, event := range r.history("").GetEvents() {
		if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			ids = append(ids, event.GetEventId())
		}
	}
	return ids
}

func (r *rig) reset(task int64, exclude ...enums.ResetReapplyExcludeType) {
	must(r.temporal().ResetWorkflowExecution(r.ctx, &workflowservice.ResetWorkflowExecutionRequest{
		Namespace: embedded.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: r.WorkflowID()},
		WorkflowTaskFinishEventId: task, RequestId: uuid.NewString(), Reason: "test", ResetReapplyExcludeTypes: exclude,
	}))
}

// eventually polls a condition that no event announces.
func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	for tick := time.Tick(20 * time.Millisecond); !holds(); {
		select {
		case <-r.ctx.Done():
			r.t.Fatalf("gave up waiting until %s", what)
		case <-tick:
		}
	}
}

func typesOf(events []schemas.Event) (types []schemas.EventType) {
	for _, e := range events {
		types = append(types, e.Type)
	}
	return types
}

func only(events []schemas.Event, kind schemas.EventType) []schemas.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e schemas.Event) bool { return e.Type != kind })
}

// results gives each tool result's error code, or "ok".
func results(events []schemas.Event) (codes []string) {
	for _, e := range only(events, schemas.EventToolResult) {
		if e.Result.Error == nil {
			codes = append(codes, "ok")
		} else {
			codes = append(codes, string(e.Result.Error.Code))
		}
	}
	return codes
}

// reports gives what each attempt and lookup showed, such as "execute unknown".
func reports(events []schemas.Event) (lines []string) {
	for _, e := range only(events, schemas.EventWriteReported) {
		lines = append(lines, map[bool]string{false: "execute ", true: "lookup "}[e.Report.Lookup]+string(e.Report.Outcome))
	}
	return lines
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func wantCode(t testing.TB, err error, code schemas.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got the error %v, want one with the code %s", err, code)
	}
}
