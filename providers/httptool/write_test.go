package httptool_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/providers/httptool"
	"github.com/assent/assent/providers/toolspec"
)

var noArguments = json.RawMessage(`{}`)

func refund(base string) httptool.Tool {
	return httptool.Tool{
		Name: "refund", Description: "Refunds.",
		Request: httptool.Request{Method: "POST", URL: base + "/refunds", Headers: map[string]string{"X-Shop": "north"}},
		Write: httptool.Write{
			IdempotencyHeader: "Idempotency-Key", DedupesFor: time.Hour, PendingID: "job",
			Lookup: &httptool.Lookup{Request: httptool.Request{URL: base + "/refunds/{@operation}"}},
		},
	}
}

func stateIs(states ...string) toolspec.Condition {
	return toolspec.Condition{"state": {OneOf: states}}
}

func byState(tool *httptool.Tool) {
	tool.DoneWhen, tool.PendingWhen, tool.FailedWhen = stateIs("paid"), stateIs("queued"), stateIs("failed")
}

func TestWhatAWriteAndItsLookupMakeOfReplies(t *testing.T) {
	search := func(tool *httptool.Tool) { tool.Lookup.Found = "data" }
	huge := `"` + strings.Repeat("x", httptool.MaxReplyBytes) + `"`
	for _, c := range []struct {
		status          int
		body            string
		change          func(*httptool.Tool)
		execute, lookup string
	}{
		{201, `{"id": 1}`, nil, "done", "done"},
		{204, ``, nil, "done", "absent"},
		{200, `{}`, nil, "done", "absent"},
		{200, `{"found": false, "data": [], "count": 0}`, nil, "done", "absent"},
		{200, `null`, nil, "done", "absent"},
		{200, `[]`, nil, "done", "absent"},
		{200, `false`, nil, "done", "unknown"},
		{200, huge, nil, "done", "unknown"},
		{200, `<!DOCTYPE html><title>Sign in</title>`, nil, "unknown", "unknown"},
		{202, `{"job": 41}`, nil, "pending 41", "pending 41"},
		{207, `{"id": 1}`, nil, "unknown", "unknown"},
		{303, ``, nil, "unknown", "unknown"},
		{307, ``, nil, "unknown", "unknown"},
		{400, ``, nil, "refused", "unknown"},
		{401, ``, nil, "refused", "unknown"},
		{404, ``, nil, "refused", "absent"},
		{408, ``, nil, "unknown", "unknown"},
		{409, ``, nil, "refused", "unknown"},
		{429, ``, nil, "refused", "unknown"},
		{499, ``, nil, "unknown", "unknown"},
		{500, ``, nil, "unknown", "unknown"},
		{503, `{"state": "failed"}`, byState, "unknown", "unknown"},
		{200, `{"state": "paid"}`, byState, "done", "done"},
		{200, `{"state": "queued", "job": "j"}`, byState, "pending j", "pending j"},
		{200, `{"state": "failed"}`, byState, "refused", "refused"},
		{200, `{"state": "odd"}`, byState, "unknown", "unknown"},
		{200, huge, func(tool *httptool.Tool) { tool.FailedWhen = stateIs("failed") }, "unknown", "unknown"},
		{200, `{"data": []}`, search, "done", "absent"},
		{200, `{"data": [{"key": "another"}]}`, search, "done", "unknown"},
		{200, `{"data": [{"key": "another"}, {"meta": {"key": "` + operation.ID + `"}}]}`, search, "done", "done"},
	} {
		s := serve(t, answers(c.status, c.body))
		tool := refund(s.URL)
		if c.change != nil {
			c.change(&tool)
		}
		handler := compile(t, tool)
		_, executed := handler.Execute(t.Context(), operation, noArguments)
		_, found := handler.Lookup(t.Context(), operation, noArguments)
		if outcome(executed) != c.execute || outcome(found) != c.lookup || len(s.requests()) != 2 {
			t.Errorf("%d %.60s gave %s and %s in %d requests, want %s and %s", c.status, c.body, outcome(executed), outcome(found), len(s.requests()), c.execute, c.lookup)
		}
	}
}

func TestAWriteIsSentOnceWhenItsConnectionDrops(t *testing.T) {
	for _, method := range []string{"POST", "DELETE", "GET"} {
		s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Idempotency-Key") == operation.ID {
				panic(http.ErrAbortHandler)
			}
		})
		tool := refund(s.URL)
		tool.Kind, tool.Request.Method = "write", method
		handler := compile(t, tool)
		// An ordinary transport would keep this connection, and replay the next request when it drops.
		if _, err := handler.Execute(t.Context(), agent.Operation{ID: "earlier"}, noArguments); err != nil {
			t.Fatal(err)
		}
		if _, err := handler.Execute(t.Context(), operation, noArguments); outcome(err) != "unknown" || len(s.requests()) != 2 {
			t.Errorf("%s: got %v, and the write was sent %d times", method, err, len(s.requests())-1)
		}
	}
}

