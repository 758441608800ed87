package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

type resolveOptions struct {
	target
	done, notDone bool
	reason        string
}

func (p *program) resolveCommand() *cobra.Command {
	var options resolveOptions
	cmd := p.workingCommand(&cobra.Command{
		Use:   "resolve KEY [PROPOSAL] --done|--not-done --reason TEXT",
		Short: "Record what became of a write whose outcome is unknown",
		Long:  "Record what became of a write whose outcome is unknown, once you have checked. This unblocks its tool.",
		Args:  cobra.MaximumNArgs(2),
	}, func(ctx context.Context, args []string) error {
		if err := errors.Join(p.parseTarget(&options.target, args), options.check()); err != nil {
			return err
		}
		return p.inSession(ctx, needsToDecide(), func(ctx context.Context, s *session) error { return p.resolve(ctx, s, options) })
	})
	options.register(cmd)
	cmd.Flags().BoolVar(&options.done, "done", false, "the write happened")
	cmd.Flags().BoolVar(&options.notDone, "not-done", false, "the write did not happen")
	cmd.Flags().StringVar(&options.reason, "reason", "", "how you know, as `TEXT` for the record")
	keepToCommandLine(cmd.Flags(), "done", "not-done", "reason")
	options.registerActor(cmd)
	return cmd
}

func (o resolveOptions) check() error {
	switch {
	case o.done == o.notDone:
		return errors.New("say whether the write happened: give exactly one of --done and --not-done")
	case strings.TrimSpace(o.reason) == "":
		return errors.New("say how you know what happened: give --reason TEXT")
	}
	return nil
}

func (p *program) resolve(ctx context.Context, s *session, options resolveOptions) error {
	chat, found, err := p.find(ctx, s, options.target)
	if err != nil {
		return err
	}
	proposal, err := options.choose(found.Unknown, "write with an unknown outcome")
	if err != nil {
		return err
	}
	request := starter.Request{Kind: schemas.InputResolve, ProposalID: proposal.ID, Happened: options.done, Text: options.reason}
	_, err = s.decide(ctx, chat, p.transcript(string(options.key)), request)
	return err
}
