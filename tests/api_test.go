package tests

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

const hello = `{"text": "hello"}`

func TestAPIFromMessageToReceipt(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	api := r.serve()
	proposed := api.expect(200, "POST /main/messages?wait=true", hello, "Content-Type", "application/x-www-form-urlencoded")
	equal(t, "status and summary", []string{string(proposed.Status), proposed.Pending.Summary}, []string{`"awaiting_approval"`, "Refund 500 cents"})
	equal(t, "pending when read", api.expect(200, "GET /main", "").Pending.ID, proposed.Pending.ID)

	approve := "POST /main/proposals/" + proposed.Pending.ID + "/approve"
	api.expect(202, approve, "", "Idempotency-Key", "click")
	done := api.expect(200, approve+"?wait=true", "", "Idempotency-Key", "click")
	equal(t, "receipt of the repeat", done.Receipts[0].Text, "Refunded 500 cents")
	equal(t, "a second approval", api.expect(409, approve, "").Code, schemas.CodeStale)
	if idle := api.expect(200, "GET /main", "").Body; !strings.Contains(idle, `"status":"idle","pending":null`) {
		t.Errorf("the conversation reads %s", idle)
	}

	again := api.expect(200, "POST /main/messages?wait=true", hello).Pending
	equal(t, "a rejection", api.expect(200, "POST /main/proposals/"+again.ID+"/reject?wait=true", "").Outcome.Outcome, schemas.TurnDeclined)
	again = api.expect(200, "POST /main/messages?wait=true", hello).Pending
	equal(t, "a typed yes", len(api.expect(200, "POST /main/messages?wait=true", `{"text": "Yes.", "reply_to": "`+again.ID+`"}`).Receipts), 1)
	equal(t, "requests", b.requested(), 2)

	api.expect(200, "POST /main/close?wait=true", "")
	equal(t, "a message once closed", api.expect(409, "POST /main/messages", hello).Code, schemas.CodeClosed)
	api.expect(204, "GET /main/events", "", "Last-Event-ID", fmt.Sprint(r.state().Seq))
}

func TestAPIAcknowledgesWithNoWorkerAndAppliesOnce(t *testing.T) {
	r := newRig(t)
	const message = `{"text": "hello", "id": "m1"}`
	r.serve().expect(202, "POST /main/messages", message)
	r = r.redeploy(support(assenttest.Always(echo)))
	equal(t, "answer", r.serve().expect(200, "POST /main/messages?wait=true", message).Text, "hello")
	equal(t, "messages", len(only(r.events(), schemas.EventMessage)), 1)
}

func TestAPIReportsAFailedTurnAsItsOutcome(t *testing.T) {
	got := newRig(t, support(assenttest.Script())).serve().expect(200, "POST /main/messages?wait=true", hello)
	equal(t, "outcome and code", []any{got.Outcome.Outcome, got.Error.Code}, []any{schemas.TurnFailed, schemas.CodeModelFailed})
}

func TestAPIIsAlwaysAuthenticated(t *testing.T) {
	r := newRig(t)
	api := r.serve()
	principal := auth.Principal{ID: r.user.ID, Role: auth.Operator, ExpiresAt: time.Now().Add(time.Hour)}
	const unsigned = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ1Iiwicm9sZSI6Im9wZXJhdG9yIiwiZXhwIjo5OTk5OTk5OTk5fQ."
	for _, token := range []string{
		"", "nonsense", unsigned,
		must(must(auth.NewTokens([]string{starter.NewKey()})).Issue(principal)),
		api.as(auth.Principal{ID: "u", Role: auth.User, ExpiresAt: time.Now().Add(-time.Minute)}).token,
	} {
		stranger := caller{r: r, url: api.url, token: token}
		for _, line := range []string{"GET ", "GET /main", "GET /main/events", "POST /main/messages", "DELETE /main", "GET /../../v1/conversations", "GET /main/nothing"} {
			stranger.expect(401, line, hello)
		}
	}
	api.expect(403, "POST /main/messages", hello, "Sec-Fetch-Site", "cross-site")
	api.expect(404, "GET /main/nothing", "")
}

