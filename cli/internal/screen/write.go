package screen

import (
	"fmt"
	"strings"

	"github.com/assent/assent/schemas"
)

// writeEvent draws the events of a write, from its proposal to its outcome.
func (t *Transcript) writeEvent(e schemas.Event) {
	switch e.Type {
	case schemas.EventProposed:
		t.showCredits()
		t.Proposal(*e.Proposal)
	case schemas.EventApproved:
		t.approval(e)
	case schemas.EventEscalated:
		t.approval(e)
		t.Escalated(*e.Proposal)
	case schemas.EventWriteHeld:
		t.held(*e.Notice)
	case schemas.EventWriteResumed:
		t.Note("The wait is over, and the write goes on.")
	case schemas.EventReceipt:
		t.Card(Card{Tone: Good, Title: "✔ Done", Body: e.Receipt.Text, Facts: []Fact{{"Receipt", e.Receipt.OperationID}}})
	case schemas.EventWriteRefused:
		t.Card(Card{Tone: Bad, Title: "✘ Not done", Body: e.Notice.Summary, Facts: []Fact{{"Because", e.Notice.Reason.Message}}})
	case schemas.EventWriteUnknown:
		t.Unknown(*e.Notice)
	case schemas.EventWriteResolved:
		r := e.Resolution
		t.Say(Plain, "· ", fmt.Sprintf("Resolved as %s by %s (%s): %s", r.Verdict(), e.By, r.Reason, r.Summary))
	}
}

// Follow notes the proposal whose outcome will be drawn, when its card is not.
func (t *Transcript) Follow(p schemas.Proposal) { t.followed = p }

// Recall names a proposal in one line, in place of its card.
func (t *Transcript) Recall(p schemas.Proposal) {
	t.Follow(p)
	t.Note("Proposed: " + p.Summary)
}

// Proposal draws a proposal's card. One that a policy covers asks nothing, and takes one line.
func (t *Transcript) Proposal(p schemas.Proposal) {
	if p.Policy != "" {
		t.Recall(p)
		return
	}
	t.Follow(p)
	card := t.cardOf(p, "Approve this?", t.HowToAnswer)
	if p.SecondApprover != "" {
		card.Facts = append(card.Facts, Fact{"Approval", "needs a " + p.SecondApprover + " too"})
	}
	t.Card(card)
}

// ForSecondApprover draws the card of a proposal that has its first approval.
func (t *Transcript) ForSecondApprover(p schemas.Proposal, owner string, consent schemas.Approval) {
	card, first := t.cardOf(p, "Approve this as the "+p.SecondApprover+"?", t.HowToAnswer), "by "+owner
	if consent.Policy != "" {
		first = fmt.Sprintf("for %s, by the policy %q", owner, consent.Policy)
	}
	card.Facts = append(card.Facts, Fact{"Approved", first})
	t.Card(card)
}

// Escalated draws a proposal that only its second approver has yet to approve.
func (t *Transcript) Escalated(p schemas.Proposal) {
	t.Follow(p)
	t.Card(t.cardOf(p, "Waiting for a "+p.SecondApprover, "This has not been done yet. Another message in this conversation withdraws it."))
}

func (t *Transcript) cardOf(p schemas.Proposal, title, footer string) Card {
	return Card{
		Tone: Asking, Title: title, Body: p.Summary, Warning: p.Warning, Footer: footer,
		Facts: []Fact{{"Where", p.Target}, {"Expires", Moment(p.ExpiresAt, t.Zone)}, {"Proposal", ShortID(p.ID)}},
	}
}

// held gives a card only to a pause. A wait for a busy tool is short, and ends by itself.
func (t *Transcript) held(notice schemas.Notice) {
	if notice.Reason.Code != schemas.CodePaused {
		t.Note(notice.Reason.Message)
		return
	}
	t.Card(Card{
		Tone: Warning, Title: "Approved, and on hold", Body: notice.Summary, Facts: []Fact{{"Because", notice.Reason.Message}},
		Footer: "Further messages wait behind it. To call it off:",
	})
	t.Command(t.CancelCommand)
	t.Space()
}

// Pause returns the notice of the pause that holds a write after these events, or nil.
func Pause(events ...schemas.Event) (notice *schemas.Notice) {
	for _, e := range events {
		switch e.Type {
		case schemas.EventWriteHeld:
			if notice = nil; e.Notice.Reason.Code == schemas.CodePaused {
				notice = e.Notice
			}
		case schemas.EventWriteResumed, schemas.EventWriteRefused, schemas.EventTurnEnded:
			notice = nil
		}
	}
	return notice
}

func (t *Transcript) approval(e schemas.Event) {
	switch second := e.Approval.Second; {
	case second != nil:
		t.Note(strings.TrimSpace(fmt.Sprintf("Approved by the %s %s. %s", second.Role, second.By, second.Reason)))
	case e.Approval.Policy != "":
		t.Note(fmt.Sprintf("Approved without asking, by the policy %q.", e.Approval.Policy))
	case e.InputID == t.own:
	case e.Approval.Text != "":
		t.Said(e.Approval.Text)
	default:
		t.Note("Approved by " + e.By + ".")
	}
}

// Unknown draws a write that may or may not have happened, and the commands that settle it.
func (t *Transcript) Unknown(notice schemas.Notice) {
	card := Card{
		Tone: Warning, Title: "? Outcome unknown", Body: notice.Summary,
		Footer: fmt.Sprintf("This may or may not have happened. %s is blocked here until you check, and run one of these:", notice.Tool),
	}
	if notice.Reason != nil {
		card.Facts = []Fact{{"Because", notice.Reason.Message}}
	}
	t.Card(card)
	for _, finding := range []string{"--done", "--not-done"} {
		t.Command(t.ResolveCommand(notice.ProposalID) + " " + finding + ` --reason "how you know"`)
	}
	t.Space()
}
