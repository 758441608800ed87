// Package pause holds the switches by which an operator stops writes on every worker.
//
// A switch is a workflow that no worker runs: writes are paused for as long as it is open. So it
// needs no store but Temporal, and outlasts any restart.
package pause

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/schemas"
)

const (
	workflowType = "assent.pause"
	// trustFor is how long a worker goes by its last reading of a switch.
	trustFor = 500 * time.Millisecond
)

// Switches are those of one task queue's workers.
type Switches struct {
	Client    client.Client
	Converter converter.DataConverter
	TaskQueue string

	// offAt holds, by tool, when its switch was last seen off.
	offAt sync.Map
}

func (s *Switches) prefix() string { return "pause-" + schemas.Digest(s.TaskQueue)[:16] + "-" }

// Set pauses the writes, and returns once no worker can begin one.
func (s *Switches) Set(ctx context.Context, pause schemas.Pause) error {
	_, err := s.Client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: s.prefix() + pause.Tool, TaskQueue: workflowType, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
	}, workflowType, pause)
	if err != nil {
		return fmt.Errorf("pause writes: %w", err)
	}
	select {
	case <-time.After(trustFor):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Clear ends a pause, and reports whether there was one.
func (s *Switches) Clear(ctx context.Context, tool string) (bool, error) {
	err := s.Client.TerminateWorkflow(ctx, s.prefix()+tool, "", "resumed")
	if isAbsent(err) {
		return false, nil
	}
	return err == nil, err
}

// Paused reports whether the tool's switch, or that of all tools, is on.
func (s *Switches) Paused(ctx context.Context, tool string) (bool, error) {
	for _, name := range []string{"", tool} {
		last, _ := s.offAt.Load(name)
		if at, ok := last.(time.Time); ok && time.Since(at) < trustFor {
			continue
		}
		asked := time.Now()
		if on, err := s.isOn(ctx, s.prefix()+name, ""); on || err != nil {
			return on, err
		}
		s.offAt.Store(name, asked)
	}
	return false, nil
}

func (s *Switches) isOn(ctx context.Context, id, run string) (bool, error) {
	found, err := s.Client.DescribeWorkflowExecution(ctx, id, run)
	if isAbsent(err) {
		return false, nil
	}
	return found.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, err
}

// List returns the pauses in force.
func (s *Switches) List(ctx context.Context) ([]schemas.Pause, error) {
	open, err := s.Client.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		Query: fmt.Sprintf("WorkflowId STARTS_WITH '%s' AND ExecutionStatus = 'Running'", s.prefix()),
	})
	if err != nil {
		return nil, fmt.Errorf("list pauses: %w", err)
	}
	var pauses []schemas.Pause
	for _, listed := range open.GetExecutions() {
		id, run := listed.GetExecution().GetWorkflowId(), listed.GetExecution().GetRunId()
		// The list lags behind.
		if on, err := s.isOn(ctx, id, run); err != nil {
			return nil, err
		} else if !on {
			continue
		}
		pause, err := s.read(ctx, id, run)
		if err != nil {
			return nil, fmt.Errorf("read a pause: %w", err)
		}
		pauses = append(pauses, pause)
	}
	return pauses, nil
}

func (s *Switches) read(ctx context.Context, id, run string) (pause schemas.Pause, err error) {
	events := s.Client.GetWorkflowHistory(ctx, id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	if !events.HasNext() {
		return pause, errors.New("it has no history")
	}
	first, err := events.Next()
	if err == nil {
		err = s.Converter.FromPayloads(first.GetWorkflowExecutionStartedEventAttributes().GetInput(), &pause)
	}
	return pause, err
}

func isAbsent(err error) bool {
	_, absent := errors.AsType[*serviceerror.NotFound](err)
	return absent
}
