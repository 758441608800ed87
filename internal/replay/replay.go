// Package replay runs recorded conversations against this build's workflow, and checks their
// promises. It needs no server, key, worker or model.
package replay

import (
	"cmp"
	"context"
	"errors"

	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// Result says how much was checked.
type Result struct {
	Conversation schemas.Identity `json:"conversation,omitzero"`
	// From is the first step that was checked. What came before it was taken on trust.
	From   int64 `json:"from"`
	Runs   int   `json:"runs"`
	Steps  int   `json:"steps"`
	Writes int   `json:"writes"`
}

// Check stops at the first failure: a [*review.Violation], a [*Divergence], or an error in reading.
func Check(ctx context.Context, runs export.Runs) (result Result, err error) {
	var checker *review.Checker
	for recorded, err := range runs {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return result, err
		}
		// The checker can say more about a malformed event than the decoder, so it goes first.
		run, malformed := history.Decode(recorded)
		switch {
		case run.ID == "":
			return result, cmp.Or(malformed, errors.New("the run has no id"))
		case checker == nil:
			checker = review.NewChecker(run.Start)
		default:
			err = checker.Continue(run.Start)
		}
		result.Count(run)
		if err = cmp.Or(err, checkPromises(checker, run, recorded), malformed); err != nil {
			return result, err
		}
		if err := checkWorkflow(recorded); err != nil {
			return result, err
		}
	}
	return result, nil
}

// Count adds the next run.
func (r *Result) Count(run *history.Run) {
	r.From = cmp.Or(r.From, run.Start.State.Seq+1)
	r.Conversation, r.Runs, r.Steps = run.State.Conversation, r.Runs+1, r.Steps+len(run.Events)
	for _, e := range run.Events {
		if e.Type == schemas.EventReceipt {
			r.Writes++
		}
	}
}
