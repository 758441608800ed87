package starter

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/schemas"
)

// Filter chooses conversations: one owner's, or with no Owner, all of the tenant's.
type Filter struct {
	Tenant, Owner string
}

func (f Filter) query() string {
	prefix := schemas.TenantPrefix(f.Tenant)
	if f.Owner != "" {
		prefix = schemas.OwnerPrefix(f.Tenant, f.Owner)
	}
	return fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s' AND ExecutionStatus != 'ContinuedAsNew'", schemas.WorkflowConversation, prefix)
}

// cursor adds a checksum to Temporal's page token, since Temporal reports a damaged one as
// a fault of its own.
func (f Filter) cursor(token []byte) string {
	if len(token) == 0 {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(token) + "." + schemas.Digest(f.query(), string(token))[:8]
}

// Listing is one page of conversations.
type Listing struct {
	Conversations []Conversation
	// Next, if set, is the cursor of the next page.
	Next string
}

// MaxListPage is the most conversations in a page.
const MaxListPage = 100

// ListPage returns up to limit conversations, open ones first. The first page has no cursor.
// A new conversation may take a moment to appear.
func (c *Client) ListPage(ctx context.Context, filter Filter, cursor string, limit int) (Listing, error) {
	encoded, _, _ := strings.Cut(cursor, ".")
	token, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || cursor != filter.cursor(token) || limit < 1 || limit > MaxListPage {
		return Listing{}, schemas.Errorf(schemas.CodeInvalidInput, "A page needs a limit from 1 to %d, and no cursor or one from another page of the same list.", MaxListPage)
	}
	page, err := c.link.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: filter.query(), PageSize: int32(limit), NextPageToken: token})
	if err != nil {
		return Listing{}, fmt.Errorf("list conversations: %w", err)
	}
	listing := Listing{Next: filter.cursor(page.GetNextPageToken())}
	for _, execution := range page.GetExecutions() {
		run, err := c.link.History.Run(ctx, execution.GetExecution().GetWorkflowId(), "")
		switch {
		case errors.Is(err, schemas.CodeNotFound):
		case err != nil:
			return Listing{}, err
		case execution.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || execution.GetExecution().GetRunId() == run.ID:
			// Any other is a run that a reset discarded, and its successor is listed.
			listing.Conversations = append(listing.Conversations, Conversation{State: run.State, Queued: run.Queued})
		}
	}
	return listing, nil
}

// List yields all the conversations that match, in the order of [Client.ListPage].
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Conversation, error] {
	const pageSize = 25
	return func(yield func(Conversation, error) bool) {
		for cursor := ""; ; {
			listing, err := c.ListPage(ctx, filter, cursor, pageSize)
			if err != nil {
				yield(Conversation{}, err)
				return
			}
			for _, conversation := range listing.Conversations {
				if !yield(conversation, nil) {
					return
				}
			}
			if cursor = listing.Next; cursor == "" {
				return
			}
		}
	}
}
