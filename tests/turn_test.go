package tests

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

type orderArguments struct {
	Order string `json:"order" pattern:"^ORD-[0-9]+$"`
}

func orderTool(run func(context.Context) (string, error)) agent.ReadTool[orderArguments, string] {
	return agent.Read("get_order", "Returns an order's status.", func(ctx context.Context, _ agent.User, _ orderArguments) (string, error) {
		return run(ctx)
	})
}

func shipped(context.Context) (string, error) { return "shipped", nil }

var callOrder = assenttest.Call("get_order", `{"order": "ORD-1"}`)

func TestMistakesGoBackToTheModelAsPreciseErrors(t *testing.T) {
	model := assenttest.Script(
		assenttest.Together(
			assenttest.Call("get_oder", `{}`),
			assenttest.Call("get_order", `{"order": `),
			assenttest.Call("get_order", `{"order": "17", "rush": true}`),
		),
		callOrder, assenttest.Say("It has shipped."))
	r := newRig(t, support(model, orderTool(shipped)))
	turn := r.send("Where is it?")
	equal(t, "results", results(turn.Events), []string{"unknown_tool", "invalid_arguments", "invalid_arguments", "ok"})
	told := model.Requests()[1].Messages[2:]
	for i, wants := range [][]string{{"get_oder", "[get_order]"}, {"not valid JSON"}, {"/order", "does not match pattern", "rush"}} {
		for _, want := range wants {
			if !strings.Contains(told[i].Text, want) {
				t.Errorf("the model was told %s, which lacks %q", told[i].Text, want)
			}
		}
	}
}

func TestATurnIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		step  assenttest.Step
		calls int
	}{"in mistakes": {assenttest.Call("nothing", `{}`), 4}, "in steps": {callOrder, 12}} {
		t.Run(name, func(t *testing.T) {
			model := assenttest.Always(c.step)
			r := newRig(t, support(model, orderTool(shipped)))
			_, err := r.Send(r.ctx, "Go.")
			wantCode(t, err, schemas.CodeOverBudget)
			equal(t, "model calls", len(model.Requests()), c.calls)
			equal(t, "status", r.state().Status(), schemas.StatusIdle)
		})
	}
}

func TestATurnIsBoundedInTime(t *testing.T) {
	a := support(assenttest.Script(assenttest.Hang(), assenttest.Say("Hello.")))
	a.Budget.Time = 200 * time.Millisecond
	r := newRig(t, a)
	if _, err := r.Send(r.ctx, "Go."); err == nil || !strings.Contains(err.Error(), "limit of 200ms") {
		t.Errorf("got %v", err)
	}
}

func TestCallsPastTheParallelLimitAreNotRun(t *testing.T) {
	a := support(assenttest.Script(assenttest.Together(callOrder, callOrder, callOrder), assenttest.Say("Done.")), orderTool(shipped))
	a.Budget.ParallelCalls = 2
	equal(t, "results", results(newRig(t, a).send("Go.").Events), []string{"not_run", "ok", "ok"})
}

func TestABadToolFailsItsCallAndNotTheConversation(t *testing.T) {
	for name, c := range map[string]struct {
		run  func(context.Context) (string, error)
		code string
		runs int32
	}{
		"panic":     {func(context.Context) (string, error) { panic("secret detail") }, "tool_failed", 1},
		"megabytes": {func(context.Context) (string, error) { return strings.Repeat("x", 5<<20), nil }, "result_too_large", 1},
		"not found": {func(context.Context) (string, error) { return "", agent.Refuse("no_order", "No such order.") }, "no_order", 1},
		"fault":     {func(context.Context) (string, error) { return "", errors.New("secret detail") }, "tool_failed", 3},
		"huge fault": {func(context.Context) (string, error) {
			return "", errors.New(strings.Repeat("secret detail", 1<<20))
		}, "tool_failed", 3},
	} {
		t.Run(name, func(t *testing.T) {
			var runs atomic.Int32
			model := assenttest.Script(callOrder, assenttest.Say("Sorry."))
			r := newRig(t, support(model, orderTool(func(ctx context.Context) (string, error) {
				runs.Add(1)
				return c.run(ctx)
			})))
			turn := r.send("Where is it?")
			equal(t, "results, runs and text", []any{results(turn.Events), runs.Load(), turn.Text}, []any{[]string{c.code}, c.runs, "Sorry."})
			if told := model.Requests()[1].Messages[2].Text; strings.Contains(told, "secret") {
				t.Errorf("the model was told the system's fault: %s", told)
			}
			if result := only(turn.Events, schemas.EventToolResult)[0].Result; c.code == "tool_failed" && !strings.Contains(result.Fault, "secret detail") {
				t.Errorf("the recorded fault is %q", result.Fault)
			}
		})
	}
}

