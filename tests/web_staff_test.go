package tests

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

// newStaffSite gives the rig's user, ann, a tenant of her own.
func newStaffSite(t *testing.T, agents ...agent.Agent) *webSite {
	s := newWebSite(t, agents...)
	s.ownTenant("ann")
	return s
}

const annsTimeline = "/review/timeline?user=ann&key=main"

func (s *webSite) staffToken(role auth.Role) string { return s.tokenOf("the-"+string(role), role) }

// staff returns a browser that is signed in with that role.
func (s *webSite) staff(role auth.Role) *tab {
	b := s.browser()
	b.visit(s.url("/signin#" + s.staffToken(role)))
	b.awaitText(".who small", string(role))
	return b
}

// awaitListed waits for Temporal's index, until a page has that many of something.
func (s *webSite) awaitListed(path, part string, count int) {
	s.t.Helper()
	s.eventually(fmt.Sprintf("%s has %d of %s", path, count, part), func() bool {
		return strings.Count(s.get(path, s.staffToken(auth.Reviewer)).body, part) == count
	})
}

func TestPagesForStaffKeepToStaffAndToTheirTenant(t *testing.T) {
	s := newStaffSite(t, supervised(new(bank).refund(0)))
	s.approve(s.send("My secret").Proposal)
	s.awaitListed("/review/inbox", "My secret", 1)
	rival := must(s.tokens.Issue(auth.Principal{Tenant: "rival", ID: "ann", Role: auth.Operator, ExpiresAt: time.Now().Add(time.Hour)}))
	for path, forRival := range map[string]int{
		"/review": 200, "/review/results?user=ann": 200, "/review/inbox": 200, "/review/inbox/approvals": 200,
		annsTimeline: 404, "/review/timeline/earlier?user=ann&key=main": 404, "/review/timeline/sent?user=ann&key=main&seq=4": 404,
	} {
		for token, want := range map[string]int{
			s.staffToken(auth.Reviewer): 200, s.staffToken(auth.Supervisor): 200, s.staffToken(auth.Operator): 200,
			s.token(): 403, s.staffToken(auth.Service): 401, "": 401, rival: forRival,
		} {
			reply := s.get(path, token)
			equal(t, path+": status, and whether it shows", []any{reply.status, strings.Contains(reply.body, "My secret")}, []any{want, want == 200 && token != rival})
		}
	}
	for path, want := range map[string]int{
		"/review?tag=ORD-1": 400, "/review?since=soon": 400, "/review?until=2026-01-01&zone=Mars": 400, "/review?status=asleep": 400,
		"/review?since=2026-02-01&until=2026-01-01": 400, "/review/results?cursor=!": 400, "/review/inbox/other": 404, "/review/timeline": 404,
		annsTimeline + "&cursor=x": 400, "/review/timeline/sent?user=ann&key=main&seq=1": 404,
	} {
		equal(t, path, s.get(path, s.staffToken(auth.Reviewer)).status, want)
	}
	for token, want := range map[string]string{
		s.staffToken(auth.Supervisor): "<form class=\"settle\">", s.staffToken(auth.Operator): "Only a supervisor can decide",
		s.staffToken(auth.Reviewer): "Only a supervisor can decide", s.tokenOf("ann", auth.Supervisor): "someone else must decide",
	} {
		body := s.get("/review/inbox", token).body
		equal(t, want+", and a form", []bool{strings.Contains(body, want), strings.Contains(body, "<form")}, []bool{true, want[0] == '<'})
	}
	equal(t, "a user's page links to the inbox", strings.Contains(s.get("/c/main", s.token()).body, "/review"), false)
}

