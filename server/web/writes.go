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
	case schemas.EventEscalated:
		t.consent(e, cardEscalated, ". Waiting for "+withArticle(e.Proposal.SecondApprover))
	case schemas.EventApproved:
		t.approve(e)
	case schemas.EventProposalClosed:
		t.decline(e)
	case schemas.EventWriteHeld:
		t.hold(alert{Kind: "held", Title: "On hold: not done yet", Detail: e.Notice.Reason.Message})
	case schemas.EventWriteResumed:
		t.hold(alert{Kind: "resumed", Title: "Resumed", Detail: "This was on hold, and went on under the same approval."})
	case schemas.EventReceipt:
		shown := receipt{Receipt: *e.Receipt, Time: e.Time}
		if b := t.turn.card; b != nil {
			shown.Links = linksOf(*e.Receipt, b.Card.Arguments)
		}
		t.put("receipt", block{Receipt: &shown})
	case schemas.EventWriteRefused:
		if b := t.turn.hold; b != nil && b.Alert.Kind == "held" {
			t.hold(alert{Kind: "resumed", Title: "No longer on hold", Detail: "It was stopped while it waited."})
		}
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
	t.turn.hold = nil
	t.turn.card = t.put("card", block{Card: &card{Proposal: proposal, State: cardPending, Decision: "Needs approval", CanDecide: t.canDecide}})
}

func (t *transcript) approve(e schemas.Event) {
	if second := e.Approval.Second; second != nil {
		t.settle(cardApproved, t.approvedBy(*e.Approval)+" and by "+withArticle(second.Role), "")
		return
	}
	t.consent(e, cardApproved, "")
}

// consent shows the approval of the owner or of a policy.
func (t *transcript) consent(e schemas.Event, state cardState, sequel string) {
	t.settle(state, t.approvedBy(*e.Approval)+sequel, "")
	if e.Approval.Text != "" {
		t.said(e, e.Approval.Text)
	}
}

func (t *transcript) approvedBy(a schemas.Approval) string {
	return "Approved by " + consenter(a, t.owner)
}

func consenter(a schemas.Approval, owner string) string {
	if a.Policy != "" {
		return fmt.Sprintf("the policy “%s”", a.Policy)
	}
	return owner
}

func (t *transcript) decline(e schemas.Event) {
	reason := e.Notice.Reason
	if reason.Code == schemas.CodeRejected && e.By != t.owner {
		t.settle(cardDeclined, "Rejected by the second approver", reason.Message)
		return
	}
	t.settle(cardDeclined, cmp.Or(closings[reason.Code], "Cancelled"), "")
}

// settle updates the open turn's card. There is none if its proposal is in history that is no longer kept.
func (t *transcript) settle(state cardState, decision, reason string) {
	if b := t.turn.card; b != nil {
		b.Card.State, b.Card.Decision, b.Card.Reason = state, decision, reason
		t.touch(b)
	}
}

// hold keeps one notice for a write, however often it is held and resumed.
func (t *transcript) hold(a alert) {
	if t.turn.hold == nil {
		t.turn.hold = t.put("alert", block{})
	}
	t.turn.hold.Alert = &a
	t.touch(t.turn.hold)
}
