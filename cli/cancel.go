package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

func (p *program) cancelCommand() *cobra.Command {
	return p.managingCommand(&cobra.Command{
		Use:   "cancel KEY",
		Short: "Cancel the turn under way, or its waiting proposal",
		Long:  "Cancel the turn under way, or its waiting proposal. A write that has begun is finished and reported.",
	}, schemas.InputCancel)
}

func (p *program) closeCommand() *cobra.Command {
	return p.managingCommand(&cobra.Command{
		Use:   "close KEY",
		Short: "End a conversation for good; it stays readable",
	}, schemas.InputClose)
}

func (p *program) managingCommand(cmd *cobra.Command, kind schemas.InputKind) *cobra.Command {
	var t target
	cmd.Args = cobra.MaximumNArgs(1)
	t.register(cmd)
	t.registerActor(cmd)
	return p.workingCommand(cmd, func(ctx context.Context, args []string) error {
		if kind == schemas.InputClose && len(args) == 0 && !p.settings.onCommandLine("conversation") {
			return fmt.Errorf("closing cannot be undone, so name the conversation: `%s list` shows the keys", p.name)
		}
		if err := p.parseTarget(&t, args); err != nil {
			return err
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.manage(ctx, s, t, kind) })
	})
}

func (p *program) manage(ctx context.Context, s *session, t target, kind schemas.InputKind) error {
	chat, found, err := p.find(ctx, s, t)
	if err != nil {
		return err
	}
	view := p.transcript(string(t.key))
	switch {
	case found.Closed:
		view.Note("The conversation is already closed.")
		return view.Err()
	case kind == schemas.InputCancel && !found.Turn.Active() && len(found.Queued) == 0:
		view.Note("No turn is under way, so there is nothing to cancel.")
		return view.Err()
	case found.Pending != nil && kind == schemas.InputClose:
		view.Note("Closing withdraws the waiting proposal: " + found.Pending.Summary)
	case found.Pending != nil:
		view.Recall(*found.Pending)
	}
	_, err = s.decide(ctx, chat, view, starter.Request{Kind: kind})
	return err
}
