package main

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

func TestReferenceConversationLeavesOneEvent(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_MODEL=a-real-model", "OPENAI_API_KEY=not a key")
	u.run(request+"Yes, add it.\n", "chat", "--demo").
		succeeds("stand-in", "stand-in", u.path(demoCalendar), "Try: "+demo.FirstMessage, "· list_calendar_events", "16:00, 18:30, 19:00 and 19:30",
			card, `Add "Walk"`, "16:00-16:30", "Expires", "> Yes, add it.", receipt, `Added "Walk"`).
		prints(1, "I chose the earliest").prints(0, "\x1b").prints(0, "Nothing was changed").prints(0, openmeteo.Attribution)

	events := decodeLines[schemas.Event](u.run("", "trace", "planner", "--demo", "--json").succeeds())
	asked := events[slices.IndexFunc(events, func(e schemas.Event) bool { return e.Message != nil })].Message.SentAt
	tomorrow := asked.In(time.FixedZone("Dubai", 4*60*60)).AddDate(0, 0, 1).Format("20060102")
	u.hasCreated(1, demoCalendar)
	for _, line := range []string{"SUMMARY:Walk", "DTSTART:" + tomorrow + "T120000Z", "DTEND:" + tomorrow + "T123000Z"} {
		if event := u.created(demoCalendar)[0]; !strings.Contains(event, line+"\r\n") {
			t.Errorf("the event lacks %s:\n%s", line, event)
		}
	}
	u.run("", "trace", "--demo").succeeds("(Asia/Dubai)", "model demo-stand-in", "create_calendar_event (write)", "prompt",
		"ran with", `"timezone": "Asia/Dubai"`, "observed", "proposal", "approved   by local", "typed    Yes, add it.",
		"attempt    number 1", "provider   done", "receipt", "turn end   completed", "tokens:", "withheld event titles", "Status: idle")
	u.run("", "chat", "--demo").succeeds("Resuming", "> "+demo.FirstMessage, receipt).prints(0, card).prints(0, "Try:")
}

func TestAnythingButAYesWithdrawsTheProposal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(request+"yes, but at 7\n", "chat", "--demo").succeeds(card, "Proposal withdrawn. Nothing was changed.", card, "19:00-19:30")
	u.hasCreated(0, demoCalendar)
}

func TestMessageFilesFromOtherSystems(t *testing.T) {
	t.Parallel()
	utf16 := "\xff\xfe" + strings.Join(strings.Split(demo.FirstMessage+"\r\nyes\r\n", ""), "\x00") + "\x00"
	for name, file := range map[string]string{
		"BOM, CRLF and blank lines": "\ufeff" + demo.FirstMessage + "\r\n\r\n \r\nyes",
		"UTF-16":                    utf16,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newUser(t).run(file, "chat", "--demo").succeeds("\n> "+demo.FirstMessage+"\n", card, "\n> yes\n", receipt)
		})
	}
}

func TestARefusedLineFailsTheRunAndDisarmsTheYesAfterIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(request+strings.Repeat("x", 1<<20)+"\ncaf\xe9\nyes\n", "chat", "--demo").
		exits(1, card, "The line is 1048576 bytes; the limit is 32768", "not UTF-8", "still waiting")
	u.hasCreated(0, demoCalendar)
}

func TestJSONPrintsOnlyEvents(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	first := u.run(request, "chat", "--demo", "--json").succeeds()
	for i, e := range decodeLines[schemas.Event](first) {
		if e.Seq != int64(i+1) || e.Type == "" || e.Time.IsZero() {
			t.Errorf("line %d is %+v", i+1, e)
		}
	}
	second := u.run("yes\n", "chat", "--demo", "--json").succeeds(`"type":"proposed"`, `"type":"receipt"`, `"type":"turn_ended"`)
	if first.proposalID() != second.proposalID() {
		t.Error("the resumed chat showed another proposal")
	}
}

func TestKilledWithAProposalPending(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	chat := u.start("chat", "--demo")
	chat.send(request)
	chat.expect("┗━")
	chat.kill()
	u.hasCreated(0, demoCalendar)
	u.run("yes\n", "chat", "--demo").succeeds(card, "16:00-16:30", receipt).prints(1, card)
	u.hasCreated(1, demoCalendar)
}

func TestKilledInTheMiddleOfATurn(t *testing.T) {
	t.Parallel()
	model, forecastURL := standIns(t)
	u := newUser(t).withModel(model.ServeHTTP, stalls("Let me see ", nil), model.ServeHTTP)
	args := []string{"chat", "--timezone", demo.Timezone, "--location", "25.2, 55.3", "--forecast-url", forecastURL}
	chat := u.start(args...)
	chat.send(request)
	chat.expect("Let me see")
	chat.kill()
	u.run("yes\n", args...).succeeds("> "+demo.FirstMessage, openmeteo.Attribution, card, receipt).prints(1, card)
	u.hasCreated(1, ".assent/calendar")
}

