package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func (p *program) rejectCommand() *cobra.Command {
	var d decider
	cmd := p.workingCommand(&cobra.Command{
		Use:   "reject KEY [PROPOSAL]",
		Short: "Reject the waiting proposal",
		Args:  cobra.MaximumNArgs(2),
	}, func(ctx context.Context, args []string) error {
		if err := p.parseDecider(&d, args); err != nil {
			return err
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.reject(ctx, s, d) })
	})
	d.register(cmd)
	return cmd
}

func (p *program) reject(ctx context.Context, s *session, d decider) error {
	chat, found, err := p.findPending(ctx, s, d)
	if err != nil {
		return err
	}
	view := p.transcript(string(d.key))
	view.Recall(*found.Pending)
	_, err = s.decide(ctx, chat, view, starter.Request{Kind: schemas.InputReject, ProposalID: found.Pending.ID, Text: d.reason})
	return err
}
