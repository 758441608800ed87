package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func (p *program) rejectCommand() *cobra.Command {
	var t target
	cmd := p.workingCommand(&cobra.Command{
		Use:   "reject KEY [PROPOSAL]",
		Short: "Reject the waiting proposal",
		Args:  cobra.MaximumNArgs(2),
	}, func(ctx context.Context, args []string) error {
		if err := p.parseTarget(&t, args); err != nil {
			return err
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.reject(ctx, s, t) })
	})
	t.register(cmd)
	return cmd
}

func (p *program) reject(ctx context.Context, s *session, t target) error {
	chat, found, err := p.find(ctx, s, t)
	if err != nil {
		return err
	}
	proposal, err := t.pending(found)
	if err != nil {
		return err
	}
	view := p.transcript(string(t.key))
	view.Recall(proposal)
	_, err = s.decide(ctx, chat, view, starter.Request{Kind: schemas.InputReject, ProposalID: proposal.ID})
	return err
}
