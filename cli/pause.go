package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

type pauseOptions struct {
	tool, reason string
	by           name
}

func (p *program) pauseCommand() *cobra.Command {
	var options pauseOptions
	cmd := p.command(&cobra.Command{
		Use:   "pause [TOOL] --reason TEXT",
		Short: "Hold all writes, or one tool's, for every user and tenant",
		Long:  "Hold all writes, or one tool's, for every user and tenant. Writes under way finish. Approvals are still taken, and wait.",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) (err error) {
		if options.tool, err = toolArgument(args); err != nil {
			return err
		}
		if strings.TrimSpace(options.reason) == "" {
			return errors.New("say why, for whoever finds the pause: give --reason TEXT")
		}
		return p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error { return p.pause(ctx, s, options) })
	})
	cmd.Flags().StringVar(&options.reason, "reason", "", "why, as `TEXT` for other operators; users are not shown it")
	cmd.Flags().Var(&options.by, "as", "your own `ID`, for the record (default: --user)")
	keepToCommandLine(cmd.Flags())
	return cmd
}

// toolArgument returns "" for all tools. An empty argument, as from an unset variable, is not that.
func toolArgument(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	if tool := strings.TrimSpace(args[0]); tool != "" {
		return tool, nil
	}
	return "", errors.New("the tool's name is empty: name one, or leave it out for all writes")
}

func (p *program) pause(ctx context.Context, s *session, options pauseOptions) error {
	if options.tool != "" {
		if err := p.checkIsWrite(ctx, options.tool); err != nil {
			return err
		}
	}
	if err := s.client.PauseWrites(ctx, options.tool, string(cmp.Or(options.by, p.settings.user)), options.reason); err != nil {
		return err
	}
	return p.showPauses(ctx, s)
}

// checkIsWrite keeps a misspelt name from passing for a pause.
func (p *program) checkIsWrite(ctx context.Context, tool string) error {
	built, err := p.buildWithoutModels(ctx, p.apps)
	if err != nil {
		return err
	}
	defer built.close()
	return built.checkIsWrite(tool)
}

func (p *program) resumeCommand() *cobra.Command {
	return p.command(&cobra.Command{
		Use:   "resume [TOOL]",
		Short: "End a pause, so that the writes that it held go on",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) error {
		tool, err := toolArgument(args)
		if err != nil {
			return err
		}
		return p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error {
			err := s.client.ResumeWrites(ctx, tool)
			if err == nil {
				p.say("That pause has ended. While a worker runs, writes that no other pause holds go on within seconds.")
			}
			return errors.Join(err, p.showPauses(ctx, s))
		})
	})
}

func (p *program) pausesCommand() *cobra.Command {
	var asJSON bool
	cmd := p.command(&cobra.Command{
		Use:   "pauses",
		Short: "Show which writes are paused",
		Args:  cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error {
		return p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error {
			if !asJSON {
				return p.showPauses(ctx, s)
			}
			pauses, err := s.client.Pauses(ctx)
			return cmp.Or(err, writeJSONLines(p, pauses))
		})
	})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON line for each pause")
	return cmd
}

func (p *program) showPauses(ctx context.Context, s *session) error {
	pauses, err := s.client.Pauses(ctx)
	if err != nil {
		return err
	}
	out := screen.New(p.stdout)
	if len(pauses) == 0 {
		out.Say(screen.Plain, "", "No writes are paused.")
		return out.Err()
	}
	slices.SortFunc(pauses, func(a, b schemas.Pause) int { return cmp.Compare(a.Tool, b.Tool) })
	rows := make([]screen.Row, len(pauses))
	for i, pause := range pauses {
		rows[i] = screen.Row{
			Cells: []string{cmp.Or(pause.Tool, "all writes"), pause.By, screen.Moment(pause.Since, p.settings.displayZone())},
			Facts: []screen.Fact{{Label: "because", Value: pause.Reason}, {Label: "to end it", Value: p.folderCommand(strings.Fields("resume " + pause.Tool)...)}},
		}
	}
	out.Table([]string{"PAUSED", "BY", "SINCE"}, rows)
	return out.Err()
}
