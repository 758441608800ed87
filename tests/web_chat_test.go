package tests

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

const (
	approveButton = `[data-decide="approve"]`
	rejectButton  = `[data-decide="reject"]`
)

func TestPagesReferenceFlowByButton(t *testing.T) {
	d := newDiary(t)
	s := newWebSite(t, d.planner(t))
	b := s.signedIn()
	b.click("#suggestion")
	b.awaitText(".proposal h2", "Needs approval")
	proposal := s.state().Pending
	check := func() {
		t.Helper()
		b.wantTexts(".message", demo.FirstMessage)
		b.wantTexts(".steps .finished .name", "List calendar events", "Get hourly forecast")
		b.wantTexts(".proposal .summary, .target dd", proposal.Summary, proposal.Target)
		b.wantTexts(".arguments dd", tomorrowAt(16, 30).Format(time.RFC3339), tomorrowAt(16, 0).Format(time.RFC3339), demo.Timezone, "Walk")
		b.wantTexts(".credit", openmeteo.Attribution)
		b.wantTexts(".alternative li", "Calendar: Busy 16:30 to 17:15; Busy 18:00 to 18:30.", "Weather: Rain likely 17:00 to 18:00.",
			"Slots: Candidate 16:00 to 16:30; Candidate 18:30 to 19:00; Candidate 19:00 to 19:30; Candidate 19:30 to 20:00; Proposed 16:00 to 16:30.")
		b.wantTexts("#entries .status, #heading .status", "Needs approval", "Needs approval")
		equal(t, "expiry", evaluate[int64](b, `Date.parse(document.querySelector(".expiry time").dateTime) / 1000`), proposal.ExpiresAt.Unix())
	}
	check()
	b.reload()
	b.awaitStream()
	check()

	b.click(approveButton, chromedp.ClickCount(2))
	equal(t, "a double click's second half was taken", evaluate[bool](b, `!!document.querySelector('.proposal[aria-busy], .proposal[data-state="approved"]')`), false)
	b.click(approveButton)
	b.awaitText("#heading .status", "Ready")
	b.wantTexts(".receipt .summary", s.waitFor(schemas.EventReceipt, 0).Receipt.Text)
	b.wantTexts(".proposal h2, [data-decide], .note", "Approved by "+s.user.ID)
	equal(t, "events", d.walks(), 1)
}

func TestPagesReferenceFlowByTypedYes(t *testing.T) {
	d := newDiary(t)
	b := newWebSite(t, d.planner(t)).signedIn()
	b.say(demo.FirstMessage)
	b.awaitText(".proposal .summary", "16:00-16:30")
	b.say("yes, but at 7")
	b.awaitText(".proposal .summary", "19:00-19:30")
	b.wantTexts(".proposal h2, .note", "Withdrawn", "Nothing was changed.", "Needs approval")
	b.say("Yes, add it.")
	b.awaitText(".receipt .summary", "19:00")
	b.wantTexts(".message", demo.FirstMessage, "yes, but at 7", "Yes, add it.")
	equal(t, "events", d.walks(), 1)
}

func TestPagesSecondTabFollows(t *testing.T) {
	money := new(bank)
	s := newWebSite(t, refunder(money.refund(0)))
	first := s.signedIn()
	second := first.another()
	second.visit(s.url("/c/main"))
	first.say("Refund me")
	first.awaitCount(rejectButton, 1)
	second.click(rejectButton)
	first.awaitText(".note", "Nothing was changed.")
	first.wantTexts(".proposal h2, [data-decide]", "Rejected")

	second.say("On second thoughts")
	first.click(approveButton)
	second.awaitText(".receipt", "Refunded 500 cents")
	equal(t, "payments", len(money.paid()), 1)
	second.say("Again")
	first.awaitText(".proposal .caution", "already been done")
}