func TestAReadTooSlowForALocalActivityRunsAsARegularOne(t *testing.T) {
	var runs atomic.Int32
	r := newRig(t, support(assenttest.Script(callOrder, assenttest.Say("Done.")), orderTool(func(ctx context.Context) (string, error) {
		if runs.Add(1) == 1 {
			<-ctx.Done()
			return "gave up early", nil
		}
		return "shipped", nil
	})))
	equal(t, "output", string(only(r.send("Go.").Events, schemas.EventToolResult)[0].Result.Output), `"shipped"`)
}

func TestAWriteBesideOtherCallsIsNotRunAndNoReadRunsTwice(t *testing.T) {
	var b bank
	var runs atomic.Int32
	order := orderTool(func(context.Context) (string, error) { runs.Add(1); return "shipped", nil })
	model := assenttest.Script(assenttest.Together(callOrder, callRefund(1), callRefund(2)), assenttest.Call("refund", `{"cents": 3}`), assenttest.Say("Refunded."))
	r := newRig(t, support(model, order, b.refund(0)))
	proposal := r.propose()
	turn := r.redeploy(support(model, order, b.refund(0))).approve(proposal)
	equal(t, "text after the receipt", turn.Text, "Refunded.")
	equal(t, "cents, requests, reads and model calls", []int{b.paid()[0].Cents, b.requested(), int(runs.Load()), len(model.Requests())}, []int{3, 1, 1, 3})
}

func TestAProvidersRepeatedCallIDsAreNeverKeys(t *testing.T) {
	var b bank
	sameID := func(cents string) assenttest.Step {
		return func(context.Context, agent.Request, func(string)) (agent.Response, error) {
			return agent.Response{Calls: []schemas.Call{{ID: "refund:0", Tool: "refund", Arguments: `{"cents": ` + cents + `}`}}}, nil
		}
	}
	r := newRig(t, support(assenttest.Script(sameID("1"), sameID("2"), assenttest.Say("Both done.")), b.refund(time.Hour)))
	second := r.approve(r.propose()).Proposal
	equal(t, "payments before the second approval", len(b.paid()), 1)
	equal(t, "text", r.approve(second).Text, "Both done.")
	equal(t, "payments", len(b.paid()), 2)
}

func TestProseIsNotAReceipt(t *testing.T) {
	var b bank
	turn := newRig(t, support(assenttest.Script(assenttest.Say("I have refunded you.")), b.refund(0))).send("Refund me.")
	equal(t, "receipts and listed writes", []int{len(turn.Receipts), len(turn.Events[len(turn.Events)-1].End.Writes)}, []int{0, 0})
}

// stream returns the text that a watcher has on screen when the turn ends.
func (r *rig) stream(ticket starter.Ticket, onText func(string)) (starter.Turn, string) {
	var screen string
	turn := r.ok(r.Await(r.ctx, ticket, func(u starter.Update) {
		if u.Live != nil && u.Live.Text != "" {
			screen = screen[:u.Live.Offset] + u.Live.Text
			onText(screen)
		}
	}))
	return turn, screen
}

func TestAStreamCutShortIsRetriedAndItsTextReplaced(t *testing.T) {
	sawFirst, sawSecond := make(chan struct{}), make(chan struct{})
	r := newRig(t, support(assenttest.Script(
		assenttest.Together(assenttest.Say("Your refund is"), waitOn(sawFirst), assenttest.Fail(errors.New("unexpected EOF"))),
		assenttest.Together(assenttest.Say("Let me look."), waitOn(sawSecond)))))
	turn, screen := r.stream(r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Hi"}), func(screen string) {
		if seen := map[string]chan struct{}{"Your refund is": sawFirst, "Let me look.": sawSecond}[screen]; seen != nil {
			close(seen)
		}
	})
	equal(t, "recorded and shown text", []string{turn.Text, screen}, []string{"Let me look.", "Let me look."})
}

func TestAnOutageFailsTheTurnAndTheConversationGoesOn(t *testing.T) {
	busy := assenttest.Fail(&agent.ModelError{Kind: agent.Transient, RetryAfter: time.Millisecond, Err: errors.New("overloaded")})
	for name, c := range map[string][]assenttest.Step{
		"transient":     {busy, busy, busy, busy},
		"permanent":     {assenttest.Fail(&agent.ModelError{Kind: agent.Permanent, Err: errors.New("overloaded")})},
		"wait too long": {assenttest.Fail(&agent.ModelError{RetryAfter: time.Hour, Err: errors.New("overloaded")})},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, support(assenttest.Script(append(c, assenttest.Say("Back again."))...)))
			_, err := r.Send(r.ctx, "Hi")
			wantCode(t, err, schemas.CodeModelFailed)
			equal(t, "message", err.Error(), "The model did not answer: overloaded")
			equal(t, "next answer", r.send("Hi again").Text, "Back again.")
		})
	}
}