func TestPagesListIsFilteredAndPaged(t *testing.T) {
	const orders = 26
	s := newStaffSite(t, supervised(new(bank).refund(0)), clerk())
	s.approve(s.send("Refund my kettle").Proposal)
	for i := range orders {
		s.ok(s.client.Chat(agent.User{Tenant: s.user.Tenant, ID: "bob & co"}, fmt.Sprint("a/", i, "?")).WithAgent("clerk").Send(s.ctx, fmt.Sprint("Where is order ORD-", i)))
	}
	s.awaitListed("/review?tag=order%3DORD-25", "Where is", 1)
	b := s.staff(auth.Reviewer)
	b.awaitCount("#results a", 25)
	b.photograph("list")
	b.click("#results [data-more]")
	b.awaitCount("#results a", orders+1)

	b.typeInto("[name=tag]", "ORD-7"+kb.Enter)
	b.awaitText(".content .problem", "write NAME=VALUE")
	b.typeInto("[name=tag]", kb.Home+"order="+kb.Enter)
	b.awaitCount("#results a", 1)
	b.click("#results a")
	b.awaitText("h1", "Where is order ORD-7")
	b.awaitText(".facts", "a/7?")

	// These zones are 26 hours apart, so they never share a date.
	east := s.state().UpdatedAt.In(must(time.LoadLocation("Pacific/Kiritimati"))).Format(time.DateOnly)
	for zone, want := range map[string]int{"Pacific/Kiritimati": 1, "Etc/GMT+12": 0} {
		must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}))
		b.visit(s.url("/review?status=escalated&since=" + east + "&until=" + east))
		b.click("#filters button")
		b.await(fmt.Sprintf(`location.search.includes(%q) && document.querySelector("#results, .empty")`, url.QueryEscape(zone)))
		b.wantTexts("#results .title", slices.Repeat([]string{"Refund my kettle"}, want)...)
	}
}

func TestPagesSupervisorSettlesApprovalsInTheInbox(t *testing.T) {
	money := new(bank)
	s := newStaffSite(t, supervised(money.refund(0)))
	tasks := map[string]string{}
	for _, key := range []string{"main", "odd/key?", "withdrawn"} {
		chat := s.client.Chat(s.user, key)
		tasks[key] = "#task-" + s.ok(chat.Approve(s.ctx, s.ok(chat.Send(s.ctx, "Refund for "+key)).Proposal)).Escalated.ID + " "
	}
	s.awaitListed("/review/inbox", "<article", 3)
	b := s.staff(auth.Supervisor)
	b.click(`.places [href="/review/inbox"]`)
	b.awaitCount(".task", 3)
	b.photograph("inbox")

	b.typeInto(tasks["main"]+"textarea", " "+kb.Tab+kb.Enter)
	equal(t, "a blank reason stops at its field", evaluate[bool](b, `document.activeElement.matches("textarea:invalid")`), true)
	b.do(chromedp.KeyEvent("Photos checked." + kb.Tab + kb.Enter))
	b.awaitText(":focus.settled", "Approved, and done.")
	second := only(s.events(), schemas.EventApproved)[0].Approval.Second
	equal(t, "who, and why", []string{second.By, second.Reason}, []string{"the-supervisor", "Photos checked."})

	b.typeInto(tasks["odd/key?"]+"textarea", "Paid already.")
	b.click(tasks["odd/key?"] + `[value="reject"]`)
	b.awaitText(tasks["odd/key?"]+".settled", "Rejected.")
	closed := only(must(s.client.Chat(s.user, "odd/key?").Events(s.ctx, 0)), schemas.EventProposalClosed)[0]
	equal(t, "who rejected, with the reason", []any{closed.By, strings.HasSuffix(closed.Notice.Reason.Message, "Paid already.")}, []any{"the-supervisor", true})

	s.ok(s.client.Chat(s.user, "withdrawn").Cancel(s.ctx))
	b.typeInto(tasks["withdrawn"]+"textarea", "Fine."+kb.Tab+kb.Enter)
	b.awaitText("#problem", "not waiting for a decision")
	equal(t, "payments", len(money.paid()), 1)
	b.reload()
	b.wantTexts(".task, .empty", "No proposal is waiting.", "No write is in doubt.")
}

