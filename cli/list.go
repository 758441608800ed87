package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

const defaultListLimit = 50

type listOptions struct {
	json  bool
	limit uint
}

// listed is a conversation as list --json prints it.
type listed struct {
	Key       string           `json:"key"`
	Agent     string           `json:"agent"`
	Status    schemas.Status   `json:"status"`
	UpdatedAt time.Time        `json:"updated_at,omitzero"`
	Pending   *listedProposal  `json:"pending"`
	Unknown   []listedProposal `json:"unknown"`
}

type listedProposal struct {
	ID        string    `json:"id"`
	Tool      string    `json:"tool"`
	Summary   string    `json:"summary"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

func (p *program) listCommand() *cobra.Command {
	var options listOptions
	cmd := p.command(&cobra.Command{
		Use:   "list",
		Short: "List your conversations, and what each is waiting for",
		Args:  cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error {
		err := p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error { return p.list(ctx, s, options) })
		if errors.Is(err, errNoStore) {
			p.aside(p.name + ": " + err.Error())
			return nil
		}
		return err
	})
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON line for each conversation")
	cmd.Flags().UintVar(&options.limit, "limit", defaultListLimit, "list at most `N` conversations; 0 lists all")
	return cmd
}

func (p *program) list(ctx context.Context, s *session, options listOptions) error {
	owner := p.settings.owner()
	rows, more, err := s.listings(ctx, starter.Filter{Tenant: owner.Tenant, Owner: owner.ID}, options.limit)
	switch {
	case err != nil:
	case len(rows) == 0:
		p.aside(fmt.Sprintf("The user %q has no conversations yet%s.", owner.ID, p.demoHint()))
	case options.json:
		err = writeJSONLines(p, rows)
	default:
		err = p.printTable(rows)
	}
	if more {
		p.aside(fmt.Sprintf("There are more than these %d. --limit 0 lists all.", len(rows)))
	}
	return err
}

// listings takes conversations in Temporal's order up to the limit, and puts the latest first.
func (s *session) listings(ctx context.Context, filter starter.Filter, limit uint) (rows []listed, more bool, err error) {
	for found, err := range s.client.List(ctx, filter) {
		if err != nil {
			return nil, false, err
		}
		if more = limit > 0 && uint(len(rows)) == limit; more {
			break
		}
		rows = append(rows, listingOf(found))
	}
	slices.SortStableFunc(rows, func(a, b listed) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return rows, more, nil
}

func listingOf(found starter.Conversation) listed {
	row := listed{
		Key: found.Conversation.Key, Agent: found.Conversation.Agent, Status: found.Status(),
		UpdatedAt: found.UpdatedAt, Unknown: []listedProposal{},
	}
	if pending := found.Pending; pending != nil {
		row.Pending = &listedProposal{ID: pending.ID, Tool: pending.Tool, Summary: pending.Summary, ExpiresAt: pending.ExpiresAt}
	}
	for _, unknown := range found.Unknown {
		row.Unknown = append(row.Unknown, listedProposal{ID: unknown.ID, Tool: unknown.Tool, Summary: unknown.Summary})
	}
	return row
}

func (p *program) printTable(conversations []listed) error {
	rows := make([]screen.Row, len(conversations))
	for i, c := range conversations {
		rows[i].Cells = []string{c.Key, c.Agent, string(c.Status), "not begun"}
		if !c.UpdatedAt.IsZero() {
			rows[i].Cells[3] = screen.Moment(c.UpdatedAt, p.settings.displayZone())
		}
		if c.Pending != nil {
			rows[i].Facts = append(rows[i].Facts, screen.Fact{Label: "pending " + screen.ShortID(c.Pending.ID), Value: c.Pending.Summary})
		}
		for _, unknown := range c.Unknown {
			rows[i].Facts = append(rows[i].Facts, screen.Fact{Label: "unknown " + screen.ShortID(unknown.ID), Value: unknown.Summary})
		}
	}
	out := screen.New(p.stdout)
	out.Table([]string{"KEY", "AGENT", "STATUS", "UPDATED"}, rows)
	return out.Err()
}
