package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/cli/internal/trace"
)

func (p *program) traceCommand() *cobra.Command {
	var t target
	var asJSON bool
	cmd := p.command(&cobra.Command{
		Use:   "trace KEY",
		Short: "Explain every step of a conversation, from its history alone",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) error {
		if len(args) > 0 {
			t.key = "" // The argument can only be a key.
		}
		if err := p.parseTarget(&t, args); err != nil {
			return err
		}
		return p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error { return p.trace(ctx, s, t, asJSON) })
	})
	t.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the events, one JSON line each")
	return cmd
}

func (p *program) trace(ctx context.Context, s *session, t target, asJSON bool) error {
	chat, found, err := p.find(ctx, s, t)
	if err != nil {
		return err
	}
	events, err := chat.Events(ctx, 0)
	if err != nil {
		return err
	}
	if asJSON {
		return writeJSONLines(p, events)
	}
	out := screen.New(p.stdout)
	trace.Write(out, events)
	out.Space()
	for _, queued := range found.Queued {
		out.Field("Queued: ", fmt.Sprintf("%s from %s %s", queued.Kind, queued.By, queued.Text))
	}
	out.Field("Status: ", string(found.Status()))
	return out.Err()
}