func TestPagesOperatorSettlesUnknownWrites(t *testing.T) {
	s := newStaffSite(t, refunder(assenttest.WithFaults(new(bank).refund(0), assenttest.LoseRequest(), assenttest.LoseRequest())))
	b := s.staff(auth.Operator)
	for i, c := range []struct{ page, button, shown string }{{"/review/inbox", "absent", "Recorded as not done."}, {annsTimeline, "happened", "as done, by the-operator"}} {
		proposal := s.propose()
		_, err := s.Approve(s.ctx, proposal)
		wantCode(t, err, schemas.CodeOutcomeUnknown)
		s.awaitListed("/review/inbox", "Only an operator can settle this.", 1)
		b.visit(s.url(c.page))
		b.awaitText(".task", proposal.OperationID())
		b.photograph("unknown-" + c.button)
		b.typeInto(".task textarea", "The bank's statement says so.")
		b.click(`[value="` + c.button + `"]`)
		b.awaitText(".settled, .row", c.shown)
		e := only(s.events(), schemas.EventWriteResolved)[i]
		equal(t, "the finding", []any{e.By, e.Resolution.Happened, e.Resolution.Reason}, []any{"the-operator", c.button == "happened", "The bank's statement says so."})
	}
}

// box is where an element is on the page.
type box struct{ X, Y, Width float64 }

