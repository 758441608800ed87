package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
)

func TestAPISecondApprover(t *testing.T) {
	var b bank
	r := newRig(t, supervised(b.refund(0))).ownTenant("ann")
	api := r.serve()
	supervisor := api.in(auth.Supervisor)
	pending := api.expect(200, "POST /main/messages?wait=true", hello).Pending
	equal(t, "second approver", pending.SecondApprover, "supervisor")
	approve := "POST /main/proposals/" + pending.ID + "/approve?wait=true&user=ann"
	equal(t, "before the owner", supervisor.expect(409, approve, "").Code, schemas.CodeStale)
	api.expect(422, approve, `{"reason": "I want it"}`)

	// An owner who is a supervisor approves once, as the owner.
	ownerOnDuty := api.as(auth.Principal{Tenant: r.user.Tenant, ID: "ann", Role: auth.Supervisor})
	first := ownerOnDuty.expect(200, approve, "")
	equal(t, "escalated in the outcome and when read", []any{first.Escalated, first.Pending.ID, api.expect(200, "GET /main", "").Escalated}, []any{true, pending.ID, true})
	ownerOnDuty.expect(409, approve, "")
	api.in(auth.Service).expect(409, approve, "")
	api.in(auth.Operator).expect(403, approve, "")
	api.in(auth.Reviewer).expect(403, approve, "")
	api.in(auth.User).expect(404, approve, "")
	api.as(auth.Principal{Tenant: "rival", ID: "lead", Role: auth.Supervisor}).expect(404, approve, "")
	equal(t, "requests before the supervisor", b.requested(), 0)
	r.eventually("it is listed", func() bool { return len(supervisor.expect(200, "GET ?escalated=true", "").Conversations) == 1 })

	equal(t, "receipts", len(supervisor.expect(200, approve, `{"reason": "Photos checked."}`).Receipts), 1)
	second := only(r.events(), schemas.EventApproved)[0].Approval.Second
	equal(t, "countersignature", []string{second.By, second.Role, second.Reason}, []string{"the-supervisor", "supervisor", "Photos checked."})

	again := r.approve(r.propose()).Escalated
	rejected := supervisor.expect(200, "POST /main/proposals/"+again.ID+"/reject?wait=true&user=ann", `{"reason": "Paid already."}`)
	equal(t, "outcome and requests", []any{rejected.Outcome.Outcome, b.requested()}, []any{schemas.TurnDeclined, 1})
	equal(t, "the owner reads why", strings.Contains(api.do("GET /main/transcript", "").Body, "Paid already."), true)
}

func TestAPIReportsAHeldWrite(t *testing.T) {
	var b bank
	r := newRig(t, refunder(b.refund(0)))
	api, proposal := r.serve(), r.propose()
	equal(t, "pausing", r.client.PauseWrites(r.ctx, "refund", "ops", "The bank is down."), nil)
	want := &server.Held{ID: proposal.ID, Tool: "refund", Summary: "Refund 500 cents"}
	equal(t, "held in the outcome", api.expect(200, "POST /main/proposals/"+proposal.ID+"/approve?wait=true", "").Held, want)
	equal(t, "held when read", api.expect(200, "GET /main", "").Held, want)
	equal(t, "resuming", r.client.ResumeWrites(r.ctx, "refund"), nil)
	r.waitFor(schemas.EventReceipt, 0)
	equal(t, "held once done", api.expect(200, "GET /main", "").Held, nil)
}

func TestAPIKeepsStaffMattersFromUsersAndServices(t *testing.T) {
	const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	refund := new(bank).refund(0)
	refund.Propose = func(ctx context.Context, _ agent.User, _ refundArguments) (agent.Draft, error) {
		agent.Tag(ctx, "case", "tag of the write")
		return agent.Draft{Summary: "Refund", SecondApprover: "supervisor"}, nil
	}
	calls := 0
	order := orderTool(func(ctx context.Context) (string, error) {
		if calls++; calls > 1 {
			panic("internal fault")
		}
		agent.Tag(ctx, "case", "tag of the read")
		return "shipped", nil
	})
	reasoning := func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		response, err := callOrder(ctx, request, onText)
		response.Opaque, response.Calls[0].Opaque = json.RawMessage(`"private thought"`), json.RawMessage(`"call signature"`)
		return response, err
	}
	r := newRig(t, support(assenttest.Script(assenttest.Say("Hi."), reasoning, callOrder, callRefund(500)), order, refund))
	r.send("Hello")
	turn := r.ok(r.signal(schemas.Input{Kind: schemas.InputMessage, By: r.user.ID, Text: "Refund me", Trace: traceparent, Profile: agent.Profile{"risk": "serial returner"}}))
	r.approve(turn.Proposal)
	api, of := r.serve(), "?user="+r.user.ID
	api.in(auth.Supervisor).expect(200, "POST /main/proposals/"+turn.Proposal.ID+"/approve"+of+"&wait=true", `{"reason": "Last warning"}`)

	forUser := api.do("GET /main/transcript", "").Body + api.do("GET /main", "").Body + api.in(auth.Service).do("GET /main/transcript"+of, "").Body
	stream := api.stream("main", 0)
	defer stream.Close()
	for event, end := (sent{}), r.state().Seq; event.id < end && r.ctx.Err() == nil; forUser += event.data {
		event = stream.next()
	}
	forStaff := api.in(auth.Reviewer).do("GET /main/transcript"+of, "").Body
	approval := only(r.events(), schemas.EventApproved)[0].Approval
	for _, secret := range []string{
		"internal fault", "Help the customer", "private thought", "call signature", traceparent, "serial returner", "Last warning",
		"tag of the read", "tag of the write", turn.Proposal.Tags[0].Hash, approval.TokenID, approval.Second.TokenID,
	} {
		equal(t, secret+" for the user and for staff", []bool{strings.Contains(forUser, secret), strings.Contains(forStaff, secret)}, []bool{false, true})
	}
}

