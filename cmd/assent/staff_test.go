package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
)

const (
	escalated = "┏━ Waiting for a supervisor"
	onHold    = "┏━ Approved, and on hold"
)

func paysAStranger(t *testing.T) user {
	return newBankUser(t).withModel(calls("pay", `{"to":"a stranger"}`), says("Over to you."))
}

func asSupervisor(command, id string, rest ...string) []string {
	return append([]string{command, "teller", "--as", id, "--role", "supervisor"}, rest...)
}

func TestASupervisorApprovesAfterTheOwner(t *testing.T) {
	t.Parallel()
	u := paysAStranger(t)
	chat := u.start("chat")
	chat.send("pay\n")
	chat.expect("needs a supervisor too")
	u.run("yes\n", asSupervisor("approve", "boss")...).exits(1, "has not approved this yet")
	chat.send("yes\n")
	chat.expect(escalated)
	chat.expect("Another message in this conversation withdraws it.")

	u.run("yes\n", "approve").exits(1, escalated, "--as THEIR_ID --role supervisor")
	u.run("yes\n", "approve", "--as", "boss").exits(1, "both --as ID and --role")
	u.with("ASSENT_AS=boss", "ASSENT_ROLE=supervisor").run("yes\n", "approve").exits(1, escalated)
	u.run("yes\n", asSupervisor("approve", "local")...).exits(1, "cannot be its second approver")
	unanswered := u.run("", asSupervisor("approve", "boss", "--reason", "Known.")...).exits(1, "Approve this as the supervisor?", "by local", "still waiting")
	_, printed, _ := strings.Cut(unanswered.stdout, "    bank ")
	u.run("", strings.Fields(printed)...).succeeds(receipt)
	chat.expect("Approved by the supervisor boss. Known.")
	chat.expect(receipt)
	chat.finish().succeeds().prints(1, receipt)
}

func TestTheOwnerIsToldWhyASupervisorRejected(t *testing.T) {
	t.Parallel()
	u := paysAStranger(t)
	u.run("pay\n", "chat", "--skip-confirmation", "pay").succeeds("by the policy", escalated)
	u.run("", "chat").succeeds(escalated).prints(0, card)
	u.run("", asSupervisor("reject", "boss", "--reason", "No invoice.")...).succeeds("The supervisor rejected")
	u.run("", "chat").succeeds("The supervisor rejected", "No invoice.").prints(0, escalated).prints(0, receipt)
}

func TestAMessageWithdrawsAnEscalatedProposal(t *testing.T) {
	t.Parallel()
	paysAStranger(t).run("pay\nyes\nforget it\n", "chat").succeeds(card, escalated, "Proposal withdrawn.", "Over to you.").prints(0, receipt)
}

func TestAPauseHoldsAWriteUntilItEnds(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`), says("Paid."), says("Hello again."))
	u.run("", "pause", "--reason", "audit").exits(1, "no conversations yet")
	u.run("pay\n", "chat").succeeds(card)
	u.run("", "pause", "pay").exits(1, "give --reason")
	u.run("", "pause", "echo", "--reason", "audit").exits(1, "choose from [pay]")
	u.run("", "pause", "", "--reason", "audit").exits(1, "is empty")
	u.run("", "pauses").succeeds("No writes are paused.")
	u.run("", "pause", "pay", "--reason", "an audit", "--as", "ops").succeeds("PAUSED", "pay", "ops", "an audit", "bank resume pay")
	u.run("", "pauses", "--json").succeeds(`{"tool":"pay","by":"ops","reason":"an audit"`)

	u.run("yes\n", "approve").exits(1, onHold, "An operator has paused", "bank cancel teller").prints(0, receipt)
	u.run("", "list").succeeds("held ", "Pay the baker.")
	u.run("hello\n", "chat").succeeds(onHold, "Queued until this turn ends: hello").prints(0, receipt)
	u.run("", "resume").exits(1, "bank resume pay", "no such pause")
	u.run("", "resume", "pay").succeeds("has ended", "No writes are paused.")
	chat := u.start("chat")
	for _, text := range []string{"the write goes on", receipt, "> hello", "Hello again."} {
		chat.expect(text)
	}
	chat.finish().succeeds().prints(1, receipt)
}

func TestAHeldWriteCanBeCancelled(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`))
	u.run("pay\n", "chat").succeeds(card)
	u.run("", "pause", "--reason", "an audit").succeeds("all writes")
	u.run("yes\n", "chat").succeeds(onHold)
	u.run("", "cancel").succeeds("Not done", "Cancelled. Nothing was changed.")
}

