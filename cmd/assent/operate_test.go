package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/assent/assent/cli"
)

func TestASecondProcessApproves(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	chat := u.start("chat", "--demo")
	chat.send(request)
	chat.expect("┗━")

	u.run("no\n", "approve", "planner", "--demo").exits(1, card, "still waiting")
	unanswered := u.run("", "approve", "planner", "--demo").exits(1, card, "still waiting", "assent approve planner ")
	u.run("", "approve", "planner", "0000-0000", "--demo").exits(1, "no waiting proposal with the id 0000-0000")
	u.run("", "approve", "planner", "", "--demo").exits(1, "not a proposal's id")
	u.run("yes\n", "approve", "planner", "--demo", "--user", "other").exits(1, `the user "other" has no conversation "planner"`)
	u.run("yes\n", "approve", "planner").exits(1, "add --demo")
	u.hasCreated(0, demoCalendar)

	_, printed, _ := strings.Cut(unanswered.stdout, "    assent ")
	u.run("", strings.Fields(printed)...).succeeds("Another process runs the agent", receipt)
	chat.expect("Approved by local.")
	chat.expect(receipt)
	u.run("", strings.Fields(printed)...).exits(1, "has no waiting proposal")
	chat.finish().succeeds()
	u.hasCreated(1, demoCalendar)
}

func TestASecondChatTakesOver(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first := u.start("chat", "--demo", "--conversation", "first")
	first.expect("Try:")
	second := u.start("chat", "--demo")
	second.expect("Another process runs the agent")
	second.send(request)
	second.expect(card)
	first.kill()
	second.expect("This one runs the agent now")
	second.send("yes\n")
	second.finish().succeeds(receipt).prints(1, "I chose the earliest")
	u.hasCreated(1, demoCalendar)
}

func TestListAndReject(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	id := u.run(request, "chat", "--json", "--conversation", "walk").succeeds().proposalID()
	u.run("hello\n", "chat").succeeds()
	u.run("", "list").succeeds("KEY", "planner  planner  idle", "walk     planner  awaiting_approval", "pending "+id[:8], `Add "Walk"`)
	u.run("", "list", "--json").succeeds(`"key":"walk","user":"local","agent":"planner","status":"awaiting_approval"`, `"pending":{"id":"`+id)
	u.run("", "list", "--json", "--limit", "1").exits(0, "--limit 0").prints(1, `"key"`)
	u.run("", "list", "--user", "other").exits(0, "no conversations")
	u.run("", "reject", "--conversation", "walk", id[:6]).succeeds("Proposal rejected. Nothing was changed.")
	u.run("", "trace", "walk").succeeds("not done   [rejected]", "changed  nothing")
	u.hasCreated(0, demoCalendar)
}

func TestApprovingNeedsNoModel(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`), says("All paid."))
	id := u.run("pay\n", "chat", "--json").succeeds().proposalID()
	u.with("ASSENT_MODEL=").run("", "approve", "teller", id[:8]).succeeds(receipt, "Pay the baker.", "will go on in the next chat")
	u.run("", "chat").succeeds(receipt, "All paid.").prints(1, receipt)
}

func TestARefusedWriteHasNoReceipt(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"a closed account"}`), says("Paid!"))
	u.run("pay\n", "chat").succeeds(card)
	u.run("yes\n", "approve").exits(1, "┏━ ✘ Not done", "The account is closed.", "│ Paid!", "Nothing was changed.").prints(0, receipt)
}

func TestAnUnknownOutcomeSaysHowToResolveIt(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(calls("pay", `{"to":"nowhere"}`), says("I cannot tell."))
	data := []string{"--data", u.path("my data")}
	run := func(stdin string, args ...string) result { return u.run(stdin, append(args, data...)...) }
	run("pay\nyes\n", "chat").exits(1, "Outcome unknown", "bank resolve teller ", "--data '"+u.path("my data")+"' --done --reason").
		prints(0, receipt).prints(0, "Nothing was changed")
	run("", "chat").succeeds("Outcome unknown", "bank resolve teller ")
	run("", "list").succeeds("needs_operator", "unknown ", "Pay nowhere.")
	run("", "resolve", "teller", "--reason", "looked").exits(1, "exactly one of --done and --not-done")
	run("", "resolve", "teller", "--done").exits(1, "give --reason")
	run("", "resolve", "teller", "--not-done", "--reason", "not on the statement", "--as", "ops").succeeds("Resolved as not done by ops")
	run("", "trace", "teller").succeeds("the connection broke", "unknown", "resolved   as not done", "not on the statement", "Status: idle")
}

func TestTheTraceShowsWhatTheModelGotWrong(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(
		calls("get_hourly_forecast", `{"date":7}`), calls("get_hourly_forecast", `{"date":"2001-01-01","latitude":1}`), says("Sorry."))
	u.run("rain?\n", "chat", "--timezone", "Europe/Paris", "--location", "48.85,2.35").succeeds("Sorry.")
	u.run("", "trace").succeeds("(Europe/Paris)", "[invalid_arguments]", `"latitude": 48.85`, "The model tried to set latitude")
}

func TestCall(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_FORECAST_URL=http://127.0.0.1:1/v1/forecast")
	u.write("cal/a.ics", "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:test\r\nBEGIN:VEVENT\r\nUID:a\r\nDTSTAMP:20990101T000000Z\r\n"+
		"DTSTART:20990105T090000Z\r\nDTEND:20990105T100000Z\r\nSUMMARY:Private\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n")
	const window = `{"starts_at":"2099-01-05T09:00:00+01:00","ends_at":"2099-01-05T12:00:00+01:00"}`
	list := []string{"call", "list_calendar_events", window, "--calendar", "cal", "--timezone", "Europe/Paris"}
	u.run("", list...).succeeds(`"events"`, `"starts_at": "2099-01-05T10:00:00+01:00"`, `"range_complete": true`).prints(0, "Private")
	u.hasNoDataFolder()
	u.write("cal/broken.ics", "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\n")
	u.run("", list...).exits(0, `"range_complete": false`, "level=WARN")

	u.run("", "call", "list_calendar_events", window).exits(1, "--timezone ZONE")
	u.run("", "call", "list_calendar_events", "{").exits(1, "JSON")
	u.run("", "call", "create_calendar_event", "{}").exits(1, "is a write")
	u.run("", "call", "weather", "{}").exits(1, `no tool "weather"`, "get_hourly_forecast")
	newBankUser(t).run("", "call", "echo", `{"to":"me"}`, "--user", "guest").exits(1, `no tool "echo"`)
	newBankUser(t).run("", "call", "stuck").exits(1, "timeout")
}

func TestRunTakesItsOwnStreamsAndAgents(t *testing.T) {
	var stdout, stderr bytes.Buffer
	args := []string{"call", "echo", `{"to":"the baker"}`, "--data", t.TempDir()}
	code := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr, cli.FromAgent(bankAgent()))
	result{t: t, stdout: stdout.String(), stderr: stderr.String(), code: code}.succeeds(`"to": "the baker"`)
}
