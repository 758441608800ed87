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
	var t target
	cmd := p.workingCommand(&cobra.Command{
		Use:   "approve KEY [PROPOSAL]",
		Short: "Approve the waiting proposal",
		Long:  "Approve the waiting proposal. Without its id, or the start of it, the proposal is shown and you are asked.",
		Args:  cobra.MaximumNArgs(2),
	}, func(ctx context.Context, args []string) error {
		if err := p.parseTarget(&t, args); err != nil {
			return err
		}
		var answers input.Source
		if t.proposal == "" {
			answers = input.Lines(ctx, p.stdin)
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.approve(ctx, s, t, answers) })
	})
	t.register(cmd)
	return cmd
}

// approve asks first, unless answers is nil. It fails unless a write happened.
func (p *program) approve(ctx context.Context, s *session, t target, answers input.Source) error {
	chat, found, err := p.find(ctx, s, t)
	if err != nil {
		return err
	}
	proposal, err := t.pending(found)
	if err != nil {
		return err
	}
	view := p.transcript(string(t.key))
	if answers != nil && !confirm(ctx, view, proposal, answers) {
		p.leaveWaiting(view, t, proposal)
		return errReported
	}
	view.HowToAnswer = ""
	view.Follow(proposal)
	turn, err := s.decide(ctx, chat, view, starter.Request{Kind: schemas.InputApprove, ProposalID: proposal.ID})
	if turn.Proposal != nil {
		p.leaveWaiting(view, t, *turn.Proposal)
	}
	if err == nil && len(turn.Receipts) == 0 {
		return errReported
	}
	return err
}

// confirm shows the card, and reports whether the first line typed after it is a yes.
func confirm(ctx context.Context, view *screen.Transcript, proposal schemas.Proposal, answers input.Source) bool {
	view.HowToAnswer = "Answer yes to approve. Anything else leaves it waiting."
	view.Proposal(proposal)
	for shownAt := time.Now(); view.Err() == nil; {
		select {
		case line := <-answers.Ask():
			if line.Err != nil || !line.TypedBefore(shownAt) {
				return schemas.IsYes(line.Text)
			}
		case <-ctx.Done():
			return false
		}
	}
	return false
}

func (p *program) leaveWaiting(view *screen.Transcript, t target, proposal schemas.Proposal) {
	view.Say(screen.Plain, "", "This proposal is not approved, and is still waiting. To approve it:")
	view.Command(p.commandLine("approve", string(t.key), proposal.ID))
}