func TestPagesReloadMidStream(t *testing.T) {
	gate := make(chan struct{})
	b := newWebSite(t, support(assenttest.Script(sayInTwo("So **far**", " and no further.", gate), assenttest.Say("Second answer.")))).signedIn()
	b.say("First")
	b.awaitText("#draft strong", "far")
	b.say("Second")
	b.awaitText(".queued .message", "Second")
	b.typeInto("#text", "Not sent yet")
	b.reload()
	b.awaitText("#draft strong", "far")
	b.wantTexts(".queued .message, #text", "Second", "Not sent yet")
	close(gate)
	b.awaitCount(".note", 2)
	b.wantTexts(".message, .prose", "First", "So far and no further.", "Second", "Second answer.")
}

func TestPagesRetriedAttemptReplacesItsTextAndStopKeepsIt(t *testing.T) {
	gate := make(chan struct{})
	b := newWebSite(t, support(assenttest.Script(
		assenttest.Together(sayInTwo("A false and rather long start", "", gate), assenttest.Fail(errors.New("the connection broke"))),
		sayInTwo("Afresh", "", nil),
	))).signedIn()
	b.say("Hi")
	b.awaitText("#draft", "A false")
	close(gate)
	b.awaitText("#draft", "Afresh")
	b.wantTexts(".prose", "Afresh")
	b.click("#stop")
	b.awaitText(".note", "Stopped. Nothing was changed.")
	b.wantTexts(".prose, #stop", "Afresh")
}

func TestPagesShowsToolsAsTheyRun(t *testing.T) {
	gate := make(chan struct{})
	look := agent.Read("find_order", "Finds an order.", func(context.Context, agent.User, struct{}) (struct{}, error) {
		<-gate
		return struct{}{}, agent.Refuse("no_order", "There is no such order.")
	})
	b := newWebSite(t, support(assenttest.Script(assenttest.Call("find_order", "{}"), assenttest.Say("Sorry.")), look)).signedIn()
	b.say("Where is it?")
	b.awaitText(".steps .running", "Find order")
	close(gate)
	b.awaitText(".prose", "Sorry.")
	b.wantTexts(".steps li", "Find order: There is no such order.")
}

func TestPagesServerRestart(t *testing.T) {
	money := new(bank)
	s := newWebSite(t, refunder(money.refund(0)))
	b := s.signedIn()
	b.say("Refund me")
	b.awaitCount(approveButton, 1)
	s.stop()
	b.awaitText("#connection", "Reconnecting")
	b.typeInto("#text", "yes"+kb.Enter)
	b.awaitText("#problem", "It is safe to try again.")
	s.restart()
	b.await(`!document.querySelector("#connection").textContent`)
	b.wantTexts(".message, .proposal h2, #text", "Refund me", "Needs approval", "yes")
	b.click("#send")
	b.awaitText(".receipt", "Refunded 500 cents")
	b.wantTexts(".message", "Refund me", "yes")
	equal(t, "payments", len(money.paid()), 1)
}

func TestPagesKeepsStreamedTextWhileTheServerIsAway(t *testing.T) {
	gate := make(chan struct{})
	s := newWebSite(t, support(assenttest.Always(sayInTwo("Half", " and half.", gate))))
	b := s.signedIn()
	b.say("Hi")
	b.awaitText("#draft", "Half")
	s.stop()
	b.awaitText("#connection", "Reconnecting")
	close(gate)
	s.waitFor(schemas.EventTurnEnded, 0)
	b.wantTexts(".prose", "Half")
	s.restart()
	b.awaitCount(".note", 1)
	b.wantTexts(".message, .prose", "Hi", "Half and half.")
}

func TestPagesLostReplyIsAppliedOnce(t *testing.T) {
	s := newChattySite(t)
	b := s.signedIn()
	evaluate[bool](b, `(real => {
		window.fetch = (...request) => (window.fetch = real, real(...request).then(() => Promise.reject(new TypeError("lost"))));
		return true;
	})(fetch.bind(window))`)
	b.say("Once")
	s.waitFor(schemas.EventInputRepeated, 0)
	b.awaitCount(".note", 1)
	b.wantTexts(".message", "Once")
}

