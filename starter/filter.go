package starter

import (
	"fmt"
	"strings"
	"time"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
)

// Filter chooses among a tenant's conversations. A zero field matches all.
//
// Temporal's index finds those of an Owner, with a Tag, Escalated, closed or in need of
// an operator. The other conditions are checked by reading each conversation.
type Filter struct {
	Tenant, Owner, Agent string
	// Status is the conversation's, except that [schemas.StatusNeedsOperator] matches every open
	// conversation with an unknown write, also during a turn.
	Status schemas.Status
	// Escalated matches those whose proposal awaits a second approver.
	Escalated bool
	// Since and Until bound the time of the last event.
	Since, Until time.Time
	// Tag is NAME=VALUE, as a tool attached it, in any letter case. A conversation that had the tag
	// in several runs may be on several pages.
	Tag string
}

func (f Filter) query(ring keys.Ring) (string, error) {
	prefix := schemas.TenantPrefix(f.Tenant)
	if f.Owner != "" {
		prefix = schemas.OwnerPrefix(f.Tenant, f.Owner)
	}
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s'", schemas.WorkflowConversation, prefix)
	ofCurrentRun, err := f.currentRunQuery()
	if f.Tag == "" || err != nil {
		return query + " AND " + ofCurrentRun, err
	}
	name, value, _ := strings.Cut(f.Tag, "=")
	if strings.TrimSpace(name) == "" || strings.TrimSpace(value) == "" {
		return "", schemas.Errorf(schemas.CodeInvalidInput, "%q is not a tag: write NAME=VALUE, such as order=ORD-78234.", f.Tag)
	}
	var hashes []string
	for _, key := range ring {
		hashes = append(hashes, key.HashTag(name, value))
	}
	// Any run may hold the tag.
	return fmt.Sprintf("%s AND %s IN ('%s')", query, schemas.IndexAttribute, strings.Join(hashes, "', '")), nil
}

func (f Filter) currentRunQuery() (query string, err error) {
	const running, marked = "ExecutionStatus = 'Running'", " AND " + schemas.IndexAttribute + " = '%s'"
	switch f.Status {
	case "":
		query = "ExecutionStatus != 'ContinuedAsNew'"
	case schemas.StatusClosed:
		query = "ExecutionStatus != 'ContinuedAsNew' AND ExecutionStatus != 'Running'"
	case schemas.StatusNeedsOperator:
		query = running + fmt.Sprintf(marked, schemas.IndexUnknown)
	case schemas.StatusIdle, schemas.StatusWorking, schemas.StatusAwaitingApproval:
		query = running
	default:
		return "", schemas.Errorf(schemas.CodeInvalidInput, "%q is not a status: use idle, working, awaiting_approval, needs_operator or closed.", f.Status)
	}
	if f.Escalated {
		query += fmt.Sprintf(marked, schemas.IndexEscalated)
	}
	return query, nil
}

func (f Filter) matches(c Conversation) bool {
	hasStatus := f.Status == "" || f.Status == c.Status() || f.Status == schemas.StatusNeedsOperator && len(c.Unknown) > 0 && !c.Closed
	return hasStatus && (f.Agent == "" || f.Agent == c.Conversation.Agent) && (!f.Escalated || c.Consent != nil) &&
		!c.UpdatedAt.Before(f.Since) && (f.Until.IsZero() || !c.UpdatedAt.After(f.Until))
}