func TestListFilters(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"a stranger"}`), calls("pay", `{"to":"the baker"}`), says("Hello."))
	_, api := u.serve()
	other := api.as(u.token("--user", "other"))
	other.await("big/proposals/"+other.propose("big", "pay").ID+"/approve", "")
	api.propose("small", "pay")
	api.await("talk/messages", message("hello"))
	api.as(u.token("--tenant", "acme")).await("elsewhere/messages", message("hello"))

	now := time.Now().UTC()
	date := func(days int) string { return now.AddDate(0, 0, days).Format(time.DateOnly) }
	u = u.with("ASSENT_AGENT=nobody", "ASSENT_TIMEZONE=UTC")
	for flags, want := range map[string]string{
		"": "small talk", "--all-users": "big small talk", "--all-users --escalated": "big", "--status awaiting-approval": "small",
		"--all-users --tag payee=nobody": "", "--all-users --tag payee=the_baker": "small", "--agent teller": "small talk", "--agent nobody": "",
		"--since 1h --until " + date(1): "small talk", "--until 1h": "", "--since " + date(2): "", "--until " + date(0): "small talk",
		"--since " + now.Add(-time.Hour).In(time.FixedZone("", 9*3600)).Format(time.RFC3339): "small talk",
	} {
		args := []string{"list", "--json"}
		for flag := range strings.FieldsSeq(flags) {
			args = append(args, strings.Replace(flag, "_", " ", 1))
		}
		eventually(t, "list "+flags+" gives "+want, func() bool {
			var keys []string
			for _, row := range decodeLines[struct{ Key string }](u.run("", args...).exits(0)) {
				keys = append(keys, row.Key)
			}
			slices.Sort(keys)
			return strings.Join(keys, " ") == want
		})
	}
	u.run("", "list", "--all-users", "--escalated").succeeds("USER", "other  big", "awaits", "supervisor")
	u.run("", "list", "--escalated").exits(0, "--all-users looks at everyone's")
	u.run("", "list", "--status", "stuck").exits(1, "is not a status")
	u.run("", "list", "--tag", "payee").exits(1, "NAME=VALUE")
	u.run("", "list", "--since", "31/01/2027").exits(1, "--since: ", "such as 2027-01-31")
	u.run("", "list", "--since", "1h", "--until", "2h").exits(1, "swap them")
}

func TestAToolsConcurrencyIsLimited(t *testing.T) {
	t.Parallel()
	slow := calls("pay", `{"to":"a slow payee"}`)
	serve, api := newBankUser(t).withModel(slow, slow, says("Paid.")).serve("--tool-concurrency", "5,pay=1", "--rate-limit", "100000")
	first, second := api.propose("a", "pay"), api.propose("b", "pay")
	streams := []*stream{api.stream("a", 0), api.stream("b", 0)}
	api.do(http.StatusAccepted, http.MethodPost, "/v1/conversations/a/proposals/"+first.ID+"/approve", "")
	streams[0].until(schemas.EventWriteStarted)
	api.do(http.StatusAccepted, http.MethodPost, "/v1/conversations/b/proposals/"+second.ID+"/approve", "")
	eventually(t, "one write is held", func() bool {
		both := api.do(http.StatusOK, http.MethodGet, "/v1/conversations/a/transcript", "") + api.do(http.StatusOK, http.MethodGet, "/v1/conversations/b/transcript", "")
		return strings.Contains(both, string(schemas.EventWriteHeld))
	})
	must(t, serve.stdin.Close())
	for _, events := range streams {
		events.until(schemas.EventReceipt)
	}
}
