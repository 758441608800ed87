package bench

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/internal/embedded"
)

// usual is how Temporal's agent integrations do it: every model turn and tool is a regular
// activity, each model input holds the transcript, each message is an Update, and the model is
// called after the write. It gets eager activities and Update-with-Start, and encrypts nothing.
type usual struct {
	steps
	client client.Client
	queue  string
	// begun holds the conversations that have a workflow.
	begun sync.Map
}

func startUsual(b *testing.B, address string, planner agent.Agent) *usual {
	u := &usual{steps: steps{must(planner.Compile())}, queue: uuid.NewString()[:6]}
	u.client = must(client.Dial(client.Options{HostPort: address, Namespace: embedded.Namespace, Logger: log.NewStructuredLogger(quiet)}))
	b.Cleanup(u.client.Close)
	running := worker.New(u.client, u.queue, worker.Options{})
	running.RegisterWorkflowWithOptions(u.conversation, workflow.RegisterOptions{Name: "usual"})
	running.RegisterActivityWithOptions(u.model, activity.RegisterOptions{Name: "model"})
	running.RegisterActivityWithOptions(u.tool, activity.RegisterOptions{Name: "tool"})
	if err := running.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(running.Stop)
	return u
}

func (u *usual) conversation(ctx workflow.Context) error {
	l := newLoop(u.steps, workflow.GetInfo(ctx).WorkflowExecution.ID)
	err := workflow.SetUpdateHandler(ctx, "message", func(ctx workflow.Context, text string) (bool, error) {
		ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: time.Minute})
		l.ask = func(request agent.Request) (response agent.Response, err error) {
			err = workflow.ExecuteActivity(ctx, "model", request).Get(ctx, &response)
			return response, err
		}
		l.run = func(inputs []toolInput) ([]string, error) { return runActivities(ctx, inputs) }
		if len(l.waiting) > 0 {
			return false, l.approve()
		}
		return l.say(text, workflow.Now(ctx))
	})
	if err != nil {
		return err
	}
	return workflow.Await(ctx, func() bool { return false })
}

func runActivities(ctx workflow.Context, inputs []toolInput) ([]string, error) {
	var futures []workflow.Future
	for _, input := range inputs {
		futures = append(futures, workflow.ExecuteActivity(ctx, "tool", input))
	}
	outputs := make([]string, len(inputs))
	for i, future := range futures {
		if err := future.Get(ctx, &outputs[i]); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func (u *usual) send(ctx context.Context, conversation, text string) (waiting bool, err error) {
	update := client.UpdateWorkflowOptions{WorkflowID: conversation, UpdateName: "message", Args: []any{text}, WaitForStage: client.WorkflowUpdateStageCompleted}
	var handle client.WorkflowUpdateHandle
	if _, begun := u.begun.LoadOrStore(conversation, true); begun {
		handle, err = u.client.UpdateWorkflow(ctx, update)
	} else {
		start := client.StartWorkflowOptions{ID: conversation, TaskQueue: u.queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
		handle, err = u.client.UpdateWithStartWorkflow(ctx, client.UpdateWithStartWorkflowOptions{StartWorkflowOperation: u.client.NewWithStartWorkflowOperation(start, "usual"), UpdateOptions: update})
	}
	if err == nil {
		err = handle.Get(ctx, &waiting)
	}
	return waiting, err
}

func (u *usual) propose(ctx context.Context, conversation string) (func() error, error) {
	waiting, err := u.send(ctx, conversation, demo.FirstMessage)
	if err == nil && !waiting {
		err = errNoProposal
	}
	return func() error {
		_, err := u.send(ctx, conversation, "Yes, add it.")
		return err
	}, err
}
