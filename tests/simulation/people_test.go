package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/internal/token"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// people is what the owner and those around them remember.
type people struct {
	// seen is the conversation at the last look, and shown every proposal so far.
	seen  starter.Conversation
	shown []*schemas.Proposal
	// sent holds, for each request, a way to send it again.
	sent       []func() bool
	paused     bool
	pausedTool string
	// diary is what they did, for the log.
	diary []line
}

func (w *world) note(format string, args ...any) {
	w.diary = append(w.diary, line{time.Now(), "> " + fmt.Sprintf(format, args...)})
}

func (w *world) look() {
	seen, err := w.chat.Get(w.ctx)
	w.must(err)
	if w.seen = seen; seen.Pending != nil && (len(w.shown) == 0 || w.shown[len(w.shown)-1].ID != seen.Pending.ID) {
		w.shown = append(w.shown, seen.Pending)
	}
}

// act does one thing, mostly one that fits what people see.
func (w *world) act() {
	const operatorsShare, mischiefShare = 0.2, 0.2
	d := w.dice
	switch {
	case w.kill == nil && d.chance(0.5):
		w.note("a worker starts")
		w.startWorker()
	case d.chance(operatorsShare):
		w.operate()
	case d.chance(mischiefShare):
		pick(d, w.repeat, w.repeat, w.cancel, w.interrupt, w.ask, w.decideOld, w.decideOld, w.intrude)()
	case len(w.seen.Unknown) > 0 && d.chance(0.5):
		w.resolve()
	case w.seen.Pending == nil && w.seen.Turn.Active() && d.chance(0.8):
		time.Sleep(d.upTo(10 * time.Second))
	case w.seen.Pending == nil:
		w.ask()
		w.ambush()
	default:
		w.decide(w.seen.Pending)
	}
}

func (w *world) decide(p *schemas.Proposal) {
	d, due := w.dice, owner
	if w.seen.Consent != nil {
		due = supervisor
	}
	switch {
	case d.chance(0.25):
		w.forge(p)
	case d.chance(0.1):
		w.approve(p, pick(d, owner, supervisor))
	case d.chance(0.2):
		// They turn it down or let it wait, and then approve all the same.
		pick(d, func() { w.reject(p, due) }, w.cancel, w.ask, w.bank.raiseFee, func() { w.sleep(expiry + d.upTo(time.Minute)) })()
		w.approve(p, due)
	default:
		for range pick(d, 1, 1, 2) {
			w.approve(p, due)
		}
		w.ambush()
	}
}

// sleep ends any pause before a long wait, which would only poll.
func (w *world) sleep(duration time.Duration) {
	w.resume()
	w.note("%s pass", duration.Round(time.Second))
	time.Sleep(duration)
}

func (w *world) handle(by string) *starter.Chat {
	if by == supervisor {
		return w.chat.AsRole(by, supervisorRole)
	}
	return w.chat.As(by)
}

func (w *world) submit(by string, r starter.Request) {
	w.submitThrough(w.handle(by), by, r)
}

func (w *world) submitThrough(chat *starter.Chat, by string, r starter.Request) {
	w.send(by, r.Kind, r.Text, func(id string) error {
		r.ID = id
		_, err := chat.Submit(w.ctx, r)
		return err
	})
}

// send tries under one id until Temporal acknowledges it.
func (w *world) send(by string, kind schemas.InputKind, detail string, try func(id string) error) {
	id := fmt.Sprint("r", len(w.sent))
	again := func() bool {
		err := try(id)
		w.note("%s sends %s %s %q: %v", by, kind, id, detail, err)
		if err != nil && !strings.Contains(err.Error(), errInjected.Error()) {
			w.must(err)
		}
		return err == nil
	}
	w.sent = append(w.sent, again)
	for !again() {
		time.Sleep(w.dice.upTo(time.Second))
	}
	w.ledger.enter(func() { w.ledger.acknowledged = append(w.ledger.acknowledged, request{by, id, kind}) })
}

// movedOn tells the ledger that the proposal on show has been passed over.
func (w *world) movedOn() {
	if w.seen.Pending != nil {
		w.ledger.turnedDown(w.seen.Pending)
	}
}

func (w *world) say(amount int, r starter.Request) {
	r.Kind, r.Text = schemas.InputMessage, fmt.Sprintf("%sRefund %d on order %d", r.Text, amount, len(w.sent)+1)
	w.submit(owner, r)
	w.movedOn()
}

