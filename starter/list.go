package starter

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"iter"
	"strings"

	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/schemas"
)

// cursorOf adds a checksum to Temporal's page token, since Temporal reports a damaged one as
// a fault of its own.
func cursorOf(query string, token []byte) string {
	if len(token) == 0 {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(token) + "." + schemas.Digest(query, string(token))[:8]
}

// Listing is one page of conversations.
type Listing struct {
	Conversations []Conversation
	// Next, if set, is the cursor of the next page.
	Next string
}

// MaxListPage is the most conversations in a page.
const MaxListPage = 100

// parallelReads is how many conversations of a page are read at once.
const parallelReads = 8

// ListPage returns up to limit conversations, open ones first. The first page has no cursor.
// A filtered page may be short, or empty, and still have a next. A new conversation may take
// a moment to appear.
func (c *Client) ListPage(ctx context.Context, filter Filter, cursor string, limit int) (Listing, error) {
	query, err := filter.query(c.link.Keys)
	if err != nil {
		return Listing{}, err
	}
	encoded, _, _ := strings.Cut(cursor, ".")
	token, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || cursor != cursorOf(query, token) || limit < 1 || limit > MaxListPage {
		return Listing{}, schemas.Errorf(schemas.CodeInvalidInput, "A page needs a limit from 1 to %d, and no cursor or one from another page of the same list.", MaxListPage)
	}
	page, err := c.link.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query, PageSize: int32(limit), NextPageToken: token})
	if err != nil {
		return Listing{}, fmt.Errorf("list conversations: %w", err)
	}
	runs, err := c.currentRuns(ctx, page.GetExecutions())
	if err != nil {
		return Listing{}, err
	}
	listing, listed := Listing{Next: cursorOf(query, page.GetNextPageToken())}, map[string]bool{}
	for i, execution := range page.GetExecutions() {
		run := runs[i]
		// A reset leaves a terminated run behind, and its successor is listed.
		if run == nil || listed[run.ID] || execution.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED && execution.GetExecution().GetRunId() != run.ID && filter.Tag == "" {
			continue
		}
		listed[run.ID] = true
		if found := (Conversation{State: run.State, Queued: run.Queued}); filter.matches(found) {
			listing.Conversations = append(listing.Conversations, found)
		}
	}
	return listing, nil
}

// currentRuns reads each execution's conversation. One that has been deleted gives nil.
func (c *Client) currentRuns(ctx context.Context, executions []*workflowpb.WorkflowExecutionInfo) ([]*history.Run, error) {
	runs := make([]*history.Run, len(executions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, execution := range executions {
		group.Go(func() (err error) {
			if runs[i], err = c.link.History.Run(ctx, execution.GetExecution().GetWorkflowId(), ""); errors.Is(err, schemas.CodeNotFound) {
				return nil
			}
			return err
		})
	}
	return runs, group.Wait()
}

// List yields each conversation that matches, once, in the order of [Client.ListPage].
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Conversation, error] {
	const pageSize = 50
	return func(yield func(Conversation, error) bool) {
		type name struct{ owner, key string }
		listed := map[name]bool{}
		for cursor := ""; ; {
			listing, err := c.ListPage(ctx, filter, cursor, pageSize)
			if err != nil {
				yield(Conversation{}, err)
				return
			}
			for _, found := range listing.Conversations {
				id := name{found.Conversation.Owner, found.Conversation.Key}
				if !listed[id] && !yield(found, nil) {
					return
				}
				listed[id] = true
			}
			if cursor = listing.Next; cursor == "" {
				return
			}
		}
	}
}
