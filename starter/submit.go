package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/assent/assent/internal/telemetry"
	"github.com/assent/assent/internal/token"
	"github.com/assent/assent/schemas"
)

// Ticket stands for a request that Temporal has stored. Pass it to [Chat.Await].
type Ticket struct {
	// ID is the request's.
	ID string
	// After is an event that came before the request.
	After int64
}

// workflowTaskTimeout is how long a crash in the middle of a step delays the conversation.
const workflowTaskTimeout = 5 * time.Second

// Submit sends a request, and returns as soon as it is durable. It needs no worker.
func (c *Chat) Submit(ctx context.Context, request Request) (_ Ticket, err error) {
	input, err := c.input(request)
	if err != nil {
		return Ticket{}, err
	}
	f := c.client.feeds.acquire(c.id)
	defer c.client.feeds.release(f)
	seen, err := f.recent(ctx)
	if err != nil {
		return Ticket{}, err
	}
	if hooks := &c.client.link.Telemetry; hooks.Tracer != nil {
		var end func(error)
		input.Trace, end = hooks.Submit(ctx, telemetry.Submission{Conversation: c.id, Agent: c.identity.Agent, State: seen.state, Input: input})
		defer func() { end(err) }()
	}
	switch input.Kind {
	case schemas.InputMessage:
		seen, err = c.sendMessage(ctx, f, seen, input)
	case schemas.InputApprove:
		err = c.sendApproval(ctx, f, seen, input)
	default:
		err = c.client.link.Client.SignalWorkflow(ctx, c.id, "", schemas.SignalInput, input)
	}
	if err != nil {
		return Ticket{}, explain(ctx, f, err)
	}
	return Ticket{ID: input.ID, After: seen.state.Seq}, nil
}

// sendMessage starts the conversation if need be. It returns a view from before the message.
func (c *Chat) sendMessage(ctx context.Context, f *feed, seen view, input schemas.Input) (view, error) {
	if held, asked := seen.state.Conversation.Agent, c.identity.Agent; held != "" && asked != "" && held != asked {
		return seen, schemas.Errorf(schemas.CodeInvalidInput, "Conversation %q is with the agent %q. Use another key for %q.", c.identity.Key, held, asked)
	}
	if full := schemas.CheckInbox(seen.queued); full != nil && !isQueued(seen.queued, input.By, input.ID) {
		return seen, full
	}
	options := client.StartWorkflowOptions{
		ID: c.id, TaskQueue: c.client.link.TaskQueue, WorkflowTaskTimeout: workflowTaskTimeout,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}
	empty := schemas.Snapshot{Format: schemas.Format, State: schemas.State{Conversation: c.identity}}
	if seen.run == "" && input.By == c.identity.Owner {
		if err := c.startWith(ctx, options, empty, input); !notRunning(err) {
			return seen, err
		}
	}
	started, err := c.client.link.Client.SignalWithStartWorkflow(ctx, c.id, schemas.SignalInput, input, options, schemas.WorkflowConversation, empty)
	if err != nil || seen.run == "" || seen.run == started.GetRunID() {
		return seen, err
	}
	// If another process deleted the conversation, its events are numbered afresh.
	if now, err := f.refresh(ctx); err == nil && now.first != seen.first {
		return view{}, nil
	}
	return seen, nil
}

// startWith starts a conversation that already holds its first message. Unlike a start by signal,
// this can hand the first task straight to a worker in this process.
func (c *Chat) startWith(ctx context.Context, options client.StartWorkflowOptions, start schemas.Snapshot, first schemas.Input) error {
	start.Inbox = []schemas.Input{first}
	start.Seen.Add(first, first.SentAt)
	options.EnableEagerStart, options.WorkflowExecutionErrorWhenAlreadyStarted = true, true
	_, err := c.client.link.Client.ExecuteWorkflow(ctx, options, schemas.WorkflowConversation, start)
	return err
}

func isQueued(queued []schemas.Input, by, id string) bool {
	return slices.ContainsFunc(queued, func(input schemas.Input) bool { return input.By == by && input.ID == id })
}

// sendApproval signs for the current run and signals that run alone. If the run has ended
// meanwhile, it signs again for the next.
func (c *Chat) sendApproval(ctx context.Context, f *feed, seen view, input schemas.Input) (err error) {
	if !seen.awaits(input.ProposalID) {
		if seen, err = f.refresh(ctx); err != nil {
			return err
		}
	}
	for {
		// An approval of something else goes unsigned, to be recorded and refused.
		if input.Token = ""; seen.awaits(input.ProposalID) {
			subject := token.Subject{User: c.by, Role: c.role, Conversation: c.id, Proposal: *seen.state.Pending}
			if input.Token, err = token.Sign(c.client.link.Keys, subject, seen.run, time.Now()); err != nil {
				return err
			}
		}
		tried := seen.run
		refused := c.client.link.Client.SignalWorkflow(ctx, c.id, tried, schemas.SignalInput, input)
		if !notRunning(refused) {
			return refused
		}
		if seen, err = f.refresh(ctx); err != nil || seen.run == tried {
			return cmp.Or(err, refused)
		}
	}
}

func notRunning(err error) bool {
	absent, finished := new(serviceerror.NotFound), new(serviceerror.WorkflowExecutionAlreadyStarted)
	return errors.As(err, &absent) || errors.As(err, &finished)
}

// explain says why a conversation did not take a signal.
func explain(ctx context.Context, f *feed, err error) error {
	if _, ours := errors.AsType[*schemas.Error](err); ours {
		return err
	}
	if !notRunning(err) {
		return fmt.Errorf("send to the conversation: %w", err)
	}
	seen, err := f.refresh(ctx)
	switch {
	case err != nil:
		return err
	case seen.run == "":
		return schemas.ErrNotFound
	}
	return schemas.ErrClosed
}
