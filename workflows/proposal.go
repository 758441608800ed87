package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// propose freezes a write for approval. At most one proposal waits at a time.
func (c *conversation) propose(call schemas.Call) {
	var result schemas.ProposeResult
	if err := c.runTools(schemas.ActivityPropose, c.callInput(call))[0].Get(c.ctx, &result); err != nil {
		c.answer(unfinished(call, err))
		return
	}
	if result.Refused != nil {
		c.answer(*result.Refused)
		return
	}
	proposal := result.Proposal
	proposal.ExpiresAt = c.now().Add(result.ExpiresAfter)
	if proposal.Warning = c.repeatWarning(*proposal); proposal.Warning != "" {
		proposal.Policy = ""
	}
	c.emit(schemas.Event{Type: schemas.EventProposed, Proposal: proposal})
	if proposal.Policy != "" {
		c.emit(schemas.Event{Type: schemas.EventApproved, Approval: &schemas.Approval{
			ProposalID: proposal.ID, Fingerprint: proposal.Fingerprint(), Run: c.State.Run, Policy: proposal.Policy,
		}})
	}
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
	case input.Kind == schemas.InputReject:
		c.closeProposal(input, schemas.TurnDeclined, schemas.Errorf(schemas.CodeRejected, "The user rejected the proposal. Nothing was changed."))
	default:
		c.approve(input, *pending)
	}
}

// approve checks the token first, so that a bad one leaves the proposal waiting.
func (c *conversation) approve(input schemas.Input, proposal schemas.Proposal) {
	verdict := c.verify(schemas.WriteInput{User: c.State.User(), Proposal: proposal, Run: c.State.Run, ApprovedAt: c.now(), Token: input.Token})
	if verdict.Refused != nil {
		c.refuse(input, verdict.Refused)
		return
	}
	c.token, verdict.Approval.Text = input.Token, input.Text
	c.settle(input, schemas.Event{Type: schemas.EventApproved, Approval: verdict.Approval})
}

// closeProposal ends the proposal, and its turn, without a write. The input may be zero.
func (c *conversation) closeProposal(input schemas.Input, outcome schemas.TurnOutcome, reason *schemas.Error) {
	c.settle(input, schemas.Event{Type: schemas.EventProposalClosed, Notice: c.State.Pending.Notice(reason)})
	c.endTurn(outcome, reason)
}
