package workflows

import (
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// propose freezes a write for approval. At most one proposal waits at a time.
func (c *conversation) propose(call schemas.Call) {
	var result schemas.ProposeResult
	run := c.State.Run
	if err := c.runTools(schemas.ActivityPropose, c.callInput(call))[0].Get(c.ctx, &result); err != nil {
		c.answer(unfinished(call, err))
		return
	}
	if result.Refused != nil {
		c.answer(*result.Refused)
		return
	}
	proposal := result.Proposal
	proposal.ExpiresAt, proposal.Inherited = c.now().Add(result.ExpiresAfter), run != c.State.Run
	if proposal.Warning = c.repeatWarning(*proposal); proposal.Warning != "" {
		proposal.Policy = ""
	}
	c.emit(schemas.Event{Type: schemas.EventProposed, Proposal: proposal})
	if proposal.Policy != "" {
		c.consent(schemas.Input{}, &schemas.Approval{ProposalID: proposal.ID, Fingerprint: proposal.Fingerprint(), Run: c.State.Run, Policy: proposal.Policy})
	}
}

// consent records the approval of the owner or of a policy, which is enough unless the proposal
// needs a second approver. The input may be zero.
func (c *conversation) consent(input schemas.Input, approval *schemas.Approval) {
	if pending := c.State.Pending; pending.SecondApprover != "" {
		c.settle(input, schemas.Event{Type: schemas.EventEscalated, Approval: approval, Proposal: pending})
		return
	}
	c.token = input.Token
	c.settle(input, schemas.Event{Type: schemas.EventApproved, Approval: approval})
}

func (c *conversation) repeatWarning(proposal schemas.Proposal) string {
	switch {
	case c.State.HasWritten(proposal):
		return "Exactly this has already been done in this conversation. Approving does it again."
	case c.State.Turn.Replayed:
		return "An operator rewound this conversation, so this may have been done already. Check before you approve."
	}
	return ""
}

// advanceProposal closes the waiting proposal if the user has moved on, and reports whether it did.
func (c *conversation) advanceProposal() bool {
	switch {
	case c.State.Turn.Cancelled:
		c.closeProposal(schemas.Input{}, schemas.TurnCancelled, schemas.Errorf(schemas.CodeCancelled, "The user cancelled the turn. Nothing was changed."))
	case len(c.Inbox) > 0:
		c.closeProposal(schemas.Input{}, schemas.TurnDeclined, schemas.Errorf(schemas.CodeWithdrawn, "The user sent another message instead of approving. Nothing was changed."))
	default:
		return false
	}
	return true
}

// awaitDecision waits for a signal, or for the proposal to expire.
func (c *conversation) awaitDecision() {
	ctx, stopTimer := workflow.WithCancel(c.ctx)
	defer stopTimer()
	c.awaitSignalOr(workflow.NewTimer(ctx, max(0, c.State.Pending.ExpiresAt.Sub(c.now()))))
	if c.signals.Len() == 0 {
		c.closeProposal(schemas.Input{}, schemas.TurnDeclined, schemas.Errorf(schemas.CodeExpired, "The proposal expired without an answer. Nothing was changed."))
	}
}

// decide applies an approval or a rejection, if it names the proposal that is waiting now.
// Either one consumes the proposal, so no token can be used twice.
func (c *conversation) decide(input schemas.Input) {
	switch pending := c.State.Pending; {
	case pending == nil || pending.ID != input.ProposalID:
		c.refuse(input, schemas.Errorf(schemas.CodeStale, "That proposal is not waiting for a decision: it was already answered, withdrawn or left to expire."))
	case input.Role != "":
		c.decideSecond(input, *pending)
	case input.Kind == schemas.InputReject:
		c.closeProposal(input, schemas.TurnDeclined, schemas.Errorf(schemas.CodeRejected, "The user rejected the proposal. Nothing was changed."))
	case c.State.Consent != nil:
		c.refuse(input, schemas.Errorf(schemas.CodeStale, "You have approved this already. It is waiting for the %s.", pending.SecondApprover))
	default:
		if approval := c.verified(input, ""); approval != nil {
			approval.Text = input.Text
			c.consent(input, approval)
		}
	}
}

// decideSecond applies the decision of a second approver, which follows the owner's.
func (c *conversation) decideSecond(input schemas.Input, pending schemas.Proposal) {
	switch {
	case input.By == c.State.Conversation.Owner:
		c.refuse(input, schemas.Errorf(schemas.CodeForbidden, "The conversation's owner cannot be its second approver."))
	case input.Role != pending.SecondApprover:
		c.refuse(input, schemas.Errorf(schemas.CodeForbidden, "This proposal is not for the %s to decide.", input.Role))
	case c.State.Consent == nil:
		c.refuse(input, schemas.Errorf(schemas.CodeStale, "The conversation's owner has not approved this yet."))
	case input.Kind == schemas.InputReject:
		c.closeProposal(input, schemas.TurnDeclined, schemas.Errorf(schemas.CodeRejected, "%s", strings.TrimSpace("The "+input.Role+" rejected the proposal. Nothing was changed. "+input.Text)))
	default:
		if second := c.verified(input, input.By); second != nil {
			both := *c.State.Consent
			both.Run, both.AfterReset = second.Run, both.AfterReset || second.AfterReset
			both.Second = &schemas.Countersignature{By: input.By, Role: input.Role, TokenID: second.TokenID, Reason: input.Text}
			c.token = input.Token
			c.settle(input, schemas.Event{Type: schemas.EventApproved, Approval: &both})
		}
	}
}

// verified returns the approval that the input's token proves. A bad token is refused, which
// leaves the proposal waiting.
func (c *conversation) verified(input schemas.Input, secondBy string) *schemas.Approval {
	verdict := c.verify(schemas.WriteInput{
		User: c.State.User(), Proposal: *c.State.Pending, Run: c.State.Run, ApprovedAt: c.now(), Token: input.Token, SecondBy: secondBy,
	})
	if verdict.Refused != nil {
		c.refuse(input, verdict.Refused)
	}
	return verdict.Approval
}

// closeProposal ends the proposal, and its turn, without a write. The input may be zero.
func (c *conversation) closeProposal(input schemas.Input, outcome schemas.TurnOutcome, reason *schemas.Error) {
	if c.State.Inherited {
		castDoubt(reason)
	}
	c.settle(input, schemas.Event{Type: schemas.EventProposalClosed, Notice: c.State.Pending.Notice(reason)})
	c.endTurn(outcome, reason)
}

// castDoubt takes back an assurance that only the run discarded by a reset could give.
func castDoubt(reason *schemas.Error) {
	const doubt = "An operator rewound this conversation, so it may have been done before that."
	reason.Message = strings.Replace(reason.Message, "Nothing was changed.", doubt, 1)
}
