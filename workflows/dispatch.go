package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

const (
	// localTimeout caps a local activity, which holds up signals while it runs.
	localTimeout = 2 * time.Second
	// heartbeatTimeout is how long the death of a worker goes unnoticed.
	heartbeatTimeout = 5 * time.Second
	// slack lets an activity meet its own deadline, and say why, before Temporal's passes.
	slack = 5 * time.Second
	// longestQueue is how long an activity may wait on its worker for a free place.
	longestQueue = time.Hour
)

// An activity gives up by itself, with a result. These policies bound the crashes on top of that.

func modelOptions() workflow.ActivityOptions {
	options := activityOptions(time.Hour, 12)
	options.WaitForCancellation = true // The activity returns the text that the user has seen.
	return options
}

func executeOptions(proposal schemas.Proposal) workflow.ActivityOptions {
	options := activityOptions(proposal.Timeout, 1)
	options.ScheduleToCloseTimeout = options.StartToCloseTimeout
	return options
}

// holdOptions retry for as long as a pause lasts, which adds nothing to history.
func holdOptions() workflow.ActivityOptions {
	options := activityOptions(longestQueue, 0)
	options.RetryPolicy.MaximumInterval = 10 * time.Second
	return options
}

func activityOptions(timeout time.Duration, attempts int32) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		StartToCloseTimeout: timeout + slack,
		HeartbeatTimeout:    heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: 30 * time.Second, MaximumAttempts: attempts},
	}
}

type activityInput interface {
	schemas.TranscriptRef | schemas.CallInput | schemas.WriteInput | schemas.Delivery
}

func start[T activityInput](ctx workflow.Context, options workflow.ActivityOptions, name string, input T) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), name, input)
}

func startLocal[T activityInput](ctx workflow.Context, name string, input T) workflow.Future {
	options := workflow.LocalActivityOptions{ScheduleToCloseTimeout: localTimeout, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}}
	return workflow.ExecuteLocalActivity(workflow.WithLocalActivityOptions(ctx, options), name, input)
}

// callModel returns once the model activity has finished, or stopped for a cancel.
func (c *conversation) callModel() workflow.Future {
	if c.share != nil && !workflow.IsReplaying(c.ctx) {
		c.share(c.Snapshot)
	}
	ctx, cancel := workflow.WithCancel(c.ctx)
	future := start(ctx, modelOptions(), schemas.ActivityModel, c.Ref())
	c.await(future, cancel)
	return future
}

// runTools runs calls that change nothing, all at once, and returns their finished futures.
// Each is tried first as a local activity, which costs no trip through the server.
func (c *conversation) runTools(activity string, inputs ...schemas.CallInput) []workflow.Future {
	ctx, cancel := workflow.WithCancel(c.ctx)
	futures := make([]workflow.Future, len(inputs))
	for i, input := range inputs {
		if !c.Transcript.Settings.Tool(input.Call.Tool).Slow {
			futures[i] = startLocal(ctx, activity, input)
		}
	}
	for i, input := range inputs {
		if futures[i] == nil || futures[i].Get(ctx, nil) != nil {
			futures[i] = start(ctx, activityOptions(longestQueue+c.Transcript.Settings.Tool(input.Call.Tool).Timeout, 5), activity, input)
		}
	}
	for _, future := range futures {
		c.await(future, cancel)
	}
	return futures
}

// verify is retried until it answers, since a decision must not be lost to a busy worker.
func (c *conversation) verify(input schemas.WriteInput) (result schemas.VerifyResult) {
	if startLocal(c.ctx, schemas.ActivityVerify, input).Get(c.ctx, &result) == nil {
		return result
	}
	if err := start(c.ctx, activityOptions(localTimeout, 0), schemas.ActivityVerify, input).Get(c.ctx, &result); err != nil {
		result.Refused = schemas.Errorf(schemas.CodeInvalidToken, "The confirmation could not be checked: %s", faultOf(err))
	}
	return result
}

// await takes in signals until the future is ready. It calls onCancel, if set, when the user
// cancels the turn.
func (c *conversation) await(future workflow.Future, onCancel func()) {
	c.waiting = true
	for c.awaitSignalOr(future); c.signals.Len() > 0; c.awaitSignalOr(future) {
		c.receive()
		c.commit()
		if c.State.Turn.Cancelled && onCancel != nil {
			onCancel()
		}
	}
	c.waiting = false
}

// awaitSignalOr waits until there is a signal or the future, if any, is ready.
func (c *conversation) awaitSignalOr(future workflow.Future) {
	// Await fails only when its context is cancelled, and this one never is.
	_ = workflow.Await(c.ctx, func() bool { return c.signals.Len() > 0 || future != nil && future.IsReady() })
}

// faultOf describes an activity's failure without Temporal's wrapping.
func faultOf(err error) string {
	var failed *temporal.ApplicationError
	switch {
	case errors.As(err, &failed):
		return schemas.Clip(failed.Message(), schemas.MaxSummaryBytes)
	case temporal.IsTimeoutError(err):
		return "it timed out, or its worker stopped"
	}
	return schemas.Clip(err.Error(), schemas.MaxSummaryBytes)
}
