package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/input"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func (p *program) approveCommand() *cobra.Command {
	var d decider
	cmd := p.workingCommand(&cobra.Command{
		Use:   "approve KEY [PROPOSAL]",
		Short: "Approve the waiting proposal",
		Long:  "Approve the waiting proposal. Without its id, or the start of it, the proposal is shown and you are asked.",
		Args:  cobra.MaximumNArgs(2),
	}, func(ctx context.Context, args []string) error {
		if err := p.parseDecider(&d, args); err != nil {
			return err
		}
		var answers input.Source
		if d.proposal == "" {
			answers = input.Lines(ctx, p.stdin)
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.approve(ctx, s, d, answers) })
	})
	d.register(cmd)
	return cmd
}

// approve asks first, unless answers is nil. It fails unless a write happened.
func (p *program) approve(ctx context.Context, s *session, d decider, answers input.Source) error {
	chat, found, err := p.findPending(ctx, s, d)
	if err != nil {
		return err
	}
	view, proposal := p.transcript(string(d.key)), *found.Pending
	if found.Consent != nil && d.role == "" {
		view.Escalated(proposal)
		p.leaveEscalated(view, d.key, proposal)
		return errReported
	}
	if answers != nil && !confirm(ctx, view, found.State, answers) {
		p.leaveWaiting(view, d, proposal)
		return errReported
	}
	view.HowToAnswer = ""
	view.Follow(proposal)
	turn, err := s.decide(ctx, chat, view, starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID, Text: d.reason})
	if turn.Proposal != nil {
		p.leaveWaiting(view, decider{target: d.target}, *turn.Proposal) // A new proposal goes to the owner first.
	} else if turn.Escalated != nil {
		p.leaveEscalated(view, d.key, *turn.Escalated)
	}
	if err == nil && len(turn.Receipts) == 0 {
		return errReported
	}
	return err
}

// confirm shows the card, and reports whether the answer is a yes. A yes typed before the card is
// passed over.
func confirm(ctx context.Context, view *screen.Transcript, state schemas.State, answers input.Source) bool {
	view.HowToAnswer = "Answer yes to approve. Anything else leaves it waiting."
	if state.Consent != nil {
		view.ForSecondApprover(*state.Pending, state.Conversation.Owner, *state.Consent)
	} else {
		view.Proposal(*state.Pending)
	}
	for shownAt := time.Now(); view.Err() == nil; {
		select {
		case line := <-answers.Ask():
			if yes := schemas.IsYes(line.Text); !yes || !line.TypedBefore(shownAt) {
				return yes
			}
		case <-ctx.Done():
			return false
		}
	}
	return false
}

func (p *program) leaveWaiting(view *screen.Transcript, d decider, proposal schemas.Proposal) {
	view.Say(screen.Plain, "", "This proposal is not approved, and is still waiting. To approve it:")
	view.Command(p.commandLine("approve", string(d.key), append([]string{proposal.ID}, d.flags()...)...))
}

func (p *program) leaveEscalated(view *screen.Transcript, key name, proposal schemas.Proposal) {
	view.Say(screen.Plain, "", "The second approver can run:")
	view.Command(p.commandLine("approve", string(key), proposal.ID, "--as", "THEIR_ID", "--role", proposal.SecondApprover))
}