func TestAPIRoles(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	api, proposal := r.serve(), r.propose()
	of := "?user=" + r.user.ID
	// The proposal named is a stale one, so 409 means that the caller was let through.
	requests := []string{"GET /main", "GET /main/transcript", "GET /main/trace", "GET /main/trace/4/sent", "POST /main/proposals/x/approve", "POST /main/proposals/x/reject", "POST /main/proposals/x/resolve"}
	for who, want := range map[auth.Principal][]int{
		{ID: r.user.ID, Role: auth.User}:                     {200, 200, 403, 403, 409, 409, 403},
		{ID: r.user.ID, Role: auth.Reviewer}:                 {200, 200, 200, 200, 403, 403, 403},
		{ID: "other", Role: auth.User}:                       {404, 404, 404, 404, 404, 404, 404},
		{ID: "other", Role: auth.Supervisor}:                 {200, 200, 200, 200, 409, 409, 403},
		{ID: "other", Role: auth.Reviewer}:                   {200, 200, 200, 200, 403, 403, 403},
		{ID: "other", Role: auth.Operator}:                   {200, 200, 200, 200, 409, 409, 409},
		{ID: "other", Role: auth.Service}:                    {200, 200, 403, 403, 409, 409, 403},
		{ID: r.user.ID, Tenant: "rival", Role: auth.User}:    {404, 404, 403, 403, 404, 404, 403},
		{ID: "other", Tenant: "rival", Role: auth.Operator}:  {404, 404, 404, 404, 404, 404, 404},
		{ID: "backend", Tenant: "rival", Role: auth.Service}: {404, 404, 403, 403, 404, 404, 403},
	} {
		var got []int
		for _, line := range requests {
			body := map[bool]string{true: `{"happened": true, "reason": "seen"}`}[strings.HasSuffix(line, "resolve")]
			got = append(got, api.as(who).do(line+of, body).HTTP)
		}
		equal(t, fmt.Sprintf("statuses for %+v", who), got, want)
	}

	stranger, reviewer := api.as(auth.Principal{ID: "other", Role: auth.User}), api.as(auth.Principal{ID: "other", Role: auth.Reviewer})
	equal(t, "another's conversation against an absent one", stranger.do("GET /main"+of, "").Body, stranger.do("GET /absent", "").Body)
	for _, line := range []string{"POST /main/messages", "POST /main/cancel", "POST /main/close", "DELETE /main", "DELETE "} {
		stranger.expect(404, line+of, hello)
		reviewer.expect(403, line+of, hello)
	}
	stranger.expect(404, "GET /main/events"+of, "")
	api.as(auth.Principal{ID: "other", Role: auth.Operator}).expect(403, "POST /main/messages"+of, `{"text": "yes", "reply_to": "`+proposal.ID+`"}`)
	r.eventually("the reviewer lists it", func() bool { return len(reviewer.do("GET "+of, "").Conversations) == 1 })
	equal(t, "a stranger's list", len(stranger.do("GET "+of, "").Conversations), 0)
	equal(t, "a rival's list", len(api.as(auth.Principal{ID: "other", Tenant: "rival", Role: auth.Operator}).do("GET ", "").Conversations), 0)
	equal(t, "requests and status", []any{b.requested(), r.state().Status()}, []any{0, schemas.StatusAwaitingApproval})
}

func TestAPIOnlyAServiceSuppliesAProfile(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	api := r.serve(func(c *server.Config) {
		c.Profile = func(auth.Principal) agent.Profile { return agent.Profile{"timezone": "UTC", "tier": "basic"} }
	})
	const message = `{"text": "hello", "profile": {"tier": "gold"}}`
	api.expect(403, "POST /main/messages", message)
	backend := api.as(auth.Principal{ID: "backend", Role: auth.Service})
	backend.expect(422, "POST /main/messages", message)
	backend.expect(200, "POST /main/messages?wait=true&user="+r.user.ID, message)
	e := only(r.events(), schemas.EventMessage)[0]
	equal(t, "the message", []any{e.By, e.Via, e.Message.Profile}, []any{r.user.ID, "backend", agent.Profile{"tier": "gold", "timezone": "UTC"}})
}

func TestAPILimits(t *testing.T) {
	r := newRig(t, support(assenttest.Always(assenttest.Hang())))
	api := r.serve()
	for body, status := range map[string]int{
		`{"text": "` + strings.Repeat("x", schemas.MaxMessageBytes+1) + `"}`: 413,
		`{"text": "` + strings.Repeat("x", 300<<10) + `"}`:                   413,
		`{"text": `: 400, `{"txt": "a"}`: 422, `{"text": " "}`: 422, `{"text": "a", "agent": "nobody"}`: 422,
	} {
		api.expect(status, "POST /main/messages", body)
	}
	api.expect(422, "DELETE /main?usr=other", "")
	api.expect(422, "GET /main/transcript?cursor=nonsense", "")
	api.expect(422, "GET ?cursor=bm9uc2Vuc2U", "")
	for range schemas.MaxQueuedMessages + 1 {
		api.expect(202, "POST /main/messages", hello)
	}
	equal(t, "a full inbox", api.expect(429, "POST /main/messages", hello).Code, schemas.CodeInboxFull)

	slow := r.serve(func(c *server.Config) { c.RequestsPerMinute = 2 })
	slow.expect(200, "GET /main", "")
	slow.expect(200, "GET /main", "")
	equal(t, "Retry-After", slow.expect(429, "GET /main", "").Header.Get("Retry-After"), "30")
	slow.as(auth.Principal{ID: "other", Role: auth.User}).expect(404, "GET /main", "")

	narrow := r.serve(func(c *server.Config) { c.OpenRequests = 1 })
	defer narrow.stream("main", 0).Close()
	narrow.expect(429, "GET /main", "")
}

