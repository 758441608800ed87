package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/temporal"

	"github.com/assent/assent/schemas"
)

// shareOfTimeout is the part of an attempt's time that may go on waiting for a free place.
const shareOfTimeout = 4

// Hold returns once a held write is worth another attempt. It returns an error only to be retried.
func (a *Activities) Hold(ctx context.Context, input schemas.WriteInput) error {
	ctx, stop := interruptible(ctx)
	defer stop(nil)
	if reason := a.pause(ctx, input.Proposal.Tool); reason != nil {
		return temporal.NewApplicationErrorWithOptions(reason.Message, string(reason.Code), temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	}
	// A tool that is gone is left for the attempt to report.
	if t, err := a.tool(ctx, input.Agent, input.Proposal.Tool, schemas.KindWrite, input.User); err == nil {
		release, err := a.slots.forTool(ctx, t)
		if err != nil {
			return err
		}
		release()
	}
	return nil
}

// pause says why the tool may not write now. A switch that cannot be read counts as on.
func (a *Activities) pause(ctx context.Context, tool string) *schemas.Error {
	switch paused, err := a.paused(ctx, tool); {
	case err != nil:
		return schemas.Errorf(schemas.CodePaused, "It could not be checked whether writes are paused. The approval is kept, and the write goes on by itself.")
	case paused:
		return schemas.Errorf(schemas.CodePaused, "An operator has paused this kind of write. The approval is kept, and the write goes on when they resume.")
	}
	return nil
}

// admit takes a place for an attempt, or says why the write must wait.
func (a *Activities) admit(ctx context.Context, t tool, timeout time.Duration) (release func(), wait *schemas.Error) {
	ctx, cancel := context.WithTimeout(ctx, timeout/shareOfTimeout)
	defer cancel()
	release, err := a.slots.forTool(ctx, t)
	if err != nil {
		return nil, schemas.Errorf(schemas.CodeBusy, "Many such writes are under way. The approval is kept, and this one goes on in its turn.")
	}
	return release, nil
}

func held(reason *schemas.Error) schemas.Report {
	return schemas.Report{Outcome: schemas.OutcomeHeld, Reason: reason}
}
