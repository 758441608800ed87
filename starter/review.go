package starter

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/schemas"
)

// Conversation is where a conversation stands, read from history alone.
type Conversation struct {
	schemas.State
	// Queued holds the requests that are stored and not yet taken up.
	Queued []schemas.Input
}

// Status counts a queued request as work.
func (c Conversation) Status() schemas.Status {
	if len(c.Queued) > 0 && !c.Closed {
		return schemas.StatusWorking
	}
	return c.State.Status()
}

// Get reads where the conversation stands. Before its first message, the error is
// [schemas.CodeNotFound].
func (c *Chat) Get(ctx context.Context) (Conversation, error) {
	return conversationOf(c.client.link.History.Run(ctx, c.id, ""))
}

func conversationOf(run *history.Run, err error) (Conversation, error) {
	if err != nil {
		return Conversation{}, err
	}
	return Conversation{State: run.State, Queued: run.Queued}, nil
}

// Events reads the events numbered above after, across all runs.
func (c *Chat) Events(ctx context.Context, after int64) ([]schemas.Event, error) {
	return c.client.link.History.Since(ctx, c.id, after)
}

// Filter chooses conversations: one owner's, or with no Owner, all of the tenant's.
type Filter struct {
	Tenant, Owner string
}

// List yields the conversations that match, open ones first. A new conversation may take
// a moment to appear.
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Conversation, error] {
	prefix := schemas.TenantPrefix(filter.Tenant)
	if filter.Owner != "" {
		prefix = schemas.OwnerPrefix(filter.Tenant, filter.Owner)
	}
	query := fmt.Sprintf("WorkflowType = '%s' AND WorkflowId STARTS_WITH '%s' AND ExecutionStatus != 'ContinuedAsNew'", schemas.WorkflowConversation, prefix)
	return func(yield func(Conversation, error) bool) {
		listed := map[string]bool{} // A run discarded by a reset is listed beside its successor.
		for next := []byte(nil); ; {
			page, err := c.link.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: query, NextPageToken: next})
			if err != nil {
				yield(Conversation{}, fmt.Errorf("list conversations: %w", err))
				return
			}
			for _, execution := range page.GetExecutions() {
				id := execution.GetExecution().GetWorkflowId()
				if listed[id] {
					continue
				}
				listed[id] = true
				conversation, err := conversationOf(c.link.History.Run(ctx, id, ""))
				if !errors.Is(err, schemas.CodeNotFound) && !yield(conversation, err) {
					return
				}
			}
			if next = page.GetNextPageToken(); len(next) == 0 {
				return
			}
		}
	}
}
