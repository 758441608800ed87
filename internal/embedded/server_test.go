package embedded_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/assent/assent/internal/embedded"
)

func clientWithWorker(t *testing.T) client.Client {
	t.Helper()
	c := dial(t, open(t, t.TempDir()).Address())
	startWorker(t, c)
	return c
}

func awaitListing(t *testing.T, c client.Client, query string, want ...string) {
	t.Helper()
	eventually(t, query+" lists the expected workflows", func() bool {
		return slices.Equal(slices.Sorted(slices.Values(listIDs(t, c, query))), want)
	})
}

func TestRunsAWorkflowWithTunedAndStockSettings(t *testing.T) {
	for _, test := range []struct {
		options    embedded.Options
		partitions int
	}{{embedded.Options{}, 1}, {embedded.Options{Stock: true}, 4}} {
		c := dial(t, openWith(t, t.TempDir(), test.options).Address())
		startWorker(t, c)
		startGreeting(t, c, "first", 0)
		finishGreeting(t, c, "first")

		queue, err := c.WorkflowService().ListTaskQueuePartitions(bounded(t), &workflowservice.ListTaskQueuePartitionsRequest{
			Namespace: embedded.Namespace,
			TaskQueue: &taskqueuepb.TaskQueue{Name: taskQueue},
		})
		must(t, err)
		if got := len(queue.GetWorkflowTaskQueuePartitions()); got != test.partitions {
			t.Errorf("%+v gives %d partitions, want %d", test.options, got, test.partitions)
		}
	}
}

func TestListsByPrefix(t *testing.T) {
	c := clientWithWorker(t)
	for _, id := range []string{"bob/1", "ada/1", "ada/2"} {
		startGreeting(t, c, id, 0)
	}
	awaitListing(t, c, "", "ada/1", "ada/2", "bob/1")
	awaitListing(t, c, "WorkflowId STARTS_WITH 'ada/'", "ada/1", "ada/2")
}

func TestCustomSearchAttributeWorksAtOnceAndAfterARestart(t *testing.T) {
	dir := t.TempDir()
	server := open(t, dir)
	c, ctx := dial(t, server.Address()), bounded(t)
	_, err := c.OperatorService().AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{
		Namespace:        embedded.Namespace,
		SearchAttributes: map[string]enumspb.IndexedValueType{"Owner": enumspb.INDEXED_VALUE_TYPE_KEYWORD},
	})
	must(t, err)
	for _, owner := range []string{"ada", "bob"} {
		attributes := temporal.NewSearchAttributes(temporal.NewSearchAttributeKeyKeyword("Owner").ValueSet(owner))
		_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: owner, TaskQueue: taskQueue, TypedSearchAttributes: attributes}, "greet")
		must(t, err)
	}
	awaitListing(t, c, "Owner = 'ada'", "ada")

	must(t, server.Close())
	awaitListing(t, dial(t, open(t, dir).Address()), "Owner = 'bob'", "bob")
}

func TestResetsAWorkflow(t *testing.T) {
	c := clientWithWorker(t)
	first := startGreeting(t, c, "reset", 0)
	resetPoint := awaitEvent(t, c, "reset", enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED)
	finishGreeting(t, c, "reset")

	_, err := c.ResetWorkflowExecution(bounded(t), &workflowservice.ResetWorkflowExecutionRequest{
		Namespace:                 embedded.Namespace,
		WorkflowExecution:         &commonpb.WorkflowExecution{WorkflowId: "reset", RunId: first.GetRunID()},
		WorkflowTaskFinishEventId: resetPoint,
		ResetReapplyExcludeTypes:  []enumspb.ResetReapplyExcludeType{enumspb.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL},
	})
	must(t, err)
	sendName(t, c, "reset", "Grace")
	wantGreeting(t, c, "reset", "Grace")
}

