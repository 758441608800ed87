package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/observe"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

// observed is a process, with all that it has told the outside.
type observed struct {
	*rig
	spans    *tracetest.SpanRecorder
	registry *prometheus.Registry
	log      *sharedBuffer
}

type sharedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *sharedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// observed replaces the rig's process with an observed one.
func (r *rig) observed(a agent.Agent) observed {
	o := observed{spans: tracetest.NewSpanRecorder(), registry: prometheus.NewRegistry(), log: &sharedBuffer{}}
	r.config.Logger = slog.New(slog.NewTextHandler(o.log, nil))
	o.rig = r.redeploy()
	config := observe.Config{Traces: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(o.spans)), Metrics: o.registry, Logger: r.config.Logger}
	equal(r.t, "attaching", observe.Attach(o.client, config), nil)
	o.worker = must(worker.Start(o.client, a))
	r.t.Cleanup(o.worker.Stop)
	return o
}

func (o observed) scrape() string {
	page := httptest.NewRecorder()
	promhttp.HandlerFor(o.registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequestWithContext(o.ctx, http.MethodGet, "/", nil))
	return page.Body.String()
}

// value returns a series's value, or -1 if it is absent.
func (o observed) value(series string) float64 {
	_, rest, found := strings.Cut(o.scrape(), "\n"+series+" ")
	if !found {
		return -1
	}
	number, _, _ := strings.Cut(rest, "\n")
	return must(strconv.ParseFloat(number, 64))
}

func (o observed) shows(want map[string]float64) {
	o.t.Helper()
	for series, value := range want {
		equal(o.t, series, o.value(series), value)
	}
}

func (o observed) reaches(series string, want float64) {
	o.t.Helper()
	o.eventually(fmt.Sprint(series, " is ", want), func() bool { return o.value(series) == want })
}

