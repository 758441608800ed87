// Package worker runs agents on Temporal.
package worker

import (
	"context"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	temporal "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/activities"
	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/workflows"
)

// Config says which Temporal to use, and with which keys. Clients and workers share it.
type Config = starter.Config

// Run serves the agents until ctx ends. The first is the default agent.
func Run(ctx context.Context, config Config, agents ...agent.Agent) error {
	client, err := starter.Connect(ctx, config)
	if err != nil {
		return err
	}
	defer client.Close()
	w, err := Start(client, agents...)
	if err != nil {
		return err
	}
	defer w.Stop()
	select {
	case <-ctx.Done():
		return nil
	case err := <-w.Failed():
		return err
	}
}

// Worker is a running worker.
type Worker struct {
	stop   func()
	failed chan error
}

// drainTimeout is how long Stop waits for a write under way.
const drainTimeout = 10 * time.Second

// mostActivities is far above any agent's Concurrency, so that calls which wait for one model
// or tool leave room for the others.
const mostActivities = 10_000

// taskPollers replaces 2, which under load leave tasks to be written to the database and read back.
const taskPollers = 32

// cachedConversations keeps a worker near 500 MB. Any other is read back from history when it
// is next used. The size is the process's, so a program may set another before it starts a worker.
const cachedConversations = 4096

func init() { temporal.SetStickyWorkflowCacheSize(cachedConversations) }

// Start serves the agents in the background, on the client's connection. That client's chats then
// get the model's text as it is written, and events without polling.
func Start(client *starter.Client, agents ...agent.Agent) (*Worker, error) {
	link := client.Link()
	a, err := activities.New(link, agents...)
	if err != nil {
		return nil, err
	}
	failed := make(chan error, 1)
	running := temporal.New(link.Client, link.TaskQueue, temporal.Options{
		MaxConcurrentActivityExecutionSize: mostActivities,
		MaxConcurrentWorkflowTaskPollers:   taskPollers,
		WorkerStopTimeout:                  drainTimeout,
		StickyScheduleToStartTimeout:       2 * time.Second,
		MaxHeartbeatThrottleInterval:       time.Second,
		OnFatalError:                       func(err error) { failed <- err },
	})
	running.RegisterWorkflowWithOptions(workflows.Workflow{Share: a.Share}.Conversation, workflow.RegisterOptions{Name: schemas.WorkflowConversation})
	running.RegisterWorkflowWithOptions(workflows.Notify, workflow.RegisterOptions{Name: schemas.WorkflowNotify})
	running.RegisterActivityWithOptions(a.Model, activity.RegisterOptions{Name: schemas.ActivityModel})
	running.RegisterActivityWithOptions(a.Read, activity.RegisterOptions{Name: schemas.ActivityRead})
	running.RegisterActivityWithOptions(a.Propose, activity.RegisterOptions{Name: schemas.ActivityPropose})
	running.RegisterActivityWithOptions(a.Verify, activity.RegisterOptions{Name: schemas.ActivityVerify})
	running.RegisterActivityWithOptions(a.Execute, activity.RegisterOptions{Name: schemas.ActivityExecute})
	running.RegisterActivityWithOptions(a.Hold, activity.RegisterOptions{Name: schemas.ActivityHold})
	running.RegisterActivityWithOptions(a.Lookup, activity.RegisterOptions{Name: schemas.ActivityLookup})
	running.RegisterActivityWithOptions(a.Notify, activity.RegisterOptions{Name: schemas.ActivityNotify})
	if err := running.Start(); err != nil {
		return nil, err
	}
	link.Workers.Add(1)
	return &Worker{failed: failed, stop: sync.OnceFunc(func() {
		link.Workers.Add(-1)
		running.Stop()
	})}, nil
}

// Failed receives the error that stopped the worker, such as the deletion of its namespace.
func (w *Worker) Failed() <-chan error { return w.failed }

// Stop lets writes under way finish, for up to ten seconds. Model calls and reads are left to
// the next worker.
func (w *Worker) Stop() { w.stop() }
