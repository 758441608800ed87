package starter

import (
	"context"
	"strings"
	"time"

	"github.com/assent/assent/internal/pause"
	"github.com/assent/assent/schemas"
)

func (c *Client) switches() *pause.Switches {
	return &pause.Switches{Client: c.link.Client, Converter: c.link.History.Converter, TaskQueue: c.link.TaskQueue}
}

// PauseWrites stops one tool's writes or, with no tool, all of them, for every tenant on the task
// queue. Once it returns no attempt begins, though those under way finish. Approvals are still
// taken, and held until [Client.ResumeWrites].
func (c *Client) PauseWrites(ctx context.Context, tool, by, reason string) error {
	switch {
	case tool != "" && !schemas.IsName(tool):
		return schemas.Errorf(schemas.CodeInvalidInput, "%q is not the name of a tool.", tool)
	case by == "" || len(by) > schemas.MaxNameBytes || strings.TrimSpace(reason) == "":
		return schemas.Errorf(schemas.CodeInvalidInput, "A pause needs a reason, and the operator's id in at most %d bytes.", schemas.MaxNameBytes)
	}
	if err := checkText(reason); err != nil {
		return err
	}
	return c.switches().Set(ctx, schemas.Pause{Tool: tool, By: by, Reason: reason, Since: time.Now().UTC().Truncate(time.Second)})
}

// ResumeWrites ends the pause that was set with the same tool, or gives [schemas.CodeStale] if
// there is none. Held writes are checked afresh, and go on within some ten seconds.
func (c *Client) ResumeWrites(ctx context.Context, tool string) error {
	cleared, err := c.switches().Clear(ctx, tool)
	if err == nil && !cleared {
		return schemas.Errorf(schemas.CodeStale, "There is no such pause. A pause of all writes and a pause of one tool are ended separately.")
	}
	return err
}

// Pauses returns the pauses in force.
func (c *Client) Pauses(ctx context.Context) ([]schemas.Pause, error) { return c.switches().List(ctx) }