func TestAPIStreamsLiveTextAndInterrupts(t *testing.T) {
	r := newRig(t, support(assenttest.Script(assenttest.Together(assenttest.Say("Once"), assenttest.Hang()), echo, echo)))
	api := r.serve()
	api.expect(202, "POST /main/messages", hello)
	stream := api.stream("main", 0)
	defer stream.Close()
	equal(t, "live text", stream.until("text"), sent{name: "text", data: `{"seq":2,"attempt":1,"offset":0,"text":"Once"}`})
	api.expect(202, "POST /main/messages", `{"text": "queued"}`)
	equal(t, "the interrupting message", api.expect(200, "POST /main/messages?wait=true", `{"text": "stop", "interrupt": true}`).Text, "stop")
	var answers []string
	for _, e := range only(r.events(), schemas.EventAnswer) {
		answers = append(answers, e.Answer.Text)
	}
	equal(t, "answers", answers, []string{"Once", "queued", "stop"})
}

func TestAPIStreamEndsWithItsToken(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	r.send("hello")
	stream := r.serve().as(auth.Principal{ID: r.user.ID, Role: auth.User, ExpiresAt: time.Now().Add(4 * time.Second)}).stream("main", 0)
	defer stream.Close()
	stream.until("never")
	equal(t, "the test's patience", r.ctx.Err(), nil)
}

// The reader reconnects often, to a server that is replaced on the way, while another never reads.
func TestAPIStreamResumesAndPagesWithNoGapOrRepeat(t *testing.T) {
	const turns = 100
	a := support(assenttest.Always(echo))
	r := newRig(t, a)
	api := r.serve()
	r.send("first")
	defer api.stream("main", 0).Close()
	var last int64
	for turn := range turns {
		if turn == turns/2 {
			r = r.redeploy(a)
			api = r.serve()
		}
		api.expect(200, "POST /main/messages?wait=true", `{"text": "`+strings.Repeat("x", 500)+`"}`)
		if turn%9 != 0 && turn != turns-1 {
			continue
		}
		stream, end := api.stream("main", last), r.state().Seq
		for last < end {
			if event := stream.next(); event.id != 0 || event.name == "" {
				equal(t, "the next event", event.id, last+1)
				last++
			}
		}
		stream.Close()
	}
	events := r.events()
	if runs := len(only(events, schemas.EventRunStarted)); runs < 3 {
		t.Fatalf("there were only %d runs", runs)
	}
	var paged []schemas.Event
	for page := (reply{Earlier: ""}); len(paged) == 0 || page.Earlier != ""; {
		page = api.expect(200, "GET /main/transcript?limit=37&cursor="+page.Earlier, "")
		paged = slices.Concat(page.Events, paged)
	}
	equal(t, "paged events", typesOf(paged), typesOf(events))
	api.expect(409, "GET /main/events?after=99999", "")
}

func TestAPIListIsPaged(t *testing.T) {
	r := newRig(t, support(assenttest.Always(echo)))
	api := r.serve()
	want := []string{"a", "b", "c/d", "e f", "é"}
	for _, key := range want {
		r.ok(r.client.Chat(r.user, key).Send(r.ctx, "hello"))
	}
	api.expect(200, "GET /c%2Fd", "")
	r.eventually("every key is listed once", func() bool {
		var keys []string
		for page, first := (reply{}), true; first || page.Next != ""; first = false {
			page = api.expect(200, "GET ?limit=2&cursor="+page.Next, "")
			for _, conversation := range page.Conversations {
				keys = append(keys, conversation.Key)
			}
		}
		slices.Sort(keys)
		return slices.Equal(keys, want)
	})
}

func TestAPIDescribesItselfAndItsHealth(t *testing.T) {
	r := newRig(t)
	url := r.serve().url
	get := func(path string, into any) {
		response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(r.ctx, http.MethodGet, url+path, nil)))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		equal(t, path, json.NewDecoder(response.Body).Decode(into), nil)
	}
	var health struct{ Status string }
	get("/healthz", &health)
	equal(t, "health", health.Status, "ok")
	var spec struct {
		Paths map[string]map[string]struct{ Responses map[string]json.RawMessage }
	}
	get("/openapi.json", &spec)
	responses := spec.Paths["/v1/conversations/{key}/messages"]["post"].Responses
	if !strings.Contains(string(responses["202"]), "Outcome") || !strings.Contains(string(responses["default"]), "Problem") {
		t.Errorf("a message is described as answering %s", responses)
	}
}
