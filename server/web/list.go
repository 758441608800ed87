package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

const conversationsPerPage = 15

// entry is a conversation's line in the list.
type entry struct {
	ID, Path, Title, Agent string
	Status                 schemas.Status
	UpdatedAt              time.Time
	Current                bool
}

func (s *site) entryOf(c starter.Conversation) entry {
	key := c.Conversation.Key
	return entry{
		ID: "entry-" + schemas.Digest(key)[:16], Path: pathOf(key), Title: cmp.Or(c.Title, "New conversation"),
		Agent: s.agent(c.Conversation.Agent).Name, Status: statusOf(c), UpdatedAt: c.UpdatedAt,
	}
}

func pathOf(key string) string { return "/c/" + url.PathEscape(key) }

// listing is one page of the list. More, if set, is the address of the next.
type listing struct {
	Entries []entry
	More    string
}

func (s *site) list(ctx context.Context, who viewer, cursor string) (listing, error) {
	page, err := s.Client.ListPage(ctx, starter.Filter{Tenant: who.Tenant, Owner: who.ID}, cursor, conversationsPerPage)
	if err != nil {
		return listing{}, err
	}
	found := listing{More: pageAt("/conversations", nil, page.Next)}
	for _, conversation := range page.Conversations {
		found.Entries = append(found.Entries, s.entryOf(conversation))
	}
	return found, nil
}

// include marks the conversation on screen, and adds it if it is too new or too old for this page.
func (l *listing) include(current entry) {
	for i, listed := range l.Entries {
		if listed.ID == current.ID {
			l.Entries[i] = current
			return
		}
	}
	l.Entries = append([]entry{current}, l.Entries...)
}

func (s *site) moreConversations(w http.ResponseWriter, r *http.Request, who viewer) error {
	found, err := s.list(r.Context(), who, r.FormValue("cursor"))
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "entries", found)
}

// The pages tell these two waits apart from the statuses that they belong to.
const (
	statusEscalated schemas.Status = "escalated"
	statusHeld      schemas.Status = "held"
)

func statusOf(c starter.Conversation) schemas.Status {
	switch status := c.Status(); {
	case status == schemas.StatusAwaitingApproval && c.Consent != nil:
		return statusEscalated
	case status == schemas.StatusWorking && c.Write.Held:
		return statusHeld
	default:
		return status
	}
}

var statusLabels = map[schemas.Status]string{
	schemas.StatusIdle:             "Ready",
	schemas.StatusWorking:          "Working",
	schemas.StatusAwaitingApproval: "Needs approval",
	statusEscalated:                "Needs a second approver",
	statusHeld:                     "On hold",
	schemas.StatusNeedsOperator:    "Needs an operator",
	schemas.StatusClosed:           "Closed",
}

func statusLabel(status schemas.Status) string { return statusLabels[status] }
