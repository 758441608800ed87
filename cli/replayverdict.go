package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/replay"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// errSkipped means that there was no conversation to judge after all.
var errSkipped = errors.New("skipped")

// verdict is what replay found about one conversation.
type verdict struct {
	OK         bool         `json:"ok"`
	File       string       `json:"file,omitempty"`
	WorkflowID string       `json:"workflow_id,omitempty"`
	Verified   export.Level `json:"verified,omitempty"`
	assurance  string
	replay.Result
	Error      string             `json:"error,omitempty"`
	Violation  *review.Violation  `json:"violation,omitempty"`
	Divergence *replay.Divergence `json:"divergence,omitempty"`
	// Asked counts the steps at which a model was asked again, and Changed holds those that differ.
	Asked   int                 `json:"asked,omitempty"`
	Changed []review.Comparison `json:"changed,omitempty"`
	Usage   schemas.Usage       `json:"usage,omitzero"`
}

// judge examines a conversation and prints the verdict. An error means that no more can be judged.
func (r *replayer) judge(ctx context.Context, v verdict, examine func(*verdict) error) error {
	err := examine(&v)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, errSkipped):
		return nil
	case err != nil:
		v.Error = err.Error()
		v.Violation, _ = errors.AsType[*review.Violation](err)
		v.Divergence, _ = errors.AsType[*replay.Divergence](err)
	}
	if v.OK = err == nil && len(v.Changed) == 0; v.OK {
		r.passed++
	} else {
		r.failed++
	}
	if r.asJSON {
		return screen.WriteJSON(r.stdout, v)
	}
	if !v.OK || !r.open {
		r.print(v)
	}
	return r.out.Err()
}

func (r *replayer) print(v verdict) {
	const indent = "      "
	switch {
	case v.Error != "":
		r.out.Say(screen.Bad, "FAIL  ", v.name())
		r.out.Say(screen.Plain, indent, v.Error)
	case r.changes.any() && v.OK:
		r.out.Say(screen.Good, "same  ", fmt.Sprintf("%s: the same calls at %s", v.name(), counted(v.Asked, "step")))
	case r.changes.any():
		r.out.Say(screen.Warning, "DIFF  ", fmt.Sprintf("%s: other calls at %d of %s", v.name(), len(v.Changed), counted(v.Asked, "step")))
	default:
		r.out.Say(screen.Good, "ok    ", fmt.Sprintf("%s: %s in %s replayed; promises kept, with %s", v.name(), counted(v.Steps, "step"), counted(v.Runs, "run"), counted(v.Writes, "write")))
	}
	for _, changed := range v.Changed {
		for _, difference := range changed.Differences {
			r.out.Field(fmt.Sprintf("%sstep %d  ", indent, changed.Seq), difference.String())
		}
		if changed.Now != "" && changed.Now != changed.Was {
			r.out.Field(fmt.Sprintf("%sstep %d  ", indent, changed.Seq), "now says: "+changed.Now)
		}
	}
	if v.Usage.Tokens() > 0 {
		r.out.Say(screen.Quiet, indent, fmt.Sprintf("Used %d tokens in and %d out. No tool was run.", v.Usage.Input, v.Usage.Output))
	}
	if v.From > 1 && !r.open {
		r.out.Say(screen.Warning, indent, earlierRuns(v.From-1))
	}
	if v.assurance != "" {
		r.out.Say(assuranceTone(v.Verified), indent, v.assurance)
	}
}

func (v verdict) name() string {
	c := v.Conversation
	switch {
	case v.File != "":
		return v.File
	case c.Owner == "":
		return cmp.Or(v.WorkflowID, "the conversation")
	case c.Tenant != "":
		return fmt.Sprintf("%q of %q in the tenant %q", c.Key, c.Owner, c.Tenant)
	}
	return fmt.Sprintf("%q of %q", c.Key, c.Owner)
}

func (r *replayer) summarise() error {
	if total := r.passed + r.failed; !r.asJSON && (r.open || total > 1) {
		what := "conversation"
		if r.open {
			what = "open conversation"
		}
		r.out.Space()
		r.out.Say(screen.Strong, "", fmt.Sprintf("%s: %d passed, %d failed", counted(total, what), r.passed, r.failed))
	}
	if r.failed > 0 {
		return errReported
	}
	return r.out.Err()
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
