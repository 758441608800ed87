// Package activities does everything that a conversation does outside its workflow: model calls,
// reads, and each step of a write. Validation and policy live here, so a deploy can change them.
package activities

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/internal/pause"
	"github.com/assent/assent/schemas"
)

// Activities runs the activities of a set of agents.
type Activities struct {
	link   *link.Link
	agents map[string]*agent.Compiled
	// first is the agent of a conversation that names none.
	first     string
	snapshots *snapshotCache
	slots     slots
	paused    func(ctx context.Context, tool string) (bool, error)
}

// New checks the agents and returns their activities.
func New(l *link.Link, agents ...agent.Agent) (*Activities, error) {
	if len(agents) == 0 {
		return nil, errors.New("a worker needs at least one agent")
	}
	a := &Activities{link: l, agents: map[string]*agent.Compiled{}, first: agents[0].Name, snapshots: newSnapshotCache()}
	a.paused = (&pause.Switches{Client: l.Client, TaskQueue: l.TaskQueue}).Paused
	for _, config := range agents {
		if a.agents[config.Name] != nil {
			return nil, fmt.Errorf("two agents are named %q", config.Name)
		}
		compiled, err := config.Compile()
		if err != nil {
			return nil, err
		}
		a.agents[config.Name] = compiled
	}
	return a, nil
}

func (a *Activities) agent(name string) (*agent.Compiled, *schemas.Error) {
	if found := a.agents[name]; found != nil {
		return found, nil
	}
	return nil, schemas.Errorf(schemas.CodeUnknownAgent, "This worker has no agent %q. It has %v.", name, slices.Sorted(maps.Keys(a.agents)))
}

// tool is a handler, with the agent and the user that it runs for.
type tool struct {
	*agent.Handler
	agent *agent.Compiled
	user  agent.User
}

// tool returns an *agent.Refusal if there is no such tool.
func (a *Activities) tool(ctx context.Context, agentName, name string, kind schemas.ToolKind, user agent.User) (t tool, err error) {
	var missing *schemas.Error
	if t.agent, missing = a.agent(agentName); missing != nil {
		return t, &agent.Refusal{Reason: missing}
	}
	if t.Handler, missing = t.agent.Handler(name, kind); missing != nil {
		return t, &agent.Refusal{Reason: missing}
	}
	t.user, err = t.agent.WithProfile(ctx, user)
	return t, err
}

// refusalIn returns the reason of a deliberate refusal, or nil.
func refusalIn(err error) *schemas.Error {
	if refusal, ok := errors.AsType[*agent.Refusal](err); ok {
		return refusal.Reason
	}
	return nil
}

func faultOf(err error) string { return schemas.Clip(err.Error(), schemas.MaxSummaryBytes) }

func conversationID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.ID }

func runID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.RunID }

const heartbeatEvery = 1500 * time.Millisecond

// heartbeat tells Temporal that this worker is alive, until stop is called. A quick activity
// sends none.
func heartbeat(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		ticker := time.NewTicker(heartbeatEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			}
		}
	}()
	return stop
}

var errWorkerStopping = errors.New("the worker is stopping")

// interruptible heartbeats, and ends the context when the worker stops, so that another worker
// takes over at once. It is for work that is safe to repeat.
func interruptible(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	if activity.GetInfo(ctx).IsLocalActivity {
		return ctx, cancel
	}
	stop := heartbeat(ctx)
	go func() {
		defer stop()
		select {
		case <-ctx.Done():
		case <-activity.GetWorkerStopChannel(ctx):
			cancel(errWorkerStopping)
		}
	}()
	return ctx, cancel
}
