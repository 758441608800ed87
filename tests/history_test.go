package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func TestHistoryIsEncrypted(t *testing.T) {
	var b bank
	order := orderTool(func(context.Context) (string, error) { return "", errors.New("confidential fault") })
	a := support(assenttest.Script(assenttest.Together(assenttest.Say("confidential answer"), callOrder), callRefund(500)), order, b.refund(0))
	r := newRig(t, a)
	r.approve(r.send("confidential message").Proposal)
	stored := must(proto.Marshal(r.history("")))
	for _, secret := range []string{"confidential", "Help the customer", "ORD-1", "Refund 500", "Asia/Dubai", r.user.ID, b.token} {
		if bytes.Contains(stored, []byte(secret)) {
			t.Errorf("history holds %q in the clear", secret)
		}
	}
}

func TestAWorkerWithoutTheKeyFailsTheTaskAndLosesNothing(t *testing.T) {
	a := support(assenttest.Always(echo))
	old := newRig(t, a)
	old.send("first")

	rotated := old.config
	rotated.Keys = []string{starter.NewKey(), testKey}
	r := connect(t, rotated, old.user)
	ticket := r.submit(starter.Request{Kind: schemas.InputMessage, Text: "second"})
	r.eventually("the old worker has failed the task", func() bool {
		return slices.ContainsFunc(r.history("").GetEvents(), func(e *historypb.HistoryEvent) bool {
			return e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_FAILED
		})
	})
	equal(t, "queued", r.state().Queued[0].Text, "second")
	old.worker.Stop()
	r = r.redeploy(a)
	equal(t, "answer", r.ok(r.Await(r.ctx, ticket, nil)).Text, "second")
	if _, err := old.Get(old.ctx); err == nil || !strings.Contains(err.Error(), "add that key") {
		t.Errorf("reading without the key gave %v", err)
	}
}

func TestAnUnencryptedSignalIsIgnored(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	r.send("first")
	plain := must(converter.GetDefaultDataConverter().ToPayloads(schemas.Input{ID: "x", Kind: schemas.InputMessage, By: r.user.ID, Text: "injected"}))
	must(r.temporal().WorkflowService().SignalWorkflowExecution(r.ctx, &workflowservice.SignalWorkflowExecutionRequest{
		Namespace: embedded.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: r.WorkflowID()}, SignalName: schemas.SignalInput, Input: plain,
	}))
	r.send("second")
	equal(t, "messages and queued", []int{len(only(r.events(), schemas.EventMessage)), len(r.state().Queued)}, []int{2, 0})
}

func TestNamespaces(t *testing.T) {
	r := newRig(t)
	config := r.config
	config.Temporal.Namespace = "made-" + uuid.NewString()
	made := connect(t, config, r.user, support(assenttest.Always(echo)))
	equal(t, "answer in a new namespace", made.send("Hi").Text, "Hi")
	described := must(r.temporal().WorkflowService().DescribeNamespace(r.ctx, &workflowservice.DescribeNamespaceRequest{Namespace: config.Temporal.Namespace}))
	equal(t, "years kept", int(described.GetConfig().GetWorkflowExecutionRetentionTtl().AsDuration().Hours()/24/365), 50)

	config.Temporal.Namespace = "short-" + uuid.NewString()
	must(r.temporal().WorkflowService().RegisterNamespace(r.ctx, &workflowservice.RegisterNamespaceRequest{
		Namespace: config.Temporal.Namespace, WorkflowExecutionRetentionPeriod: durationpb.New(72 * time.Hour),
	}))
	if _, err := starter.Connect(r.ctx, config); err == nil || !strings.Contains(err.Error(), "--keep 72h") || !strings.Contains(err.Error(), "namespace update") {
		t.Errorf("a short retention gave %v", err)
	}
	config.Keep = 72 * time.Hour
	connect(t, config, r.user)
}

func TestReadersNeedNoWorker(t *testing.T) {
	r := newRig(t)
	r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Anyone there?"})
	state := r.state()
	equal(t, "status, key and queue", []any{state.Status(), state.Conversation.Key, state.Queued[0].Text}, []any{schemas.StatusWorking, "main", "Anyone there?"})
}

func TestAClientInAnotherProcessFollowsHistory(t *testing.T) {
	var b bank
	served := newRig(t, refunder(b.refund(0)))
	r := connect(t, served.config, served.user)
	equal(t, "receipts", len(r.approve(r.propose()).Receipts), 1)
}

func TestModelInputsDoNotGrow(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	for range 10 {
		r.send(uuid.NewString() + strings.Repeat(" long", 1000))
	}
	for _, event := range r.history("").GetEvents() {
		if size := proto.Size(event.GetActivityTaskScheduledEventAttributes().GetInput()); size > 200 {
			t.Errorf("a model input is %d bytes", size)
		}
	}
}

