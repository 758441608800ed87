package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/schemas"
)

const (
	maxCauses         = 8
	maxCauseBytes     = 300
	maxLoggedProblems = 20
)

func (p *planner) open(ctx context.Context, user agent.User) (calendar.Calendar, error) {
	source, err := p.Calendar(ctx, user)
	if err != nil {
		return nil, fmt.Errorf("open the user's calendar: %w", err)
	}
	return source, nil
}

// readBusy returns the busy time in a window whose ends are in the user's zone, and the causes
// if the read is incomplete. Where the problems are goes to the log only.
func (p *planner) readBusy(ctx context.Context, source calendar.Calendar, window calendar.Interval) (busy []calendar.Interval, causes []string, err error) {
	availability, err := source.Busy(ctx, window, window.Start.Location())
	if err != nil {
		return nil, nil, p.withoutNames(ctx, "read the calendar", err)
	}
	for i, problem := range availability.Problems {
		if i < maxLoggedProblems {
			p.log().WarnContext(ctx, "part of the calendar could not be read", "source", problem.Source, "cause", problem.Cause, "problems", len(availability.Problems))
		}
		if cause := schemas.Clip(problem.Cause, maxCauseBytes); len(causes) < maxCauses && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return availability.Busy, causes, nil
}

// withoutNames logs a provider's error and returns one that is fit for history. The provider's
// own words may name a file, and files are often named after their event, so only causes with
// fixed wording are kept.
func (p *planner) withoutNames(ctx context.Context, action string, err error) error {
	p.log().WarnContext(ctx, "could not "+action, "error", err)
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("could not %s: %w (the worker's log has the details)", action, errno)
	}
	for _, cause := range []error{context.DeadlineExceeded, context.Canceled} {
		if errors.Is(err, cause) {
			return fmt.Errorf("could not %s: %w", action, cause)
		}
	}
	return fmt.Errorf("could not %s (the worker's log has the cause)", action)
}