func keysOf(page reply) []string {
	keys := []string{}
	for _, conversation := range page.Conversations {
		keys = append(keys, conversation.Key)
	}
	slices.Sort(keys)
	return keys
}

func TestAPIListFilters(t *testing.T) {
	r := newRig(t, refunder(new(bank).refund(0)), clerk()).ownTenant("ann")
	r.propose()
	between := url.QueryEscape(r.state().UpdatedAt.Format(time.RFC3339Nano))
	const others = 22
	for i := range others {
		r.ok(r.client.Chat(agent.User{Tenant: r.user.Tenant, ID: "bob"}, fmt.Sprint(i)).WithAgent("clerk").Send(r.ctx, fmt.Sprint("order ORD-", i)))
	}
	api := r.serve()
	reviewer := api.in(auth.Reviewer)
	r.eventually("all are indexed", func() bool {
		return len(reviewer.do("GET ", "").Conversations) == others+1 && len(reviewer.do("GET ?tag=order%3DORD-21", "").Conversations) == 1
	})
	// Two at a time, the oldest conversation is found only by reading on.
	for query, want := range map[string][]string{
		"status=awaiting_approval": {"main"}, "agent=support": {"main"}, "user=ann": {"main"}, "until=" + between: {"main"},
		"tag=order%3Dord-3": {"3"}, "escalated=true": {}, "status=closed": {}, "since=2999-01-01T00:00:00Z": {},
	} {
		equal(t, query, keysOf(reviewer.expect(200, "GET ?limit=2&"+query, "")), want)
	}
	short := reviewer.expect(200, "GET ?limit=1&agent=support", "")
	equal(t, "a page that read its fill", []any{keysOf(short), short.Next != ""}, []any{[]string{}, true})
	equal(t, "the page after it", keysOf(reviewer.expect(200, "GET ?limit=1&agent=support&cursor="+short.Next, "")), []string{"main"})
	equal(t, "a user's own, and another's tag", [][]string{keysOf(api.do("GET ", "")), keysOf(api.do("GET ?tag=order%3DORD-3", ""))}, [][]string{{"main"}, {}})
	for _, query := range []string{"status=asleep", "tag=ORD-3", "since=yesterday", "since=2999-01-01T00:00:00Z&until=" + between} {
		reviewer.expect(422, "GET ?"+query, "")
	}
}

func TestAPITraceIsPagedInWholeTurnsAndGivesWhatWasSent(t *testing.T) {
	model := assenttest.Always(echo)
	r := newRig(t, support(model))
	r.send("first")
	for first := r.state().Run; r.state().Run == first; {
		r.send("hello")
	}
	r.send("last")
	reviewer, of := r.serve().in(auth.Reviewer), "?user="+r.user.ID
	var turns []server.TraceTurn
	for page := (reply{}); len(turns) == 0 || page.Earlier != ""; {
		page = reviewer.expect(200, "GET /main/trace"+of+"&limit=20&cursor="+page.Earlier, "")
		turns = slices.Concat(page.Turns, turns)
		if page.Earlier != "" {
			equal(t, "a page's first step", page.Turns[0].Steps[0].Kind, review.StepMessage)
		}
	}
	var traced []schemas.Event
	var calls []server.TraceEntry
	for _, turn := range turns {
		for _, step := range turn.Steps {
			for _, entry := range step.Entries {
				if traced = append(traced, entry.Event); entry.Model != "" {
					calls = append(calls, entry)
				}
			}
		}
	}
	requests := model.Requests()
	equal(t, "events and model calls", []any{typesOf(traced), len(calls)}, []any{typesOf(r.events()), len(requests)})
	for _, i := range []int{0, len(requests) - 1} {
		var got review.Sent
		equal(t, "decoding", json.Unmarshal([]byte(reviewer.expect(200, fmt.Sprintf("GET /main/trace/%d/sent%s", calls[i].Event.Seq, of), "").Body), &got), nil)
		equal(t, "the request", got.Request, requests[i])
	}
	reviewer.expect(404, "GET /main/trace/1/sent"+of, "")
	reviewer.expect(422, "GET /main/trace"+of+"&cursor=nonsense", "")
}