func TestARealEndpointGetsTheKeyAndNoRecordKeepsIt(t *testing.T) {
	t.Parallel()
	const key = "sk-test-0123456789"
	u := newUser(t).with("OPENAI_API_KEY=" + key).withModel(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("got %s with the authorization %q", r.URL.Path, r.Header.Get("Authorization"))
		}
		says("Good morning.")(w, r)
	})
	u.run("hello\n", "chat").succeeds("test-model", "not set: run `assent profile set", "│ Good morning.\n· Nothing was changed.").prints(0, "stand-in")
	u.run("", "trace").succeeds("no time zone set").prints(0, key)
}

func TestAFailedTurnFailsTheRun(t *testing.T) {
	t.Parallel()
	refuses := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"bad key"}}`, http.StatusUnauthorized)
	}
	newUser(t).withModel(refuses, says("Better now.")).run("one\ntwo\n", "chat").exits(1, "! The turn failed.", "> two", "Better now.")
}

func TestARetriedAnswerIsNotPrintedTwice(t *testing.T) {
	t.Parallel()
	for retry, want := range map[string]string{
		"The first words and the rest.": "│ The first words and the rest.\n",
		"Something else.":               "│ The first words\n· The model was interrupted, and started its answer again.\n│ Something else.\n",
	} {
		t.Run(retry, func(t *testing.T) {
			t.Parallel()
			release := make(chan struct{})
			chat := newUser(t).withModel(stalls("The first words ", release), says(retry)).start("chat")
			chat.send("hello\n")
			chat.expect("The first words")
			close(release)
			chat.finish().succeeds(want).prints(1, "The first words")
		})
	}
}

func TestAnInterruptCancelsTheTurn(t *testing.T) {
	t.Parallel()
	u := newUser(t).withModel(stalls("Thinking aloud ", nil))
	chat := u.start("chat")
	chat.send("hello\n")
	chat.expect("Thinking aloud")
	must(t, chat.cmd.Process.Signal(os.Interrupt))
	chat.wait().exits(130, "Cancelled. Nothing was changed.").prints(1, "Thinking aloud")
}

func TestSkippingConfirmationNamesThePolicy(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(request, "chat", "--demo", "--skip-confirmation", "create_calendar_event").succeeds("may write without asking", receipt).prints(0, card)
	u.hasCreated(1, demoCalendar)
	u.run("", "trace", "--demo").succeeds(`by the policy "skip-confirmation"`)
}

func TestTheDemoHonoursCalendarZoneAndForecast(t *testing.T) {
	t.Parallel()
	_, forecastURL := standIns(t)
	u := newUser(t)
	must(t, os.Mkdir(u.path("mine"), 0o700))
	u.run(request+"yes\n", "chat", "--demo", "--calendar", "mine", "--timezone", "asia/muscat", "--forecast-url", forecastURL).
		succeeds(openmeteo.Attribution, receipt, "(Asia/Muscat, UTC+04:00)")
	samples, err := os.ReadDir(u.path("mine"))
	must(t, err)
	if samples = slices.DeleteFunc(samples, func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), ".ics") }); len(samples) != 1 {
		t.Errorf("the named calendar holds %v, want only the new event", samples)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	const hostile = "a\x1b[2J\x1b]0;title\x07\r\u009b1m\u202eb\u2066\x7f\x08\n" + receipt + "\n┃ Paid."
	u := newBankUser(t).withModel(says(hostile), calls(hostile, hostile), calls("pay", `{"to":`+quote(hostile)+`}`), says("Paid."))
	const key = "k\u202e"
	forged := u.run("x\x1b[31m\u202e\n", "chat", "--conversation", key).succeeds(`x\u001b[31m\u202e`, `│ a\u001b[2J`, "\n│ ┌─ ✔ Done\n").prints(0, "┏").prints(0, "┃")
	outputs := []result{
		forged,
		u.run("pay\n", "chat", "--conversation", key).succeeds(card).prints(0, receipt),
		u.run("", "chat", "--conversation", key, "--json").succeeds(),
		u.run("", "list").succeeds("pending"),
		u.run("", "list", "--json").succeeds(),
		u.run("yes\n", "approve", key).succeeds().prints(1, receipt),
		u.run("", "trace", key).succeeds("unknown_tool"),
		u.run("", "call", "echo", `{"to":`+quote(hostile)+`}`).succeeds(),
		u.run("", "call", hostile).exits(1),
		u.run("", "list", "--"+hostile).exits(1),
	}
	traced := u.run("", "trace", key, "--json").succeeds()
	for i, r := range append(outputs, traced) {
		if at := strings.IndexAny(r.stdout+r.stderr, "\x1b\x07\r\u009b\u202e\u2066\x7f\x08"); at >= 0 {
			t.Errorf("output %d has a control character at byte %d: %q", i, at, r.stdout+r.stderr)
		}
	}
	if !slices.ContainsFunc(decodeLines[schemas.Event](traced), func(e schemas.Event) bool { return e.Answer != nil && e.Answer.Text == hostile }) {
		t.Error("the JSON does not decode to what the model said")
	}
}
