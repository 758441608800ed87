package review

import (
	"maps"
	"slices"
	"time"

	"github.com/assent/assent/schemas"
)

// verifyGrace allows for the time between judging an approval and recording it.
const verifyGrace = 10 * time.Minute

func (c *Checker) propose(p schemas.Proposal) *Violation {
	switch {
	case c.write != nil:
		return broken(PromiseConsent, "proposal %s is still open", c.write.proposal.ID)
	case c.proposals[p.ID]:
		return broken(PromiseOnce, "the proposal's id was used before")
	case slices.Contains(slices.Collect(maps.Values(c.unknown)), p.Tool):
		return broken(PromiseOnce, "%s is blocked by a write whose outcome is unknown", p.Tool)
	case p.Policy != "" && p.Warning != "":
		return broken(PromiseOnce, "a policy covers a write that may be a repeat")
	}
	c.write, c.proposals[p.ID] = &ledger{proposal: p}, true
	return nil
}

// approve checks the consent of the owner, a policy or a second approver.
func (c *Checker) approve(e schemas.Event) *Violation {
	a, w := e.Approval, c.write
	switch waiting := w != nil && w.approval == nil && w.proposal.ID == a.ProposalID; {
	case !waiting && c.proposals[a.ProposalID]:
		return broken(PromiseOnce, "proposal %s was already decided", a.ProposalID)
	case !waiting:
		return broken(PromiseConsent, "proposal %s was never made", a.ProposalID)
	case a.Fingerprint != w.proposal.Fingerprint() || e.Proposal != nil && a.Fingerprint != e.Proposal.Fingerprint():
		return broken(PromiseConsent, "it approves other bytes than were proposed")
	case !a.AfterReset && e.Time.After(w.proposal.ExpiresAt.Add(verifyGrace)):
		return broken(PromiseConsent, "the proposal had expired")
	}
	w.inDoubt = w.inDoubt || a.AfterReset
	switch {
	case e.Type == schemas.EventEscalated:
		w.first = a
		return c.checkFirst(e)
	case w.proposal.SecondApprover != "":
		w.approval = a
		return c.checkSecond(e)
	}
	w.approval = a
	return c.checkFirst(e)
}

func (c *Checker) checkFirst(e schemas.Event) *Violation {
	switch policy := e.Approval.Policy; {
	case policy != "" && policy != c.write.proposal.Policy:
		return broken(PromiseConsent, "the policy %q does not cover the proposal", policy)
	case policy != "":
		return nil
	case e.By != c.conversation.Owner:
		return broken(PromiseConsent, "%q approved, and the owner is %q", e.By, c.conversation.Owner)
	}
	return c.spend(e.Approval.TokenID)
}

func (c *Checker) checkSecond(e schemas.Event) *Violation {
	role, first, second := c.write.proposal.SecondApprover, c.write.first, e.Approval.Second
	switch {
	case first == nil || first.TokenID != e.Approval.TokenID || first.Policy != e.Approval.Policy:
		return broken(PromiseConsent, "it does not follow from the owner's approval")
	case second == nil || second.By == "" || second.Role != role:
		return broken(PromiseConsent, "no %s approved", role)
	case second.By != e.By:
		return broken(PromiseConsent, "%q approved in the name of %q", e.By, second.By)
	case second.By == c.conversation.Owner:
		return broken(PromiseConsent, "the owner is their own second approver")
	}
	return c.spend(second.TokenID)
}

func (c *Checker) spend(token string) *Violation {
	switch {
	case token == "":
		return broken(PromiseConsent, "it has neither a token nor a policy")
	case c.tokens[token]:
		return broken(PromiseOnce, "the token %s was used before", token)
	}
	c.tokens[token] = true
	return nil
}