func TestOnlyAWriteThatNeverConnectedIsRefused(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) { giveUp(); <-r.Context().Done() })
	handler := compile(t, refund(s.URL))
	if _, err := handler.Execute(ctx, operation, noArguments); outcome(err) != "unknown" {
		t.Errorf("a stalled write gave %v", err)
	}
	s.Close()
	if _, err := handler.Execute(t.Context(), operation, noArguments); outcome(err) != "refused" {
		t.Errorf("a closed port gave %v", err)
	}
}

func TestAWriteWithALookupConforms(t *testing.T) {
	var mu sync.Mutex
	refunds := map[string]bool{}
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Method == http.MethodPost {
			refunds[r.Header.Get("Idempotency-Key")] = true
		} else if !refunds[strings.TrimPrefix(r.URL.Path, "/refunds/")] {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write([]byte(`{"id": 1}`))
	})
	effects := func() int { mu.Lock(); defer mu.Unlock(); return len(refunds) }
	if err := assenttest.CheckWrite(t.Context(), assenttest.WriteCase{Tool: refund(s.URL), User: customer, Arguments: "{}", Effects: effects}); err != nil {
		t.Error(err)
	}
}

func TestALookupHasTheWritesHeadersOnlyAtItsOrigin(t *testing.T) {
	shop, other := serve(t, answers(404, "")), serve(t, answers(404, ""))
	for s, want := range map[*server]string{shop: "north /jobs/41", other: " /jobs/41"} {
		tool := refund(shop.URL)
		tool.Lookup.URL = s.URL + "/jobs/{@pending}"
		handler := compile(t, tool)
		if _, err := handler.Lookup(t.Context(), operation, noArguments); outcome(err) != "unknown" {
			t.Errorf("with no id of the server's, the lookup gave %v", err)
		}
		_, _ = handler.Lookup(t.Context(), agent.Operation{ID: operation.ID, ProviderID: "41"}, noArguments)
		if r := s.requests()[0]; r.Header.Get("X-Shop")+" "+r.RequestURI != want {
			t.Errorf("got %s with %v, want %s", r.RequestURI, r.Header, want)
		}
	}
}

func TestTheProposalShowsEveryArgument(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		map[string]http.HandlerFunc{
			"/orders/1": answers(200, `{"total": 80}`), "/orders/2": answers(404, "no such order"), "/orders/3": answers(200, "{}"), "/refunds": answers(200, `{"id": "R1"}`),
		}[r.URL.Path](w, r)
	})
	tool := refund(s.URL)
	tool.Parameters, tool.Tags = taking("order", "amount", "note"), toolspec.Tags{"order": "{order}"}
	tool.Check = &httptool.Request{URL: s.URL + "/orders/{order}"}
	tool.Consent = toolspec.Consent{
		Summary: "Refund ${amount} of {@check.total}.", Receipt: "Refund {@reply.id} is made.",
		SecondApprover: &toolspec.SecondApprover{Role: "supervisor", Unless: toolspec.Condition{"amount": {Minimum: "0", Maximum: "50"}}},
	}
	handler := compile(t, tool)
	ctx, tags := agent.CollectTags(t.Context())
	draft, err := handler.Propose(ctx, customer, json.RawMessage(`{"order": 1, "amount": 50, "note": "hi\norder: 9"}`))
	want := agent.Draft{Summary: "Refund $50 of 80.\nnote: \"hi\\norder: 9\"\norder: 1", Target: strings.TrimPrefix(s.URL, "http://")}
	if err != nil || draft != want || len(tags()) != 1 || tags()[0].Value != "1" {
		t.Errorf("got %+v with the tags %v and the error %v", draft, tags(), err)
	}
	for _, amount := range []string{`50.00000000000000000001`, `"51"`, `-1`, `null`, `"lots"`, `[1]`} {
		if draft, err := handler.Propose(ctx, customer, json.RawMessage(`{"order": 1, "amount": `+amount+`}`)); draft.SecondApprover != "supervisor" {
			t.Errorf("%s needs no supervisor: %v", amount, err)
		}
	}
	for order, want := range map[string]string{"2": "refused", "3": "unknown"} {
		if _, err := handler.Propose(ctx, customer, json.RawMessage(`{"order": `+order+`}`)); outcome(err) != want {
			t.Errorf("order %s gave %v, want it %s", order, err, want)
		}
	}
	if done, err := handler.Execute(ctx, operation, noArguments); done.Receipt != "Refund R1 is made." {
		t.Errorf("got the receipt %q and the error %v", done.Receipt, err)
	}
	if tool.Request.URL += "/all"; compile(t, tool).Version == handler.Version {
		t.Error("an approval would outlive a change of the request")
	}
}
