package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/internal/keys"
	replaying "github.com/assent/assent/internal/replay"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func (r *rig) export() []byte {
	var file bytes.Buffer
	equal(r.t, "exporting", r.Export(r.ctx, &file), nil)
	return file.Bytes()
}

// replayExport requires that an export is signed and passes, and returns its events.
func replayExport(t testing.TB, content []byte) (events []schemas.Event) {
	t.Helper()
	file := must(export.Open(bytes.NewReader(content), must(keys.Parse([]string{testKey}))))
	_, err := replaying.Check(t.Context(), file.Runs)
	equal(t, "level and failure", []any{file.Level, err}, []any{export.Signed, nil})
	for recorded, err := range file.Runs {
		events = append(events, must(history.Decode(must(recorded, err))).Events...)
	}
	return events
}

// checkExport requires that the export replays, and holds the conversation's events.
func (r *rig) checkExport() []byte {
	r.t.Helper()
	content := r.export()
	exported := replayExport(r.t, content)
	equal(r.t, "events", string(must(json.Marshal(exported))), string(must(json.Marshal(r.events()[:len(exported)]))))
	return content
}

// keepExport writes a recording that is missing, under -record. A sticky queue is named after
// the host, so those names are left out.
func (r *rig) keepExport(path string) {
	if _, err := os.Stat(path); !*record || err == nil {
		return
	}
	runs := func(yield func(*historypb.History, error) bool) {
		for recorded, err := range export.All(r.ctx, r.client.Link(), r.WorkflowID()) {
			for _, event := range recorded.GetEvents() {
				if queue := event.GetWorkflowTaskScheduledEventAttributes().GetTaskQueue(); queue.GetNormalName() != "" {
					queue.Name = "sticky"
				}
			}
			if !yield(recorded, err) {
				return
			}
		}
	}
	var file bytes.Buffer
	equal(r.t, "recording", errors.Join(export.Write(&file, runs, r.client.Link().Keys[0]), os.MkdirAll(filepath.Dir(path), 0o755)), nil)
	equal(r.t, "writing", os.WriteFile(path, file.Bytes(), 0o644), nil)
}

func TestEveryKindOfEventExportsAndReplays(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			scenario(r)
			r.checkExport()
		})
	}
}

func TestAnExportSpansRuns(t *testing.T) {
	var b bank
	r := newRig(t)
	r.config.Temporal.Identity = "test"
	r = r.redeploy(refunder(b.refund(0)))
	proposal, run := r.propose(), r.state().Run
	for r.state().Run == run {
		for range 10 {
			_, err := r.Reject(r.ctx, &schemas.Proposal{ID: "another"})
			wantCode(t, err, schemas.CodeStale)
		}
	}
	r.approve(proposal)
	events := replayExport(t, r.checkExport())
	equal(t, "runs and receipts", []int{len(only(events, schemas.EventRunStarted)), len(only(events, schemas.EventReceipt))}, []int{2, 1})
	r.keepExport(fmt.Sprintf("testdata/exports/version-%d.jsonl", export.Version))
}

// Recorded exports stand for files that reviewers have kept. They are never recorded again.
func TestRecordedExportsOpenAndReplay(t *testing.T) {
	paths := must(filepath.Glob("testdata/exports/*.jsonl"))
	if len(paths) < export.Version {
		t.Fatal("a version has no recorded export: run with -record")
	}
	for _, path := range paths {
		equal(t, "receipts", len(only(replayExport(t, must(os.ReadFile(path))), schemas.EventReceipt)), 1)
	}
}

func TestAnExportHoldsNoUsableToken(t *testing.T) {
	var b bank
	leaky := b.refund(0)
	leaky.Receipt = func(a refundArguments, _ payment) string { return "Refunded with " + a.Token }
	quoting := b.refund(0)
	quoting.Name = "quote"
	quoting.Propose = func(context.Context, agent.User, refundArguments) (agent.Draft, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return agent.Draft{Summary: "Undo " + b.token}, nil
	}
	r := newRig(t, support(assenttest.Script(callRefund(500), assenttest.Call("quote", `{"cents": 1, "last_step": true}`), callRefund(7)), leaky, quoting))
	var tokens []string
	for range 2 {
		equal(t, "receipts", len(r.approve(r.propose()).Receipts), 1)
		tokens = append(tokens, b.token)
	}
	// With no worker, the last approval is still unspent.
	waiting := r.propose()
	r = r.redeploy()
	r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: waiting.ID})
	for _, event := range r.history("").GetEvents() {
		var input schemas.Input
		if signal := event.GetWorkflowExecutionSignaledEventAttributes(); signal != nil && testCodec.DataConverter().FromPayloads(signal.GetInput(), &input) == nil && input.Token != "" {
			tokens = append(tokens, input.Token)
		}
	}
	equal(t, "distinct tokens", len(slices.Compact(slices.Sorted(slices.Values(tokens)))), 3)

	content := r.export()
	equal(t, "receipts", len(only(replayExport(t, content), schemas.EventReceipt)), 2)
	var decoded strings.Builder
	for recorded, err := range must(export.Open(bytes.NewReader(content), nil)).Runs {
		decoded.Write(must(must(recorded, err).Marshal()))
	}
	for _, token := range tokens {
		dot := strings.LastIndexByte(token, '.')
		equal(t, "claims and signature are in the export", []bool{strings.Contains(decoded.String(), token[:dot]), strings.Contains(decoded.String(), token[dot:])}, []bool{true, false})
	}
}

