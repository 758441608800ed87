package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

type deleteOptions struct {
	target
	all, yes bool
}

func (p *program) deleteCommand() *cobra.Command {
	var options deleteOptions
	cmd := p.command(&cobra.Command{
		Use:   "delete KEY|--all",
		Short: "Erase a conversation's history, or that of all of a user's",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) error {
		if options.all == (len(args) == 1) {
			return errors.New("say what to erase: give either a conversation's KEY, or --all for all of --user's")
		}
		if err := p.parseTarget(&options.target, args); err != nil {
			return err
		}
		return p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error {
			if options.all {
				return p.deleteAll(ctx, s, options)
			}
			return p.deleteOne(ctx, s, options)
		})
	})
	cmd.Flags().BoolVar(&options.all, "all", false, "erase every conversation of --user")
	cmd.Flags().BoolVar(&options.yes, "yes", false, "do not ask first")
	keepToCommandLine(cmd.Flags())
	return cmd
}

func (p *program) deleteOne(ctx context.Context, s *session, options deleteOptions) error {
	chat := s.client.Chat(p.settings.owner(), string(options.key))
	// With --yes there is no look first, so that a deletion that was interrupted can be finished.
	if !options.yes {
		_, found, err := p.find(ctx, s, options.target)
		if err != nil {
			return err
		}
		if err := p.confirmErasing(ctx, fmt.Sprintf("the conversation %q (%s)", options.key, screen.OneLine(found.Title))); err != nil {
			return err
		}
	}
	if err := chat.Delete(ctx); err != nil {
		return p.explainAbsent(err, options.key)
	}
	p.say(fmt.Sprintf("Erased the conversation %q.", options.key))
	return nil
}

func (p *program) deleteAll(ctx context.Context, s *session, options deleteOptions) error {
	if !options.yes {
		if err := p.confirmErasing(ctx, "every conversation"); err != nil {
			return err
		}
	}
	deleted, err := s.client.DeleteAll(ctx, p.settings.owner())
	p.say(fmt.Sprintf("Erased %d of the conversations of %s.", deleted, p.settings.describeOwner()))
	return err
}

func (p *program) confirmErasing(ctx context.Context, what string) error {
	question := fmt.Sprintf("Erase %s of %s, with the record of all approvals and receipts? This cannot be undone. Answer yes to erase.", what, p.settings.describeOwner())
	if !schemas.IsYes(p.ask(ctx, screen.New(p.stdout), question)) {
		return errors.New("nothing was erased: answer yes, or give --yes")
	}
	return nil
}