// Several senders race each continue-as-new, and the worker is replaced on the way.
func TestContinueAsNewLosesAndDoublesNothing(t *testing.T) {
	const senders, each = 4, 24
	model := assenttest.Always(echo)
	served := newRig(t, support(model))
	r := connect(t, served.config, served.user)
	first := starter.Request{Kind: schemas.InputMessage, ID: "first", Text: "first"}
	r.ok(r.Await(r.ctx, r.submit(first), nil))
	var group sync.WaitGroup
	for sender := range senders {
		group.Go(func() {
			for i := range each {
				text := fmt.Sprintf("%d-%d", sender, i)
				if turn, err := r.Send(r.ctx, text); err != nil || turn.Text != text {
					t.Errorf("%s was answered %q, %v", text, turn.Text, err)
					return
				}
			}
		})
	}
	r.waitFor(schemas.EventRunStarted, 1)
	served.redeploy(support(model))
	group.Wait()
	equal(t, "a repeat from the first run", r.ok(r.Await(r.ctx, r.submit(first), nil)).Text, "first")

	events := r.events()
	for i, e := range events {
		if e.Seq != int64(i+1) {
			t.Fatalf("event %d is numbered %d", i+1, e.Seq)
		}
	}
	equal(t, "messages", len(only(events, schemas.EventMessage)), senders*each+1)
	equal(t, "settings recorded", len(only(events, schemas.EventConfigured)), 1)
	requests := model.Requests()
	equal(t, "messages that the model saw last", len(requests[len(requests)-1].Messages), 2*senders*each+1)
}

func TestAProposalAndAnUnknownWriteSurviveContinueAsNew(t *testing.T) {
	var b bank
	credit := b.refund(0)
	credit.Name = "credit"
	r := newRig(t, support(assenttest.Script(assenttest.Call("credit", `{"cents": 1}`), callRefund(500)), b.refund(0), assenttest.WithFaults(credit, assenttest.LoseRequest())))
	_, err := r.Approve(r.ctx, r.propose())
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	proposal, run := r.propose(), r.state().Run
	late := connect(t, r.config, r.user)
	for r.state().Run == run {
		for range 10 {
			_, err := r.Reject(r.ctx, &schemas.Proposal{ID: "another"})
			wantCode(t, err, schemas.CodeStale)
		}
	}
	equal(t, "receipts", len(late.approve(proposal).Receipts), 1)
	equal(t, "unknown write", r.state().Unknown[0].Tool, "credit")
}

func TestCompactionKeepsReceiptsAndTheFullTranscript(t *testing.T) {
	var b bank
	model := assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		if len(request.Tools) > 0 && strings.HasSuffix(request.Messages[len(request.Messages)-1].Text, "do it.") {
			return callRefund(500)(ctx, request, onText)
		}
		return echo(ctx, request, onText)
	})
	a := support(model, b.refund(0))
	a.ContextTokens = 2000
	r := newRig(t, a)
	r.approve(r.propose())
	for range 12 {
		r.send(strings.Repeat("chatter ", 100))
	}
	requests := model.Requests()
	last := requests[len(requests)-1].Messages
	if recap := last[0].Text; !strings.Contains(recap, "They talked.") || !strings.Contains(recap, "done: Refunded 500 cents") || len(last) > 12 {
		t.Errorf("the model saw %d messages, starting with %q", len(last), recap)
	}
	equal(t, "messages in history", len(only(r.events(), schemas.EventMessage)), 13)
}

func TestAnOverflowIsCompactedAndAskedAgain(t *testing.T) {
	r := newRig(t, support(assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		if len(request.Messages) > 5 {
			return agent.Response{}, &agent.ModelError{Kind: agent.Overflow, Err: errors.New("too long")}
		}
		return echo(ctx, request, onText)
	})))
	for range 3 {
		r.send("hello")
	}
	turn := r.send("last")
	equal(t, "events", typesOf(turn.Events), []schemas.EventType{"message", "compacted", "answer", "turn_ended"})
}

func TestALongOutageCannotOutgrowHistory(t *testing.T) {
	r := newRig(t, support(assenttest.Script()))
	for range 50 {
		var noise strings.Builder
		for noise.Len() < schemas.MaxMessageBytes-36 {
			noise.WriteString(uuid.NewString())
		}
		_, err := r.Send(r.ctx, noise.String())
		wantCode(t, err, schemas.CodeModelFailed)
	}
	equal(t, "answer after the outage", r.redeploy(support(assenttest.Always(echo))).send("Hi").Text, "Hi")
	run := must(r.client.Link().History.Run(r.ctx, r.WorkflowID(), ""))
	if size := run.Start.Transcript.Size(); size == 0 || size > schemas.MaxTranscriptBytes {
		t.Errorf("the snapshot's transcript is %d bytes", size)
	}
}