func TestAForgedSignalStaysUnreadInAnExport(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	r.send("Hello")
	forged := must(converter.GetDefaultDataConverter().ToPayloads(schemas.Input{ID: "x", Kind: schemas.InputMessage, By: r.user.ID, Text: "Forged"}))
	must(r.temporal().WorkflowService().SignalWorkflowExecution(r.ctx, &workflowservice.SignalWorkflowExecutionRequest{
		Namespace: embedded.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: r.WorkflowID()}, SignalName: schemas.SignalInput, Input: forged,
	}))
	r.send("Again")
	equal(t, "the forgery is in the export", bytes.Contains(r.checkExport(), []byte("Forged")), false)
}

func TestUnstartedAndTerminatedConversationsReplay(t *testing.T) {
	r := newRig(t)
	r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Please do it."})
	equal(t, "events with no worker", len(replayExport(t, r.export())), 0)
	var b bank
	begun := make(chan struct{})
	r = r.redeploy(refunder(assenttest.WithFaults(b.refund(0), func(context.Context, func() error) error {
		close(begun)
		<-t.Context().Done()
		return errors.New("too late")
	})))
	r.submit(starter.Request{Kind: schemas.InputApprove, ProposalID: r.waitFor(schemas.EventProposed, 0).Proposal.ID})
	<-begun
	r.checkExport()
	equal(t, "terminating", r.temporal().TerminateWorkflow(r.ctx, r.WorkflowID(), "", "test"), nil)
	equal(t, "unknown writes", len(only(replayExport(t, r.export()), schemas.EventWriteUnknown)), 1)
}

func TestEveryModelRequestCanBeRebuilt(t *testing.T) {
	var answered []agent.Request
	a := support(forgetful(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		switch last := request.Messages[len(request.Messages)-1].Text; {
		case len(request.Tools) == 0 && strings.Count(last, "huge") > 200:
			return agent.Response{}, &agent.ModelError{Kind: agent.Overflow, Err: errors.New("too long")}
		case len(request.Tools) > 0 && strings.HasSuffix(last, "order?"):
			answered = append(answered, request)
			return callOrder(ctx, request, onText)
		}
		answered = append(answered, request)
		return echo(ctx, request, onText)
	}), orderTool(shipped))
	a.ContextTokens = 2000
	r := newRig(t, a)
	for _, text := range slices.Concat(slices.Repeat([]string{strings.Repeat("chatter ", 60) + "order?"}, 6),
		[]string{strings.Repeat("long ", 1000), "short"}, slices.Repeat([]string{strings.Repeat("huge ", 150)}, 6)) {
		r.send(text)
	}
	var rebuilt []agent.Request
	skipped := map[bool]bool{}
	for _, e := range r.events() {
		if e.Answer == nil && e.Compaction == nil {
			continue
		}
		before, step, err := r.Step(r.ctx, e.Seq)
		rebuilt = append(rebuilt, must(review.SentAt(must(before, err), step)).Request)
		if e.Compaction != nil {
			skipped[e.Compaction.Skipped > 0] = true
		}
	}
	equal(t, "requests", string(must(json.Marshal(rebuilt))), string(must(json.Marshal(answered))))
	equal(t, "kinds of summary: with and without their oldest messages", len(skipped), 2)
}

func TestOpenConversationsOfEveryTenantAreListed(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	other, closed := r.client.Chat(agent.User{Tenant: r.user.ID, ID: "another"}, "main"), r.client.Chat(r.user, "closed")
	for _, chat := range []*starter.Chat{closed, r.Chat, other} {
		r.ok(chat.Send(r.ctx, "Hello"))
	}
	equal(t, "closing", closed.Close(r.ctx), nil)
	r.eventually("both open ones are listed, and not the closed one", func() bool {
		ids := must(replaying.Open(r.ctx, r.client.Link()))
		return slices.Contains(ids, r.WorkflowID()) && slices.Contains(ids, other.WorkflowID()) && !slices.Contains(ids, closed.WorkflowID())
	})
}