// names gives each span's name and error type, sorted.
func (o observed) names() (names []string) {
	for _, span := range o.spans.Ended() {
		name := span.Name()
		for _, attribute := range span.Attributes() {
			if attribute.Key == "error.type" {
				name += ": " + attribute.Value.AsString()
			}
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

func TestATurnKeepsItsTraceAndIsCountedOnceAcrossAReplay(t *testing.T) {
	a := support(assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		response, err := callRefund(500)(ctx, request, onText)
		response.Usage = schemas.Usage{Input: 100, Cached: 40, Output: 7}
		return response, err
	}), (&bank{}).refund(0))
	first := newRig(t).observed(a)
	proposal := first.propose()
	second := first.observed(a)
	second.approve(proposal)

	equal(t, "the first process's spans", first.names(), []string{"chat scripted", "invoke_agent", "propose refund"})
	equal(t, "the second's", second.names(), []string{"approve", "execute_tool refund"})
	turn := first.spans.Started()[0].SpanContext()
	for _, span := range slices.Concat(first.spans.Started()[1:], second.spans.Started()) {
		equal(t, "the parent of "+span.Name(), fmt.Sprint(span.Parent().TraceID(), span.Parent().SpanID()), fmt.Sprint(turn.TraceID(), turn.SpanID()))
	}
	const tokens = `assent_model_tokens_total{agent="support",model="scripted",type=`
	first.shows(map[string]float64{
		tokens + `"input"}`: 100, tokens + `"cached"}`: 40, tokens + `"output"}`: 7,
		`assent_proposals_total{state="proposed"}`: 1, `assent_turns_total{outcome="completed"}`: 0, `assent_response_seconds_count{after="message"}`: 1,
	})
	second.shows(map[string]float64{
		tokens + `"input"}`: -1, `assent_proposals_total{state="proposed"}`: 0, `assent_proposals_total{state="approved"}`: 1,
		`assent_turns_total{outcome="completed"}`: 1, `assent_writes_total{outcome="done"}`: 1,
		`assent_response_seconds_count{after="message"}`: -1, `assent_response_seconds_count{after="approval"}`: 1,
	})

	second.ok(second.Reject(second.ctx, second.propose()))
	second.shows(map[string]float64{
		`assent_proposals_total{state="rejected"}`: 1, `assent_turns_total{outcome="declined"}`: 1, `assent_response_seconds_count{after="message"}`: 1,
	})
}

func TestAWaitThatOutlivesItsWorkerIsMeasuredFromItsMessage(t *testing.T) {
	model := assenttest.Script(assenttest.Hang())
	first := newRig(t).observed(support(model))
	first.submit(starter.Request{Kind: schemas.InputMessage, Text: "Hello"})
	first.eventually("the model is asked", func() bool { return len(model.Requests()) == 1 })
	second := first.observed(support(assenttest.Script(assenttest.Say("Hello."))))
	ended := second.waitFor(schemas.EventTurnEnded, 0)
	second.reaches(`assent_response_seconds_count{after="message"}`, 1)
	sent := only(second.events(), schemas.EventMessage)[0].Message.SentAt
	second.shows(map[string]float64{`assent_response_seconds_sum{after="message"}`: ended.Time.Sub(sent).Seconds()})
}

func TestWaitsForStaffAreCountedAfterARestart(t *testing.T) {
	const forOperator, forSecond = `assent_conversations_waiting{for="operator"}`, `assent_conversations_waiting{for="second_approver"}`
	refund := (&bank{}).refund(0)
	refund.Lookup = nil
	refund.Execute = func(context.Context, agent.Operation, refundArguments) (payment, error) {
		return payment{}, errors.New("private: the line dropped")
	}
	first := newRig(t).observed(supervised(refund))
	proposal := first.propose()
	first.approve(proposal)
	second := first.observed(supervised(refund))
	second.reaches(forSecond, 1)
	_, err := second.AsRole("lead", "supervisor").Approve(second.ctx, proposal)
	wantCode(t, err, schemas.CodeOutcomeUnknown)
	second.shows(map[string]float64{`assent_writes_total{outcome="unknown"}`: 1, `assent_turns_total{outcome="unknown"}`: 1})
	equal(t, "spans", second.names(), []string{"approve", "execute_tool refund: outcome_unknown", "lookup refund: outcome_unknown"})
	equal(t, "alarms in the log", strings.Count(second.log.String(), "level=ERROR msg=write_unknown conversation="+second.WorkflowID()), 1)
	second.keepsPrivate()

	third := second.observed(supervised(refund))
	third.reaches(forOperator, 1)
	third.shows(map[string]float64{forSecond: 0, "assent_index_up": 1})
	equal(t, "resolving", third.Resolve(third.ctx, proposal.ID, false, "The bank says so."), nil)
	third.reaches(forOperator, 0)
	third.worker.Stop()
	third.temporal().Close()
	third.shows(map[string]float64{forOperator: -1, "assent_index_up": 0})
}

func (o observed) keepsPrivate() {
	o.t.Helper()
	told := fmt.Sprintf("%+v", tracetest.SpanStubsFromReadOnlySpans(o.spans.Ended())) + o.scrape() + o.log.String()
	for _, span := range o.spans.Ended() {
		for _, attribute := range span.Attributes() {
			told += attribute.Value.AsString()
		}
	}
	if strings.Contains(told, "private") || strings.Contains(told, o.user.ID) {
		o.t.Errorf("something private was told:\n%s", told)
	}
}

func TestTelemetryHoldsNothingThatUsersModelsOrToolsWrote(t *testing.T) {
	type query struct {
		Text string `json:"text"`
	}
	received := make(chan string, 8)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		received <- r.Header.Get("traceparent") + r.Header.Get("tracestate")
		w.WriteHeader(http.StatusForbidden)
	}))
	defer provider.Close()
	search := agent.Read("search", "Searches.", func(ctx context.Context, _ agent.User, q query) (query, error) {
		request := must(http.NewRequestWithContext(ctx, http.MethodGet, provider.URL+"/private?key="+q.Text, nil))
		response, err := (&http.Client{Transport: observe.Transport(nil)}).Do(request)
		if err != nil {
			return q, err
		}
		defer response.Body.Close()
		return q, agent.Refuse("private_code", "No %s.", q.Text)
	})
	o := newRig(t).observed(support(assenttest.Script(
		assenttest.Fail(errors.New("cannot answer private words")),
		assenttest.Together(assenttest.Call("private_tool", "{}"), assenttest.Call("search", `{"text":"private"}`)),
		assenttest.Say("A private answer."),
	), search))
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	api := o.serve()
	api.as(auth.Principal{ID: "private", Role: auth.User, ExpiresAt: time.Unix(1, 0)}).expect(http.StatusUnauthorized, "GET /private", "")
	api.expect(http.StatusOK, "POST /private-key/messages?wait=true", `{"text":"A private question."}`, "traceparent", "00-"+traceID+"-b7ad6b7169203331-01", "tracestate", "private=1")

	want := []string{
		"GET: 403", "POST /v1/conversations/{key}/messages", "chat scripted", "chat scripted", "chat scripted: error",
		"execute_tool _unknown: unknown_tool", "execute_tool search: refused", "invoke_agent",
	}
	o.eventually("the request's span ends", func() bool { return len(o.names()) >= len(want) })
	equal(t, "spans", o.names(), want)
	for _, span := range o.spans.Ended() {
		if equal(t, "the trace of "+span.Name(), span.SpanContext().TraceID().String(), traceID); span.Name() == "GET" {
			equal(t, "what the provider was sent", <-received, fmt.Sprintf("00-%s-%s-01", traceID, span.SpanContext().SpanID()))
		}
	}
	o.shows(map[string]float64{`assent_tool_call_seconds_count{agent="support",outcome="unknown_tool",step="read",tool="_unknown"}`: 1})
	o.keepsPrivate()
}

func TestTheLogSaysWhyANotificationFailed(t *testing.T) {
	a := support(assenttest.Script(assenttest.Say("Hello.")))
	a.Listeners = []agent.Listener{{Name: "pager", Notify: func(context.Context, schemas.Notification) error { return errors.New("the pager answered 401") }}}
	o := newRig(t).observed(a)
	o.send("Hello")
	o.eventually("the cause is logged", func() bool { return strings.Contains(o.log.String(), "the pager answered 401") })
}

func TestAttachingAfterTheWorkerIsRefused(t *testing.T) {
	r := newRig(t, support(assenttest.Script()))
	if err := observe.Attach(r.client, observe.Config{}); err == nil || !strings.Contains(err.Error(), "before worker.Start") {
		t.Errorf("got %v", err)
	}
}
