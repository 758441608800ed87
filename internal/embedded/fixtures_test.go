package embedded_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/internal/embedded"
)

const (
	taskQueue  = "test"
	nameSignal = "name"

	// hangLimit only turns a hang into a failure. No test asserts a speed.
	hangLimit = time.Minute
)

// greet waits for a name, lets delay pass on a timer, and has an activity greet the name.
func greet(ctx workflow.Context, delay time.Duration) (greeting string, err error) {
	var name string
	workflow.GetSignalChannel(ctx, nameSignal).Receive(ctx, &name)
	if err := workflow.Sleep(ctx, delay); err != nil {
		return "", err
	}
	ctx = workflow.WithStartToCloseTimeout(ctx, 5*time.Second)
	err = workflow.ExecuteActivity(ctx, compose, name).Get(ctx, &greeting)
	return greeting, err
}

func compose(_ context.Context, name string) (string, error) { return "hello " + name, nil }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func bounded(tb testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(tb.Context(), hangLimit)
	tb.Cleanup(cancel)
	return ctx
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	deadline, tick := time.After(hangLimit), time.Tick(2*time.Millisecond)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

func open(tb testing.TB, dir string) *embedded.Server {
	tb.Helper()
	return openWith(tb, dir, embedded.Options{})
}

func openWith(tb testing.TB, dir string, options embedded.Options) *embedded.Server {
	tb.Helper()
	server, err := embedded.Open(tb.Context(), dir, options)
	must(tb, err)
	tb.Cleanup(func() { must(tb, server.Close()) })
	return server
}

func dial(tb testing.TB, address string) client.Client {
	tb.Helper()
	c, err := client.DialContext(bounded(tb), client.Options{
		HostPort:  address,
		Namespace: embedded.Namespace,
		Logger:    sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler)),
	})
	must(tb, err)
	tb.Cleanup(c.Close)
	return c
}

func startWorker(tb testing.TB, c client.Client) worker.Worker {
	tb.Helper()
	w := worker.New(c, taskQueue, worker.Options{})
	w.RegisterWorkflow(greet)
	w.RegisterActivity(compose)
	must(tb, w.Start())
	tb.Cleanup(w.Stop)
	return w
}

func startGreeting(tb testing.TB, c client.Client, id string, delay time.Duration) client.WorkflowRun {
	tb.Helper()
	run, err := c.ExecuteWorkflow(bounded(tb), client.StartWorkflowOptions{ID: id, TaskQueue: taskQueue}, greet, delay)
	must(tb, err)
	return run
}

func sendName(tb testing.TB, c client.Client, id, name string) {
	tb.Helper()
	must(tb, c.SignalWorkflow(bounded(tb), id, "", nameSignal, name))
}

func wantGreeting(tb testing.TB, c client.Client, id, name string) {
	tb.Helper()
	ctx := bounded(tb)
	var got string
	must(tb, c.GetWorkflow(ctx, id, "").Get(ctx, &got))
	if want := "hello " + name; got != want {
		tb.Fatalf("workflow %s returned %q, want %q", id, got, want)
	}
}

func finishGreeting(tb testing.TB, c client.Client, id string) {
	tb.Helper()
	sendName(tb, c, id, "Ada")
	wantGreeting(tb, c, id, "Ada")
}

// awaitEvent returns the id of the workflow's first event of that type.
func awaitEvent(tb testing.TB, c client.Client, id string, eventType enumspb.EventType) int64 {
	tb.Helper()
	events := c.GetWorkflowHistory(bounded(tb), id, "", true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		must(tb, err)
		if event.GetEventType() == eventType {
			return event.GetEventId()
		}
	}
	tb.Fatalf("workflow %s closed without a %s event", id, eventType)
	return 0
}

func listIDs(tb testing.TB, c client.Client, query string) (ids []string) {
	tb.Helper()
	page, err := c.ListWorkflow(bounded(tb), &workflowservice.ListWorkflowExecutionsRequest{Query: query})
	must(tb, err)
	for _, execution := range page.GetExecutions() {
		ids = append(ids, execution.GetExecution().GetWorkflowId())
	}
	return ids
}

func wantMention(tb testing.TB, message string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(message, phrase) {
			tb.Errorf("%q does not mention %q", message, phrase)
		}
	}
}

// refusal returns the message with which Open refuses dir.
func refusal(tb testing.TB, dir string) string {
	tb.Helper()
	server, err := embedded.Open(tb.Context(), dir, embedded.Options{})
	if err == nil {
		must(tb, server.Close())
		tb.Fatalf("opened %q", dir)
	}
	return err.Error()
}
