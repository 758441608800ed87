package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assent/assent/schemas"
)

var closings = map[schemas.Code]string{
	schemas.CodeRejected:  "Rejected",
	schemas.CodeWithdrawn: "Withdrawn",
	schemas.CodeExpired:   "Expired",
}

// addWrite folds the events of a write, from its proposal to its outcome.
func (t *transcript) addWrite(e schemas.Event) {
	switch e.Type {
	case schemas.EventProposed:
		t.propose(*e.Proposal)
	case schemas.EventApproved:
		t.approve(e)
	case schemas.EventProposalClosed:
		t.settle(cardDeclined, cmp.Or(closings[e.Notice.Reason.Code], "Cancelled"))
	case schemas.EventReceipt:
		t.put("receipt", block{Receipt: &receipt{*e.Receipt, e.Time}})
	case schemas.EventWriteRefused:
		t.alert(alert{Kind: "refused", Title: "Not done", Subject: e.Notice.Summary, Detail: e.Notice.Reason.Message})
	case schemas.EventWriteUnknown:
		t.alert(alert{Kind: "unknown", Title: "Outcome unknown", Subject: e.Notice.Summary, Detail: e.Notice.Reason.Message})
	case schemas.EventWriteResolved:
		found := e.Resolution
		t.alert(alert{Kind: "resolved", Title: fmt.Sprintf("Resolved as %s by %s", found.Verdict(), e.By), Subject: found.Summary, Detail: found.Reason})
	}
}

// propose puts a card in the place of the call's step.
func (t *transcript) propose(proposal schemas.Proposal) {
	if i := t.stepIndex(proposal.CallID); i >= 0 {
		shown := t.turn.steps.Steps
		shown.Calls = slices.Delete(shown.Calls, i, i+1)
		t.touch(t.turn.steps)
	}
	t.showEvidence(&proposal)
	asks := t.canDecide && proposal.Policy == ""
	t.turn.card = t.put("card", block{Card: &card{Proposal: proposal, State: cardPending, Decision: "Needs approval", CanDecide: asks}})
}

func (t *transcript) approve(e schemas.Event) {
	if policy := e.Approval.Policy; policy != "" {
		t.settle(cardApproved, fmt.Sprintf("Approved by the policy “%s”", policy))
		return
	}
	t.settle(cardApproved, "Approved by "+e.By)
	if e.Approval.Text != "" {
		t.said(e, e.Approval.Text)
	}
}

// settle closes the open turn's card. There is none if its proposal is in history that is no longer kept.
func (t *transcript) settle(state cardState, decision string) {
	if b := t.turn.card; b != nil {
		b.Card.State, b.Card.Decision, b.Card.CanDecide = state, decision, false
		t.touch(b)
	}
}
