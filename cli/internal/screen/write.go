package screen

import (
	"fmt"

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
func (t *Transcript) Follow(p schemas.Proposal) { t.proposedCall = p.CallID }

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
	t.Card(Card{
		Tone: Asking, Title: "Approve this?", Body: p.Summary, Warning: p.Warning, Footer: t.HowToAnswer,
		Facts: []Fact{{"Where", p.Target}, {"Expires", Moment(p.ExpiresAt, t.Zone)}, {"Proposal", ShortID(p.ID)}},
	})
}

func (t *Transcript) approval(e schemas.Event) {
	switch {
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