func TestDeletesOpenCompletedAndTerminatedRuns(t *testing.T) {
	c, ctx := clientWithWorker(t), bounded(t)
	doomed := []string{"completed", "open", "terminated"}
	for _, id := range append(doomed, "spared") {
		startGreeting(t, c, id, 0)
	}
	finishGreeting(t, c, "completed")
	must(t, c.TerminateWorkflow(ctx, "terminated", "", "test"))
	awaitListing(t, c, "ExecutionStatus = 'Terminated'", "terminated")

	for _, id := range doomed {
		_, err := c.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace:         embedded.Namespace,
			WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: id},
		})
		must(t, err)
	}
	for _, id := range doomed {
		eventually(t, id+" is gone", func() bool {
			_, err := c.DescribeWorkflowExecution(ctx, id, "")
			return errors.As(err, new(*serviceerror.NotFound))
		})
	}
	awaitListing(t, c, "", "spared")
}

// The stock limit is 1,200. A bare connection is used because the SDK retries a refused poll.
func TestHoldsThousandsOfLongPolls(t *testing.T) {
	const watchers = 2000
	server, ctx := open(t, t.TempDir()), bounded(t)
	c := dial(t, server.Address())
	startGreeting(t, c, "watched", 0)
	conn, err := grpc.NewClient(server.Address(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	defer func() { must(t, conn.Close()) }()

	results := make(chan error, watchers)
	for range watchers {
		go func() { results <- awaitClose(ctx, conn, "watched") }()
	}
	eventually(t, "every poll is waiting or one has ended", func() bool { return len(results) > 0 || waitingPolls() >= watchers })
	must(t, c.TerminateWorkflow(ctx, "watched", "", "test"))
	for range watchers {
		must(t, <-results)
	}
}

func awaitClose(ctx context.Context, conn *grpc.ClientConn, id string) error {
	_, err := workflowservice.NewWorkflowServiceClient(conn).GetWorkflowExecutionHistory(ctx, &workflowservice.GetWorkflowExecutionHistoryRequest{
		Namespace:              embedded.Namespace,
		Execution:              &commonpb.WorkflowExecution{WorkflowId: id},
		WaitNewEvent:           true,
		HistoryEventFilterType: enumspb.HISTORY_EVENT_FILTER_TYPE_CLOSE_EVENT,
	})
	return err
}

// waitingPolls counts the goroutines inside the frontend's history handler, which no API reports.
func waitingPolls() (count int) {
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	for stack := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(stack, "(*WorkflowHandler).GetWorkflowExecutionHistory") {
			heading, _, _ := strings.Cut(stack, " @ ")
			words := strings.Fields(heading)
			n, _ := strconv.Atoi(words[len(words)-1])
			count += n
		}
	}
	return count
}

func TestLogsToTheLoggerAndAHealthyRunHasNoErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	file, err := os.Create(path)
	must(t, err)
	defer func() { must(t, file.Close()) }()
	logger := slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug}))

	server := openWith(t, t.TempDir(), embedded.Options{Logger: logger})
	c := dial(t, server.Address())
	startWorker(t, c)
	startGreeting(t, c, "logged", 0)
	finishGreeting(t, c, "logged")
	must(t, server.Close())

	log := readFile(t, path)
	wantMention(t, log, "frontend starting")
	for line := range strings.Lines(log) {
		if !strings.Contains(line, "level=DEBUG") {
			t.Errorf("logged %s", line)
		}
	}
}

func TestCloseLeavesNoGoroutines(t *testing.T) {
	before := goleak.IgnoreCurrent()
	dir := t.TempDir()
	owner, joiner := open(t, dir), open(t, dir)
	c := dial(t, owner.Address())
	startGreeting(t, c, "open", 0)
	c.Close()
	must(t, joiner.Close())
	must(t, owner.Close())
	goleak.VerifyNone(t, before)
}

func TestCancellingTheContextAffectsOnlyTheOpening(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	owner, err := embedded.Open(ctx, dir, embedded.Options{})
	must(t, err)
	joiner, err := embedded.Open(ctx, dir, embedded.Options{})
	must(t, err)
	defer func() { must(t, joiner.Close()) }()
	cancel()

	if _, err := embedded.Open(ctx, dir, embedded.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	c := dial(t, owner.Address())
	startGreeting(t, c, "before-takeover", 0)
	must(t, owner.Close())
	startGreeting(t, c, "after-takeover", 0)
}