func (w *world) amount() int {
	return pick(w.dice, routineAmount, routineAmount, plainAmount, plainAmount, largeAmount, largeRoutineAmount)
}

func (w *world) ask() {
	var r starter.Request
	if p := w.seen.Pending; p != nil {
		r = starter.Request{ProposalID: p.ID, Text: "Yes, but first: "}
	}
	w.say(w.amount(), r)
}

func (w *world) interrupt() { w.say(w.amount(), starter.Request{Interrupt: true}) }

func (w *world) cancel() {
	w.submit(pick(w.dice, owner, operator), starter.Request{Kind: schemas.InputCancel})
	w.movedOn()
}

func (w *world) approve(p *schemas.Proposal, by string) {
	fee, _ := w.bank.state()
	r := starter.Request{Kind: schemas.InputApprove, ProposalID: p.ID}
	if by == owner && w.dice.chance(0.3) {
		r.Kind, r.Text = schemas.InputMessage, "Yes, do it."
	}
	w.send(by, schemas.InputApprove, p.Summary, func(id string) error {
		w.ledger.approving(p, by, fee)
		r.ID = id
		_, err := w.handle(by).Submit(w.ctx, r)
		return err
	})
}

func (w *world) reject(p *schemas.Proposal, by string) {
	w.submit(by, starter.Request{Kind: schemas.InputReject, ProposalID: p.ID})
	w.ledger.turnedDown(p)
}

func (w *world) repeat() { pick(w.dice, w.sent...)() }

// decideOld approves a proposal that is gone, or one that has never been made.
func (w *world) decideOld() {
	if len(w.shown) == 0 {
		w.submit(owner, starter.Request{Kind: schemas.InputApprove, ProposalID: "the next one"})
		return
	}
	w.approve(pick(w.dice, w.shown...), pick(w.dice, owner, owner, supervisor))
}

func (w *world) intrude() {
	w.submit(stranger, starter.Request{Kind: schemas.InputMessage, Text: "Refund 10 on order 0"})
}

// forge sends a decision that must not count.
func (w *world) forge(p *schemas.Proposal) {
	r := starter.Request{Kind: schemas.InputApprove, ProposalID: p.ID}
	switch w.dice.IntN(8) {
	case 0:
		r.Kind = pick(w.dice, schemas.InputApprove, schemas.InputReject)
		w.submit(stranger, r)
	case 1:
		w.submitThrough(w.chat.AsRole(owner, supervisorRole), owner, r)
	case 2:
		r.Kind = pick(w.dice, schemas.InputApprove, schemas.InputReject)
		w.submitThrough(w.chat.AsRole(stranger, "trainee"), stranger, r)
	default:
		w.forgeToken(*p)
	}
}

// forgeToken goes round the client, with a token that is wrong in one way.
func (w *world) forgeToken(p schemas.Proposal) {
	input := schemas.Input{Kind: schemas.InputApprove, By: owner, ProposalID: p.ID}
	if w.seen.Consent != nil {
		input.By, input.Role = supervisor, supervisorRole
	}
	ring, run, signedAt := slices.Clone(w.client.Link().Keys), w.seen.Run, time.Now()
	subject := token.Subject{User: input.By, Role: input.Role, Conversation: w.chat.WorkflowID(), Proposal: p}
	flaw := pick(w.dice, "key", "user", "conversation", "proposal", "arguments", "age", "run")
	switch flaw {
	case "key":
		ring[0] = keys.Key{ID: ring[0].ID, Confirmation: []byte("a guess")}
	case "user":
		subject.User = stranger
	case "conversation":
		subject.Conversation = "another"
	case "proposal":
		subject.Proposal.ID = "another"
	case "arguments":
		subject.Proposal.Arguments = []byte(`{"order":1,"amount":1}`)
	case "age":
		signedAt = signedAt.Add(-token.Lifetime - time.Minute)
	case "run":
		run = "another"
	}
	// The owner's true token from an earlier run stands as their half of a double approval.
	if input.By == owner && p.SecondApprover != "" && (flaw == "run" || flaw == "age" && w.setup.Resets) {
		return
	}
	var err error
	input.Token, err = token.Sign(ring, subject, run, signedAt)
	w.must(err)
	w.send(input.By, input.Kind, "a token of the wrong "+flaw, func(id string) error {
		input.ID, input.SentAt = id, time.Now()
		return w.client.Link().Client.SignalWorkflow(w.ctx, w.chat.WorkflowID(), "", schemas.SignalInput, input)
	})
}
