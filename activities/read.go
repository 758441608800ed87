package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/bus"
	"github.com/assent/assent/schemas"
)

// toolAttempts is how often a read or a proposal is tried as a regular activity.
const toolAttempts = 2

var errIgnoredDeadline = errors.New("the tool ran on past its timeout")

// Read runs one read. Whatever goes wrong ends as a result for the model; it returns an error
// only to be retried.
func (a *Activities) Read(ctx context.Context, input schemas.CallInput) (schemas.ToolResult, error) {
	started := time.Now()
	result, err := a.observeCall(ctx, input, schemas.KindRead, func(ctx context.Context, t tool, bound schemas.Bound, result *schemas.ToolResult) error {
		started, result.Arguments = time.Now(), bound.Arguments // A wait for a free place is not the turn's work.
		output, err := t.Read(ctx, t.user, bound.Arguments)
		if len(output) > input.MaxBytes {
			return agent.Refuse(schemas.CodeResultTooLarge, "The result is %d bytes; the limit is %d. Ask for less, or make fewer calls at once.", len(output), input.MaxBytes)
		}
		result.Output = output
		return err
	})
	result.StartedAt, result.Took = started.UTC(), time.Since(started)
	return result, err
}

// callStep is the tool's own part of a call.
type callStep func(context.Context, tool, schemas.Bound, *schemas.ToolResult) error

// call validates a call and runs a step that is safe to repeat. A refusal or a lasting fault
// becomes the result's Error.
func (a *Activities) call(ctx context.Context, input schemas.CallInput, kind schemas.ToolKind, step callStep) (schemas.ToolResult, error) {
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	result := schemas.ToolResult{CallID: input.Call.ID, Tool: input.Call.Tool}
	t, err := a.tool(ctx, input.Agent, input.Call.Tool, kind, input.User)
	if err == nil {
		if result.Error = t.agent.CheckOffered(t.Spec.Name, t.user); result.Error != nil {
			return result, nil
		}
		bound, invalid := t.Parameters.Bind(input.Call.Arguments, t.user)
		if result.Ignored, result.Error = bound.Ignored, invalid; invalid != nil {
			return result, nil
		}
		release, busy := a.slots.forTool(ctx, t)
		if busy != nil {
			return schemas.ToolResult{}, busy
		}
		defer release()
		// Once the heartbeats stop, Temporal gives up on a tool that ignores its deadline.
		defer time.AfterFunc(t.Spec.Timeout+time.Second, func() { stop(errIgnoredDeadline) }).Stop()
		a.link.Bus.Publish(conversationID(ctx), bus.Notice{Live: &schemas.Live{Tool: input.Call.Tool, CallID: input.Call.ID}})
		limited, cancel := context.WithTimeout(ctx, t.Spec.Timeout)
		defer cancel()
		limited, tags := agent.CollectTags(limited)
		err = step(limited, t, bound, &result)
		for _, tag := range tags() {
			tag.Hash = a.link.Keys[0].HashTag(tag.Name, tag.Value)
			result.Tags = append(result.Tags, tag)
		}
	}
	info := activity.GetInfo(ctx)
	switch {
	case ctx.Err() != nil:
		// Whatever the tool made of being cut short is not its answer.
		return schemas.ToolResult{}, context.Cause(ctx)
	case err == nil:
	case refusalIn(err) != nil:
		result.Error = refusalIn(err)
	case !errors.Is(err, agent.ErrPanicked) && (info.IsLocalActivity || info.Attempt < toolAttempts):
		return schemas.ToolResult{}, errors.New(faultOf(err))
	default:
		result.Error, result.Fault = toolFailed(input.Call.Tool), faultOf(err)
	}
	return result, nil
}

func toolFailed(name string) *schemas.Error {
	return schemas.Errorf(schemas.CodeToolFailed, "%s failed, so nothing was learned or changed.", name)
}
