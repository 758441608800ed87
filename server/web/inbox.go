package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/internal/search"
	"github.com/assent/assent/starter"
)

// task is a write that waits for staff: for a second approver, or for an operator's finding.
type task struct {
	Record   record
	Proposal schemas.Proposal
	// Consenter gave the first approval. It is empty for an unknown write.
	Consenter string
	// Obstacle, if set, says why the viewer cannot settle it.
	Obstacle string
}

// Action is the API's address for approve, reject or resolve.
func (t task) Action(verb string) string {
	return apiAddress(t.Record.Identity, "/proposals/"+t.Proposal.ID+"/"+verb) + "&wait=true"
}

func approvalsOf(c starter.Conversation, who viewer) []task {
	if c.Consent == nil {
		return nil
	}
	owner, role := c.Conversation.Owner, c.Pending.SecondApprover
	found := newTask(c, *c.Pending)
	found.Consenter = consenter(*c.Consent, owner)
	switch {
	case who.ID == owner:
		found.Obstacle = "This is your own conversation, so someone else must decide."
	case string(who.Role) != role || !who.May(auth.Countersign, owner):
		found.Obstacle = "Only " + withArticle(role) + " can decide this."
	}
	return []task{found}
}

func unknownsOf(c starter.Conversation, who viewer) (tasks []task) {
	for _, write := range c.Unknown {
		found := newTask(c, write)
		switch {
		case c.Closed:
			found.Obstacle = "The conversation was terminated, so no finding can be recorded in it."
		case !who.May(auth.Resolve, c.Conversation.Owner):
			found.Obstacle = "Only an operator can settle this."
		}
		tasks = append(tasks, found)
	}
	return tasks
}

func newTask(c starter.Conversation, proposal schemas.Proposal) task {
	found := task{Record: recordOf(c), Proposal: proposal}
	if slices.ContainsFunc(c.Queued, func(input schemas.Input) bool { return input.ProposalID == proposal.ID }) {
		found.Obstacle = "A decision is stored, and waits for a worker to take it up."
	}
	return found
}

// queues are the parts of the inbox.
var queues = map[string]struct {
	filter  starter.Filter
	tasksOf func(starter.Conversation, viewer) []task
}{
	"approvals": {starter.Filter{Escalated: true}, approvalsOf},
	"unknowns":  {starter.Filter{Status: schemas.StatusNeedsOperator}, unknownsOf},
}

// queue is one page of a part of the inbox. More, if set, is the address of the next.
type queue struct {
	Tasks []task
	More  string
}

func (s *site) readQueue(ctx context.Context, who viewer, name, cursor string) (queue, error) {
	source, known := queues[name]
	if !known {
		return queue{}, schemas.Errorf(schemas.CodeNotFound, "The inbox has no such part.")
	}
	source.filter.Tenant = who.Tenant
	page, err := search.Page(ctx, s.Client, source.filter, cursor, resultsPerPage)
	found := queue{More: pageAt(inboxPath+"/"+name, nil, page.Next)}
	for _, conversation := range page.Conversations {
		found.Tasks = append(found.Tasks, source.tasksOf(conversation, who)...)
	}
	return found, err
}

type inboxPage struct {
	staffFrame
	Approvals, Unknowns queue
}

func (s *site) inboxPage(w http.ResponseWriter, r *http.Request, who viewer) (err error) {
	page := inboxPage{staffFrame: s.staffFrame(who, "Inbox", "inbox")}
	if page.Approvals, err = s.readQueue(r.Context(), who, "approvals", ""); err != nil {
		return err
	}
	if page.Unknowns, err = s.readQueue(r.Context(), who, "unknowns", ""); err != nil {
		return err
	}
	return respond(w, http.StatusOK, "inbox-page", page)
}

func (s *site) moreOfQueue(w http.ResponseWriter, r *http.Request, who viewer) error {
	found, err := s.readQueue(r.Context(), who, r.PathValue("queue"), r.FormValue("cursor"))
	if err != nil {
		return err
	}
	return respond(w, http.StatusOK, "queue", found)
}