func (b *tab) boxes(selector string) []box {
	return evaluate[[]box](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.getBoundingClientRect().toJSON())`, selector))
}

func TestPagesTimelineExplainsATurn(t *testing.T) {
	a := samplePlanner(t)
	model, requests := a.Model, make(chan agent.Request, 10)
	a.Model = assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		requests <- request
		return model.Generate(ctx, request, onText)
	})
	create := slices.IndexFunc(a.Tools, func(tool agent.Tool) bool { return must(tool.Handler()).Spec.Name == planner.CreateTool })
	a.Tools[create] = assenttest.WithFaults(a.Tools[create], assenttest.LoseReply())
	s := newStaffSite(t, a)
	proposal := s.send(demo.FirstMessage).Proposal
	b := s.staff(auth.Reviewer)
	receipt := s.ok(s.Reply(s.ctx, proposal, "Yes, add it.")).Receipts[0]
	b.visit(s.url(annsTimeline))
	b.photograph("timeline")

	reads := b.boxes(".parallel .row")
	if len(reads) != 2 || reads[0].Y != reads[1].Y || reads[0].X+reads[0].Width > reads[1].X {
		t.Errorf("the reads are not side by side: %+v", reads)
	}
	b.wantTexts(`[data-kind="write"] .label`, "Proposal", "Approved", "Attempt", "Provider", "Lookup", "Receipt", "Result")
	b.awaitText(".wait .took", "waited")
	b.awaitText(`[data-type="receipt"] .text`, receipt.Text)
	b.awaitText(".turn footer", "The write was not repeated")
	if bars := b.boxes(`[data-type="answer"] rect, .wait rect, [data-type="receipt"] rect`); !slices.IsSortedFunc(bars, func(a, b box) int { return int(a.X - b.X) }) || bars[2].Width < 20 {
		t.Errorf("the bars are out of order, or the wait has no width: %+v", bars)
	}

	b.wantTexts(".opened")
	b.click(".parallel summary")
	b.awaitText(".parallel .opened", `"range_complete": true`)
	second := fmt.Sprintf("#step-%d ", only(s.events(), schemas.EventAnswer)[1].Seq)
	b.click(second + "summary")
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.awaitText(":focus", "Exact JSON")
	<-requests
	sent := <-requests
	b.wantTexts(".sent .system", sent.System)
	shown := b.texts(".sent .said")
	for i, message := range sent.Messages {
		equal(t, "message "+shown[i], strings.HasPrefix(shown[i], message.Text), true)
	}
	b.awaitText(".sent .tools", planner.CreateTool)
	equal(t, "the link to the JSON", evaluate[string](b, `fetch(document.activeElement.href).then(r => r.json()).then(sent => sent.system)`), sent.System)
	evaluate[bool](b, `document.querySelector(".parallel").scrollIntoView(), true`)
	b.photograph("step")
}

func TestPagesTimelineIsPagedAcrossRuns(t *testing.T) {
	s := newStaffSite(t, support(assenttest.Always(echo)))
	said := []string{"ann: first"}
	s.send("first")
	for first := s.state().Run; s.state().Run == first || len(said) < 70; {
		said = append(said, "ann: "+s.send(fmt.Sprint("number ", len(said))).Text)
	}
	slices.Reverse(said)
	const messages = `[data-type="message"] .text`
	b := s.staff(auth.Reviewer)
	b.visit(s.url(annsTimeline))
	b.wantTexts(messages, said[:40]...)
	for shown := 40; len(b.texts("#timeline > .more")) > 0; shown = len(b.texts(messages)) {
		b.click("#timeline > .more button")
		b.await(fmt.Sprintf("%s.length > %d", visibleTexts(messages), shown))
	}
	b.wantTexts(messages, said...)
	equal(t, "rows", len(b.texts(".row")), len(s.events()))
}

func TestPagesForStaffKeepHostileTextAsText(t *testing.T) {
	const markup = `"><img src="/x.png" onerror="window.ran=true">`
	gate := make(chan struct{})
	close(gate)
	a := hostileAgent(markup, markup, gate)
	a.Prompt = markup
	write := a.Tools[1].(agent.Write[hostileNote, hostileNote])
	write.Propose = func(ctx context.Context, _ agent.User, _ hostileNote) (agent.Draft, error) {
		agent.Tag(ctx, "note", markup)
		return agent.Draft{Summary: "Pay \u202e005 " + markup, Target: markup, SecondApprover: "supervisor"}, nil
	}
	a.Tools[1] = write
	s := newWebSite(t, a)
	s.ownTenant(markup)
	chat := s.client.Chat(s.user, markup)
	s.ok(chat.Approve(s.ctx, s.ok(chat.Send(s.ctx, markup+strings.Repeat("x", 400))).Proposal))
	s.awaitListed("/review/inbox", "<article", 1)
	b := s.staff(auth.Supervisor)
	check := func(name, selector, want string) {
		t.Helper()
		b.awaitText(selector, want)
		equal(t, name+": made elements, or a script that ran", evaluate[bool](b, `!!(window.ran || document.querySelector("main :is(img, script, [style])"))`), false)
		b.photograph("hostile-" + name)
	}
	b.visit(s.url("/review?user=" + url.QueryEscape(markup)))
	check("list", "#results .owner", markup)
	b.visit(s.url("/review/inbox"))
	check("inbox", ".task .summary", `Pay \u202e005 `+markup)
	b.click(".source a")
	b.awaitText(".facts", markup)
	b.typeInto(".task textarea", markup+kb.Tab+kb.Enter)
	b.awaitText(`[data-type="receipt"] .text`, markup)
	b.await(`document.readyState === "complete"`)
	evaluate[bool](b, `document.querySelectorAll("details").forEach(d => d.open = true), true`)
	b.click(".opened [data-more]")
	check("timeline", ".sent .system", markup)
}

// BenchmarkTimelineOfTwoThousandTurns times the first page, and the request behind the oldest step.
func BenchmarkTimelineOfTwoThousandTurns(b *testing.B) {
	agents := []agent.Agent{support(forgetful(echo))}
	r := newRig(b, agents...).ownTenant("ann")
	r.ctx = b.Context()
	for i := range 2000 {
		r.send(fmt.Sprint("Message ", i))
	}
	s := serveWeb(r, agents)
	for name, path := range map[string]string{"open": annsTimeline, "oldest-request": "/review/timeline/sent?user=ann&key=main&seq=4"} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				// Each request has its own caller, to stay under the rate limit.
				equal(b, "status", s.get(path, s.tokenOf(fmt.Sprint(i), auth.Reviewer)).status, http.StatusOK)
			}
		})
	}
}
