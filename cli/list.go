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
	listFilter
	json  bool
	limit uint
}

// listed is a conversation as list --json prints it.
type listed struct {
	Key       string           `json:"key"`
	User      string           `json:"user"`
	Agent     string           `json:"agent"`
	Status    schemas.Status   `json:"status"`
	UpdatedAt time.Time        `json:"updated_at,omitzero"`
	Pending   *listedProposal  `json:"pending"`
	Unknown   []listedProposal `json:"unknown"`
	// Held is an approved write that has to wait.
	Held *listedProposal `json:"held,omitempty"`
}

type listedProposal struct {
	ID        string    `json:"id"`
	Tool      string    `json:"tool"`
	Summary   string    `json:"summary"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Awaits is the role of the second approver, once only their decision is missing.
	Awaits string `json:"awaits,omitempty"`
}

func (p *program) listCommand() *cobra.Command {
	var options listOptions
	cmd := p.command(&cobra.Command{
		Use:   "list",
		Short: "List your conversations, and what each is waiting for",
		Args:  cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error {
		filter, err := options.resolve(&p.settings)
		if err != nil {
			return err
		}
		err = p.inSession(ctx, needs{}, func(ctx context.Context, s *session) error { return p.list(ctx, s, filter, options) })
		if errors.Is(err, errNoStore) {
			p.aside(p.name + ": " + err.Error())
			return nil
		}
		return err
	})
	options.register(cmd.Flags())
	cmd.Flags().BoolVar(&options.json, "json", false, "print one JSON line for each conversation")
	cmd.Flags().UintVar(&options.limit, "limit", defaultListLimit, "list at most `N` conversations; 0 lists all")
	return cmd
}

func (p *program) list(ctx context.Context, s *session, filter starter.Filter, options listOptions) error {
	rows, more, err := s.listings(ctx, filter, options.limit)
	switch {
	case err != nil:
	case len(rows) == 0:
		p.aside(p.noneListed(options.listFilter))
	case options.json:
		err = writeJSONLines(p, rows)
	default:
		err = p.printTable(rows, options.allUsers)
	}
	if more {
		p.aside(fmt.Sprintf("There are more than these %d. --limit 0 lists all.", len(rows)))
	}
	return err
}

func (p *program) noneListed(filter listFilter) string {
	none := "There are no conversations"
	if !filter.allUsers {
		none += " of " + p.settings.describeOwner()
	}
	switch {
	case !filter.narrows():
		return none + " yet" + p.demoHint() + "."
	case !filter.allUsers:
		return none + " that match. --all-users looks at everyone's."
	}
	return none + " that match."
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
		Key: found.Conversation.Key, User: found.Conversation.Owner, Agent: found.Conversation.Agent, Status: found.Status(),
		UpdatedAt: found.UpdatedAt, Unknown: []listedProposal{},
	}
	if pending := found.Pending; pending != nil {
		row.Pending = &listedProposal{ID: pending.ID, Tool: pending.Tool, Summary: pending.Summary, ExpiresAt: pending.ExpiresAt}
		if found.Consent != nil {
			row.Pending.Awaits = pending.SecondApprover
		}
	}
	if held := found.Write.Proposal; found.Write.Held {
		row.Held = &listedProposal{ID: held.ID, Tool: held.Tool, Summary: held.Summary}
	}
	for _, unknown := range found.Unknown {
		row.Unknown = append(row.Unknown, listedProposal{ID: unknown.ID, Tool: unknown.Tool, Summary: unknown.Summary})
	}
	return row
}

func (p *program) printTable(conversations []listed, withUsers bool) error {
	first := 1
	if withUsers {
		first = 0
	}
	rows := make([]screen.Row, len(conversations))
	for i, c := range conversations {
		updated := "not begun"
		if !c.UpdatedAt.IsZero() {
			updated = screen.Moment(c.UpdatedAt, p.settings.displayZone())
		}
		rows[i] = screen.Row{Cells: []string{c.User, c.Key, c.Agent, string(c.Status), updated}[first:], Facts: c.waits()}
	}
	out := screen.New(p.stdout)
	out.Table([]string{"USER", "KEY", "AGENT", "STATUS", "UPDATED"}[first:], rows)
	return out.Err()
}

func (c listed) waits() (facts []screen.Fact) {
	add := func(state string, proposal listedProposal) {
		facts = append(facts, screen.Fact{Label: state + " " + screen.ShortID(proposal.ID), Value: proposal.Summary})
	}
	if c.Pending != nil {
		add("pending", *c.Pending)
		facts = append(facts, screen.Fact{Label: "awaits", Value: c.Pending.Awaits})
	}
	if c.Held != nil {
		add("held", *c.Held)
	}
	for _, unknown := range c.Unknown {
		add("unknown", unknown)
	}
	return facts
}
