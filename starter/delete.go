package starter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/assent/assent/schemas"
)

// Delete erases every run of the conversation, with its undelivered notifications, and returns
// once they are gone. The key is then free. It needs no worker, and if interrupted can be repeated.
//
// An open conversation with a write under way or unknown is refused, since history is the only
// record of that write.
func (c *Chat) Delete(ctx context.Context) error {
	runs, err := c.client.runsUnder(ctx, c.id)
	if err != nil {
		return err
	}
	if err := c.terminate(ctx); err != nil && (len(runs) == 0 || !errors.Is(err, schemas.CodeNotFound)) {
		return err
	}
	// Temporal's index lags behind, so the chain of runs is read too.
	for run, err := range c.client.link.History.Back(ctx, c.id, "") {
		if err == nil {
			runs[execution{c.id, run.ID}] = true
		} else if !errors.Is(err, schemas.CodeNotFound) {
			return err
		}
	}
	f := c.client.feeds.acquire(c.id)
	defer c.client.feeds.release(f)
	if err := c.client.erase(ctx, runs); err != nil {
		return err
	}
	late, err := c.client.runsUnder(ctx, c.id)
	if err != nil {
		return err
	}
	maps.DeleteFunc(late, func(run execution, _ bool) bool { return runs[run] || run.workflow == c.id })
	if err := c.client.erase(ctx, late); err != nil {
		return err
	}
	_, err = f.refresh(ctx)
	return err
}

// terminate stops the conversation, unless that would abandon a write.
func (c *Chat) terminate(ctx context.Context) error {
	before, err := c.Get(ctx)
	if err != nil || before.Closed {
		return err
	}
	if before.Write.Active() || len(before.Unknown) > 0 {
		return schemas.Errorf(schemas.CodeOutcomeUnknown, "Conversation %q has a write that is under way or unknown. Wait for it, or resolve it, and then delete.", c.identity.Key)
	}
	if err := c.client.link.Client.TerminateWorkflow(ctx, c.id, "", "deleted"); err != nil && !notRunning(err) {
		return fmt.Errorf("stop the conversation: %w", err)
	}
	after, err := c.Get(ctx)
	if err == nil && len(after.Unknown) > 0 {
		return schemas.Errorf(schemas.CodeOutcomeUnknown, "A write began as conversation %q was stopped, and may have happened: %s. Check it, and then delete again.", c.identity.Key, after.Unknown[0].Summary)
	}
	return err
}

// DeleteAll deletes each of a user's conversations, as [Chat.Delete] does, and returns how many
// it deleted. One that is refused does not stop the rest.
func (c *Client) DeleteAll(ctx context.Context, user schemas.User) (int, error) {
	if user.ID == "" {
		return 0, schemas.Errorf(schemas.CodeInvalidInput, "The user id is empty.")
	}
	var (
		mu       sync.Mutex
		deleted  int
		failures []error
		tried    = map[string]bool{}
	)
	// The list lags behind, so it is read again until it shows nothing new.
	for known := -1; known < len(tried); {
		known = len(tried)
		var keys []string
		for conversation, err := range c.List(ctx, Filter{Tenant: user.Tenant, Owner: user.ID}) {
			if err != nil {
				return deleted, err
			}
			if key := conversation.Conversation.Key; !tried[key] {
				keys, tried[key] = append(keys, key), true
			}
		}
		// A deletion mostly waits for Temporal.
		for batch := range slices.Chunk(keys, 64) {
			var group sync.WaitGroup
			for _, key := range batch {
				group.Go(func() {
					err := c.Chat(user, key).Delete(ctx)
					mu.Lock()
					defer mu.Unlock()
					if failures = append(failures, err); err == nil {
						deleted++
					}
				})
			}
			group.Wait()
		}
	}
	return deleted, errors.Join(failures...)
}

type execution struct{ workflow, run string }

// runsUnder lists the runs of every workflow whose id has the prefix.
func (c *Client) runsUnder(ctx context.Context, prefix string) (map[execution]bool, error) {
	runs := map[execution]bool{}
	for next := []byte(nil); ; {
		page, err := c.link.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: fmt.Sprintf("WorkflowId STARTS_WITH '%s'", prefix), NextPageToken: next})
		if err != nil {
			return nil, fmt.Errorf("list the conversation's runs: %w", err)
		}
		for _, found := range page.GetExecutions() {
			runs[execution{found.GetExecution().GetWorkflowId(), found.GetExecution().GetRunId()}] = true
		}
		if next = page.GetNextPageToken(); len(next) == 0 {
			return runs, nil
		}
	}
}

// erase deletes the runs, and waits until Temporal has done so.
func (c *Client) erase(ctx context.Context, runs map[execution]bool) error {
	absent := new(serviceerror.NotFound)
	for run := range runs {
		_, err := c.link.Client.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace: c.link.Namespace, WorkflowExecution: &commonpb.WorkflowExecution{WorkflowId: run.workflow, RunId: run.run},
		})
		if err != nil && !errors.As(err, &absent) {
			return fmt.Errorf("delete a run: %w", err)
		}
	}
	for run := range runs {
		for {
			_, err := c.link.Client.DescribeWorkflowExecution(ctx, run.workflow, run.run)
			if errors.As(err, &absent) {
				break
			}
			if err != nil {
				return fmt.Errorf("wait for a run to be deleted: %w", err)
			}
			sleep(ctx, retryPause, nil)
		}
	}
	return nil
}
