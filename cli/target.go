package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// idPrefix is long enough that an old proposal's prefix is unlikely to fit a new one.
var idPrefix = regexp.MustCompile(`^[0-9a-f][0-9a-f-]{3,35}$`)

// target is what a command acts on: a conversation, and perhaps one of its proposals.
type target struct {
	key name
	// proposal is the start of an id, or empty.
	proposal string
	// actor is who acts, if not the owner.
	actor name
}

func (t *target) register(cmd *cobra.Command) {
	cmd.Flags().Var(&t.key, "conversation", "the conversation's `KEY`, in place of the argument")
}

func (t *target) registerActor(cmd *cobra.Command) {
	cmd.Flags().Var(&t.actor, "as", "your own `ID`, for the record, when the conversation is another user's")
	keepToCommandLine(cmd.Flags(), "as")
}

// parseTarget reads the arguments [KEY] [PROPOSAL]. The key defaults to that of a plain chat.
func (p *program) parseTarget(t *target, args []string) error {
	keyGiven := len(args) == 1 && t.key != "" && args[0] != string(t.key) &&
		(p.settings.onCommandLine("conversation") || idPrefix.MatchString(args[0]))
	if len(args) > 0 && !keyGiven {
		if err := t.key.Set(args[0]); err != nil {
			return fmt.Errorf("the conversation's key is not valid: %w", err)
		}
		args = args[1:]
	}
	if t.key = cmp.Or(t.key, name(p.apps[0].Name)); len(args) == 0 {
		return nil
	}
	if t.proposal = strings.ToLower(strings.TrimSpace(args[0])); !idPrefix.MatchString(t.proposal) {
		return fmt.Errorf("%q is not a proposal's id: give at least its first 4 characters, as `%s list` shows them", args[0], p.name)
	}
	return nil
}

// find returns the target's conversation, which must exist.
func (p *program) find(ctx context.Context, s *session, t target) (*starter.Chat, starter.Conversation, error) {
	chat := s.client.Chat(p.settings.owner(), string(t.key))
	if t.actor != "" {
		chat = chat.As(string(t.actor))
	}
	found, err := chat.Get(ctx)
	return chat, found, p.explainAbsent(err, t.key)
}

func (p *program) explainAbsent(err error, key name) error {
	if errors.Is(err, schemas.CodeNotFound) {
		return fmt.Errorf("%s has no conversation %q: `%s list` shows the keys%s", p.settings.describeOwner(), key, p.name, p.demoHint())
	}
	return err
}

// choose returns the one candidate that the target names. what describes the candidates.
func (t target) choose(candidates []schemas.Proposal, what string) (schemas.Proposal, error) {
	var matches []schemas.Proposal
	var listing string
	for _, candidate := range candidates {
		if strings.HasPrefix(candidate.ID, t.proposal) {
			matches = append(matches, candidate)
		}
		listing += fmt.Sprintf("\n  %s  %s", screen.ShortID(candidate.ID), screen.OneLine(candidate.Summary))
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(candidates) == 0:
		return schemas.Proposal{}, fmt.Errorf("the conversation %q has no %s", t.key, what)
	case len(matches) == 0:
		return schemas.Proposal{}, fmt.Errorf("the conversation %q has no %s with the id %s. It has:%s", t.key, what, t.proposal, listing)
	}
	return schemas.Proposal{}, fmt.Errorf("the conversation %q has more than one %s: give the id of one:%s", t.key, what, listing)
}