func TestTheFallbackHasTheRestOfTheTurn(t *testing.T) {
	badKey := assenttest.Fail(&agent.ModelError{Kind: agent.Permanent, Err: errors.New("bad key")})
	a := support(assenttest.Script(badKey, assenttest.Say("The first model again."), badKey), orderTool(shipped))
	a.Fallback = assenttest.Script(callOrder, assenttest.Say("It has shipped."), badKey)
	r := newRig(t, a)
	turn := r.send("Where is it?")
	equal(t, "text and cause", []string{turn.Text, only(turn.Events, schemas.EventFellBack)[0].Failure.Message}, []string{"It has shipped.", "The model did not answer: bad key"})
	equal(t, "next turn", r.send("Thanks.").Text, "The first model again.")
	_, err := r.Send(r.ctx, "And now?")
	wantCode(t, err, schemas.CodeModelFailed)
}

func TestRetryAfterIsObeyed(t *testing.T) {
	const wait = 1200 * time.Millisecond
	var failedAt time.Time
	r := newRig(t, support(assenttest.Script(func(context.Context, agent.Request, func(string)) (agent.Response, error) {
		failedAt = time.Now()
		return agent.Response{}, &agent.ModelError{RetryAfter: wait, Err: errors.New("slow down")}
	}, assenttest.Say("Hello."))))
	if r.send("Hi"); time.Since(failedAt) < wait {
		t.Errorf("the retry came within %v", time.Since(failedAt))
	}
}

func TestAnOversizedAnswerFailsTheTurn(t *testing.T) {
	r := newRig(t, support(assenttest.Script(assenttest.Say(strings.Repeat("x", 5<<20)), assenttest.Say("Hello."))))
	_, err := r.Send(r.ctx, "Hi")
	wantCode(t, err, schemas.CodeModelFailed)
	equal(t, "next answer", r.send("Hi").Text, "Hello.")
}

func TestAToolThatIsNotOfferedIsNotRun(t *testing.T) {
	model := assenttest.Script(callOrder, assenttest.Say("Sorry."))
	a := support(model, orderTool(shipped))
	a.Offers = func(user agent.User, _ string) bool { return user.Profile["tier"] == "gold" }
	equal(t, "results", results(newRig(t, a).send("Where is it?").Events), []string{"unknown_tool"})
	equal(t, "advertised tools", len(model.Requests()[0].Tools), 0)
}

func TestCancelKeepsTheTextThatTheUserSaw(t *testing.T) {
	model := assenttest.Script(assenttest.Together(assenttest.Say("Once upon"), assenttest.Hang()), assenttest.Say("Stopped."))
	r := newRig(t, support(model))
	turn, _ := r.stream(r.submit(starter.Request{Kind: schemas.InputMessage, Text: "A story"}), func(screen string) {
		if screen == "Once upon" {
			r.submit(starter.Request{Kind: schemas.InputCancel})
		}
	})
	equal(t, "outcome and text", []any{turn.Outcome, turn.Text}, []any{schemas.TurnCancelled, "Once upon"})
	r.send("Enough.")
	equal(t, "what the model remembers", model.Requests()[1].Messages[1].Text, "Once upon")
}

func TestCancelDuringAToolAnswersItsCall(t *testing.T) {
	begun := make(chan struct{})
	order := orderTool(func(ctx context.Context) (string, error) {
		close(begun)
		<-ctx.Done()
		return "", ctx.Err()
	})
	order.Slow = true
	r := newRig(t, support(assenttest.Script(callOrder, assenttest.Say("Stopped.")), order))
	r.submit(starter.Request{Kind: schemas.InputMessage, Text: "Where is it?"})
	<-begun
	equal(t, "results", results(r.ok(r.Cancel(r.ctx)).Events), []string{"cancelled"})
	equal(t, "next answer", r.send("Never mind.").Text, "Stopped.")
}

func echo(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	if len(request.Tools) == 0 && strings.HasPrefix(request.System, "Summarise") {
		return agent.Response{Text: "They talked."}, nil
	}
	_, text, _ := strings.Cut(request.Messages[len(request.Messages)-1].Text, "]\n")
	return assenttest.Say(schemas.Clip(text, 40))(ctx, request, onText)
}

func TestARepeatedRequestIsAppliedOnce(t *testing.T) {
	release := make(chan struct{})
	model := assenttest.Always(assenttest.Together(waitOn(release), echo))
	r := newRig(t, support(model))
	first := starter.Request{Kind: schemas.InputMessage, ID: "1", Text: "one"}
	queued := starter.Request{Kind: schemas.InputMessage, ID: "2", Text: "two"}
	tickets := []starter.Ticket{r.submit(first), r.submit(queued), r.submit(first), r.submit(queued)}
	close(release)
	var answers []string
	for _, ticket := range tickets {
		answers = append(answers, r.ok(r.Await(r.ctx, ticket, nil)).Text)
	}
	answers = append(answers, r.ok(r.Await(r.ctx, r.submit(first), nil)).Text)
	equal(t, "answers", answers, []string{"one", "two", "one", "two", "one"})
	equal(t, "model calls", len(model.Requests()), 2)
}