func TestPagesSaysWhatWentWrong(t *testing.T) {
	refund := new(bank).refund(0)
	refund.Execute = func(_ context.Context, _ agent.Operation, a refundArguments) (payment, error) {
		if a.Cents == 1 {
			return payment{}, agent.Refuse("card_closed", "The card is closed.")
		}
		return payment{}, errors.New("the line went dead")
	}
	broken := assenttest.Fail(&agent.ModelError{Kind: agent.Permanent, Err: errors.New("the key is wrong")})
	s := newWebSite(t, support(assenttest.Script(callRefund(1), broken, callRefund(2)), refund))
	b := s.signedIn()
	b.say("One cent")
	b.click(approveButton)
	b.awaitText(".alert .detail", "the key is wrong")
	b.awaitText(".alert .detail", "The card is closed.")
	b.say("Two cents")
	b.click(approveButton)
	b.awaitText("#heading .status", "Needs an operator")
	b.wantTexts(".alert h2, .note, .receipt", "Not done", "The turn failed", "Nothing was changed.", "Outcome unknown")
	unknown := s.state().Unknown[0].ID
	b.awaitText("#blocked", unknown)
	b.photograph("trouble")

	b.click("#delete")
	b.click(`#confirm-delete [value="confirmed"]`)
	b.awaitText("#problem", "has a write that is under way or unknown")
	equal(t, "resolving", s.As("operator").Resolve(s.ctx, unknown, false, "The bank has no record."), nil)
	b.awaitText(".alert h2", "Resolved as not done by operator")
	b.wantTexts("#blocked p")
}

func TestPagesChooseAgentCloseAndDelete(t *testing.T) {
	sales := agent.Agent{Name: "sales", Prompt: "Sell.", Model: assenttest.Always(assenttest.Say("Sales here."))}
	s := newWebSite(t, support(assenttest.Always(assenttest.Say("Support here."))), sales)
	b := s.signedIn()
	b.click(".choice a:last-child")
	b.awaitText(".choice [aria-current]", "Sales")
	b.awaitStream()
	b.say("Hi")
	b.awaitCount(".note", 1)
	b.wantTexts(".speaker, .prose", "Sales", "Sales here.")

	b.click("#close")
	b.do(chromedp.KeyEvent(kb.Enter)) // The focus starts on the harmless button.
	b.awaitCount("dialog", 0)
	b.say("Still there?")
	b.click("#close")
	b.click(`#confirm-close [value="confirmed"]`)
	b.awaitText(".notice", "This conversation is closed.")
	b.wantTexts(".message, #composer, #close", "Hi", "Still there?")

	b.click("#delete")
	b.click(`#confirm-delete [value="confirmed"]`)
	b.awaitCount("#welcome", 1)
	_, err := s.Get(s.ctx)
	wantCode(t, err, schemas.CodeNotFound)
}

func TestPagesPaging(t *testing.T) {
	const turns, conversations = 18, 17
	s := newWebSite(t, withPolicy(support(assenttest.Always(func(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
		return callRefund(len(request.Messages))(ctx, request, onText)
	}), new(bank).refund(0))))
	var said []string
	for i := range turns {
		said = append(said, fmt.Sprint("Message ", i))
		s.send(said[i])
	}
	for i := range conversations - 1 {
		must(s.client.Chat(s.user, fmt.Sprint("odd key/?#", i)).Submit(s.ctx, starter.Request{Kind: schemas.InputMessage, Text: "Another"}))
	}
	s.eventually("all are listed", func() bool {
		return len(must(s.client.ListPage(s.ctx, starter.Filter{Owner: s.user.ID}, "", starter.MaxListPage)).Conversations) == conversations
	})
	b := s.signedIn()
	if shown := b.texts(".message"); len(shown) == turns || shown[len(shown)-1] != said[turns-1] {
		t.Fatalf("the first page shows %v", shown)
	}
	b.click("#thread [data-more]")
	b.awaitCount("#thread [data-more]", 0)
	b.wantTexts(".message", said...)
	equal(t, "settled cards", strings.Count(strings.Join(b.texts(".proposal h2"), ""), "Approved by the policy “small-refunds”"), turns)

	b.click("#entries [data-more]")
	b.awaitCount("#entries [data-more]", 0)
	equal(t, "entries", len(b.texts("#entries a")), conversations)
	b.click("#entries a:not([aria-current])")
	b.awaitText(".message", "Another")
	b.awaitStream()
	b.say("Under an odd key")
	b.awaitCount(".message", 2)
}
