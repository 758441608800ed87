package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// decider is who approves or rejects a target's proposal: its owner or, with a role, a second approver.
type decider struct {
	target
	role   name
	reason string
}

func (d *decider) register(cmd *cobra.Command) {
	d.target.register(cmd)
	d.registerActor(cmd)
	cmd.Flags().Var(&d.role, "role", "decide as the second approver, who holds this `ROLE`, such as supervisor")
	cmd.Flags().StringVar(&d.reason, "reason", "", "the second approver's reason, as `TEXT` for the record")
	keepToCommandLine(cmd.Flags(), "role", "reason")
}

func (p *program) parseDecider(d *decider, args []string) error {
	if (d.actor == "") != (d.role == "") || d.reason != "" && d.role == "" {
		return errors.New("a second approver gives both --as ID and --role ROLE, and may give --reason; the owner gives none of them")
	}
	return p.parseTarget(&d.target, args)
}

// findPending returns the decider's handle, and the conversation if the proposal that they named is waiting.
func (p *program) findPending(ctx context.Context, s *session, d decider) (*starter.Chat, starter.Conversation, error) {
	chat, found, err := p.find(ctx, s, d.target)
	if err != nil {
		return nil, found, err
	}
	var candidates []schemas.Proposal
	if found.Pending != nil {
		candidates = append(candidates, *found.Pending)
	}
	if d.role != "" {
		chat = chat.AsRole(string(d.actor), string(d.role))
	}
	_, err = d.choose(candidates, "waiting proposal")
	return chat, found, err
}

// flags repeats the decider's own, for a command to run next.
func (d decider) flags() (words []string) {
	if d.role != "" {
		words = []string{"--as", string(d.actor), "--role", string(d.role)}
	}
	if d.reason != "" {
		words = append(words, "--reason", d.reason)
	}
	return words
}