func TestAFullInboxRefusesAndTakesTheSameIDLater(t *testing.T) {
	release := make(chan struct{})
	r := newRig(t, support(assenttest.Always(assenttest.Together(waitOn(release), echo))))
	var last starter.Ticket
	for range schemas.MaxQueuedMessages + 1 {
		last = r.submit(starter.Request{Kind: schemas.InputMessage, Text: "hello"})
	}
	extra := starter.Request{Kind: schemas.InputMessage, ID: "extra", Text: "one too many"}
	_, err := r.Await(r.ctx, r.submit(extra), nil)
	wantCode(t, err, schemas.CodeInboxFull)
	close(release)
	r.ok(r.Await(r.ctx, last, nil))
	equal(t, "answer", r.ok(r.Await(r.ctx, r.submit(extra), nil)).Text, "one too many")
}

func TestBadRequestsAreRefusedBeforeTheyAreStored(t *testing.T) {
	r := newRig(t)
	for want, send := range map[string]struct {
		chat *starter.Chat
		text string
	}{
		"the limit is 32768":    {r.Chat, strings.Repeat("x", schemas.MaxMessageBytes+1)},
		"message is empty":      {r.Chat, " \n"},
		"not UTF-8":             {r.Chat, "caf\xe9"},
		"not a time zone":       {r.client.Chat(agent.User{ID: "u", Profile: agent.Profile{"timezone": "Mars/Olympus"}}, "main"), "hi"},
		"user id is empty":      {r.client.Chat(agent.User{}, "main"), "hi"},
		"no control characters": {r.client.Chat(r.user, "a\nb"), "hi"},
	} {
		if _, err := send.chat.Send(r.ctx, send.text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
	_, err := r.Get(r.ctx)
	wantCode(t, err, schemas.CodeNotFound)
}

func TestEachMessageIsDatedInTheUsersZone(t *testing.T) {
	model := assenttest.Always(echo)
	r := newRig(t, support(model))
	sent := r.send("Hi").Events[0].Message.SentAt.In(must(time.LoadLocation("Asia/Dubai")))
	equal(t, "message", model.Requests()[0].Messages[0].Text, sent.Format("[Sent Monday 2006-01-02T15:04:05")+"+04:00, time zone Asia/Dubai]\nHi")
}

func TestCloseListAndAgents(t *testing.T) {
	sales := support(assenttest.Always(assenttest.Say("Sales here.")))
	sales.Name = "sales"
	r := newRig(t, support(assenttest.Always(echo)), sales)
	r.send("Hi")
	equal(t, "closing", r.Close(r.ctx), nil)
	_, err := r.Send(r.ctx, "Hi again")
	wantCode(t, err, schemas.CodeClosed)

	second := r.client.Chat(r.user, "second")
	equal(t, "the named agent's answer", r.ok(second.WithAgent("sales").Send(r.ctx, "Hi")).Text, "Sales here.")
	_, err = second.WithAgent("support").Send(r.ctx, "Hi")
	wantCode(t, err, schemas.CodeInvalidInput)
	_, err = r.client.Chat(agent.User{ID: r.user.ID + "2"}, "main").WithAgent("nobody").Send(r.ctx, "Hi")
	wantCode(t, err, schemas.CodeUnknownAgent)

	r.eventually("the user's two conversations are listed", func() bool {
		var listed []string
		for c, err := range r.client.List(r.ctx, starter.Filter{Owner: r.user.ID}) {
			listed = append(listed, must(c, err).Conversation.Key+" "+string(c.Status()))
		}
		slices.Sort(listed)
		return slices.Equal(listed, []string{"main closed", "second idle"})
	})
}

func TestAnIDThatOnlyLooksDatedHasNoTime(t *testing.T) {
	r := newRig(t)
	for _, id := range []string{"ffffffffffff7fff8fffffffffffffff", "00000000000170008000000000000000", "ffffffff-ffff-7fff-8fff-ffffffffffff", "00000000-0001-7000-0000-000000000000"} {
		r.submit(starter.Request{Kind: schemas.InputMessage, ID: id, Text: "Hello"})
	}
	r.submit(starter.Request{Kind: schemas.InputMessage, ID: "01900000-0000-7000-8000-000000000000", Text: "Hello"})
	var years []int
	for _, queued := range r.state().Queued {
		years = append(years, queued.IDTime.Year())
	}
	equal(t, "years", years, []int{1, 1, 1, 1, 2024})
}
