package tests

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

// supervisedOrderBot needs a supervisor for the sample headphones.
func supervisedOrderBot(t testing.TB) agent.Agent {
	rules := orderbot.DefaultRules()
	rules.RefundLimit = 100_00
	return must(orderbot.New(orderbot.Config{
		Model: standInModel(startStandIns(t)), Shop: demo.SampleShop(newShopOnDisk(t).Shop), Rules: rules,
		Labels: orderbot.LabelFolder{Dir: t.TempDir(), URL: "https://shop.example/labels"},
	}))
}

func TestPagesOrderBotWaitsForASupervisorAndForAPause(t *testing.T) {
	s := newWebSite(t, supervisedOrderBot(t))
	s.ownTenant("ann")
	b := s.signedIn()
	b.click("#suggestion")
	b.awaitText(".note", "Nothing was changed.")
	b.wantTexts(".steps .finished :is(.name, .subject)", "Get order status", "ORD-78234")
	b.say(demo.ReturnMessage)
	b.awaitText(".proposal .second", "After you, a supervisor must approve this too.")
	b.awaitText(".arguments dd", `"reason":"defective"`)
	b.photograph("second")
	b.say("yes")
	b.awaitText("#heading .status", "Needs a second approver")
	b.wantTexts(".proposal h2, [data-decide]", "Approved by ann. Waiting for a supervisor", "Withdraw")
	b.photograph("escalated")
	b.typeInto("#text", "Yes"+kb.Enter)
	b.awaitText("#problem", "You have approved this already")

	equal(t, "pausing", s.client.PauseWrites(s.ctx, "", "ops", "The bank is down."), nil)
	proposal := s.state().Pending
	_, err := s.AsRole("olga", "operator").Approve(s.ctx, proposal)
	wantCode(t, err, schemas.CodeForbidden)
	s.ok(s.AsRole("sam", "supervisor").Approve(s.ctx, proposal))
	b.awaitText("#heading .status", "On hold")
	b.wantTexts(".card h2, [data-decide], .activity, #stop", "Approved by ann and by a supervisor", "On hold: not done yet", "Stop")
	equal(t, "refusals shown, which are the owner's alone", len(b.texts(".note"))-1, 1)
	b.photograph("held")

	equal(t, "resuming", s.client.ResumeWrites(s.ctx, ""), nil)
	for range 2 {
		b.awaitText(".receipt .summary", "$349.99")
		b.wantTexts(".card h2", "Approved by ann and by a supervisor", "Resumed", "Done")
		b.wantTexts(".receipt a", "Open the link at shop.example")
		b.reload()
	}
	b.photograph("resumed")

	b.click("#signout")
	b.awaitText("h1", "Sign in")
	b.typeInto("#token", s.staffToken(auth.Reviewer)+kb.Enter)
	b.awaitText("h1", "All conversations")
	b.visit(s.url(annsTimeline))
	b.wantTexts(".wait .label", "Escalated", "Approved", "Resumed")
	b.photograph("waits")
}

func TestPagesConciergeBooks(t *testing.T) {
	b := newWebSite(t, newConcierge(t)).signedIn()
	b.say(demo.ConciergeMessage)
	b.click(approveButton)
	b.awaitText(".receipt .summary", "Confirmation number")
	b.wantTexts(".steps .finished .subject", "haircut")
	b.photograph("concierge")
}

func TestPagesWaitsThatEndWithoutAWrite(t *testing.T) {
	money := new(bank)
	s := newWebSite(t, withPolicy(supervised(money.refund(0))))
	b, supervisor := s.signedIn(), s.AsRole("sam", "supervisor")
	s.send("Refund me")
	b.awaitText(".proposal h2", "Approved by the policy “small-refunds”. Waiting for a supervisor")
	b.click(rejectButton)
	b.awaitCount(".note", 1)

	must(supervisor.Submit(s.ctx, starter.Request{Kind: schemas.InputReject, ProposalID: s.send("Again").Escalated.ID, Text: "Send a photo first."}))
	b.awaitText(".proposal .detail", "Send a photo first.")

	equal(t, "pausing", s.client.PauseWrites(s.ctx, "refund", "ops", "The bank is down."), nil)
	s.ok(supervisor.Approve(s.ctx, s.send("Once more").Escalated))
	b.awaitText(".alert h2", "On hold")
	b.click("#stop")
	b.awaitText(".note", "Stopped.")
	b.wantTexts(".card h2", "Rejected", "Rejected by the second approver", "Approved by the policy “small-refunds” and by a supervisor", "No longer on hold", "Not done")
	equal(t, "requests", money.requested(), 0)
}
