package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	temporal "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/codec"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/workflows"
)

var record = flag.Bool("record", false, "record the histories that are missing from testdata")

var testCodec = must(codec.New(must(keys.Parse([]string{testKey}))))

// scenarios between them record every type of event.
var scenarios = map[string]func(*rig){
	"approved": func(r *rig) {
		var b bank
		slow := orderTool(func(context.Context) (string, error) { return "", errors.New("carrier down") })
		slow.Name, slow.Slow = "track", true
		r = r.redeploy(support(assenttest.Script(assenttest.Together(callOrder, assenttest.Call("track", `{"order": "ORD-1"}`)), callRefund(400), callRefund(500)), orderTool(shipped), slow, b.refund(0)))
		first := r.propose()
		second := r.ok(r.Reply(r.ctx, first, "Make it 500.")).Proposal
		_, err := r.Approve(r.ctx, first)
		wantCode(r.t, err, schemas.CodeStale)
		approval := starter.Request{Kind: schemas.InputApprove, ID: "click", ProposalID: second.ID}
		r.ok(r.Await(r.ctx, r.submit(approval), nil))
		r.ok(r.Await(r.ctx, r.submit(approval), nil))
		equal(r.t, "closing", r.Close(r.ctx), nil)
	},
	"reconciled": func(r *rig) {
		var b bank
		refuse := func(context.Context, func() error) error { return agent.Refuse("declined", "The bank declined.") }
		r = r.redeploy(withPolicy(refunder(assenttest.WithFaults(b.refund(time.Hour), refuse, assenttest.LoseRequest(), assenttest.LoseReply()))))
		r.send("Refund me.")
		r.send("Try again.")
	},
	"unknown": func(r *rig) {
		var b bank
		r = r.redeploy(refunder(assenttest.WithFaults(b.refund(0), assenttest.LoseRequest())))
		proposal := r.propose()
		_, err := r.Approve(r.ctx, proposal)
		wantCode(r.t, err, schemas.CodeOutcomeUnknown)
		equal(r.t, "resolving", r.As("operator").Resolve(r.ctx, proposal.ID, false, "Not on the statement."), nil)
	},
	"cancelled-and-compacted": func(r *rig) {
		tooLong := assenttest.Fail(&agent.ModelError{Kind: agent.Overflow, Err: errors.New("too long")})
		r = r.redeploy(support(assenttest.Script(assenttest.Together(assenttest.Say("Once"), assenttest.Hang()), tooLong, echo, echo)))
		var interruption starter.Ticket
		r.stream(r.submit(starter.Request{Kind: schemas.InputMessage, Text: "A story"}), func(string) {
			interruption = r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Hello", Interrupt: true})
		})
		r.ok(r.Await(r.ctx, interruption, nil))
	},
	"fallback-and-notified": func(r *rig) {
		a := support(assenttest.Script())
		a.Fallback = assenttest.Always(echo)
		a.Listeners = []agent.Listener{{Name: "log", Notify: func(context.Context, schemas.Notification) error { return nil }}}
		r.redeploy(a).send("Hello")
	},
	"escalated-and-held": func(r *rig) {
		var b bank
		r = r.redeploy(supervised(b.refund(0)))
		proposal := r.approve(r.propose()).Escalated
		equal(r.t, "pausing", r.client.PauseWrites(r.ctx, "refund", "operator", "An audit."), nil)
		r.ok(r.AsRole("lead", "supervisor").Approve(r.ctx, proposal))
		equal(r.t, "resuming", r.client.ResumeWrites(r.ctx, "refund"), nil)
		r.waitFor(schemas.EventReceipt, 0)
	},
	"tagged": func(r *rig) { r.redeploy(clerk()).send("order ORD-1") },
	"reset": func(r *rig) {
		var b bank
		r = r.redeploy(refunder(b.refund(0)))
		before := r.approve(r.propose()).Events
		r.reset(r.completedTasks()[2])
		r.waitFor(schemas.EventTurnEnded, before[len(before)-1].Seq)
	},
}

// TestScenariosReplay replays fresh histories, and with -record keeps them.
func TestScenariosReplay(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.config.Temporal.Identity = "test"
			scenario(r)
			recorded := r.history("")
			replay(t, recorded)
			path := filepath.Join("testdata", name+".history.json")
			if _, err := os.Stat(path); *record && err != nil {
				text := must(temporalproto.CustomJSONMarshalOptions{}.Marshal(recorded))
				equal(t, "writing", os.WriteFile(path, bytes.ReplaceAll(text, []byte(`"`+must(os.Hostname())+":"), []byte(`"test:`)), 0o644), nil)
				equal(t, "writing", os.WriteFile(eventsPath(path), decode(t, recorded), 0o644), nil)
			}
		})
	}
}

// Recorded histories stand for conversations that users have open. If one stops replaying, put
// the change behind workflow.GetVersion; if its events differ, the stored format has changed.
func TestRecordedHistoriesReplayAndDecode(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.history.json"))
	if len(paths) < len(scenarios) {
		t.Fatalf("%d scenarios have %d histories: run with -record", len(scenarios), len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			recorded := must(client.HistoryFromJSON(bytes.NewReader(must(os.ReadFile(path))), client.HistoryJSONOptions{}))
			replay(t, recorded)
			equal(t, "events", string(decode(t, recorded)), string(must(os.ReadFile(eventsPath(path)))))
		})
	}
}

func eventsPath(historyPath string) string {
	return strings.TrimSuffix(historyPath, ".history.json") + ".events.jsonl"
}

func replay(t *testing.T, recorded *historypb.History) {
	replayer := must(temporal.NewWorkflowReplayerWithOptions(temporal.WorkflowReplayerOptions{
		DataConverter: testCodec.DataConverter(), FailureConverter: testCodec.FailureConverter(),
	}))
	replayer.RegisterWorkflowWithOptions(workflows.Workflow{}.Conversation, workflow.RegisterOptions{Name: schemas.WorkflowConversation})
	original := workflow.Execution{ID: recorded.GetEvents()[0].GetWorkflowExecutionStartedEventAttributes().GetWorkflowId()}
	logger := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	equal(t, "replay", replayer.ReplayWorkflowHistoryWithOptions(logger, recorded, temporal.ReplayWorkflowHistoryOptions{OriginalExecution: original}), nil)
}

func decode(t *testing.T, recorded *historypb.History) []byte {
	var run history.Run
	for _, event := range recorded.GetEvents() {
		equal(t, "decoding", run.Add(testCodec.DataConverter(), event), nil)
	}
	var lines bytes.Buffer
	for _, e := range run.Events {
		equal(t, "encoding", json.NewEncoder(&lines).Encode(e), nil)
	}
	return lines.Bytes()
}

// decryptedHistory returns the text of every payload in the current run.
func (r *rig) decryptedHistory() string {
	var text strings.Builder
	equal(r.t, "decrypting", proxy.VisitPayloads(r.ctx, r.history(""), proxy.VisitPayloadsOptions{
		SkipSearchAttributes: true,
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
			opened, err := testCodec.Decode(payloads)
			for _, payload := range opened {
				text.Write(payload.GetData())
			}
			return payloads, err
		},
	}), nil)
	return text.String()
}
