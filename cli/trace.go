package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/cli/internal/trace"
	"github.com/assent/assent/internal/export"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/review"
	"github.com/assent/assent/starter"
)

func (p *program) traceCommand() *cobra.Command {
	var r reviewed
	var asJSON bool
	var step int64
	cmd := p.command(&cobra.Command{
		Use:   "trace KEY|FILE",
		Short: "Explain every step of a conversation, from its history or an export alone",
		Args:  cobra.MaximumNArgs(1),
	}, func(ctx context.Context, args []string) error {
		return p.inRecord(ctx, r, args, func(ctx context.Context, rec record) error {
			buffered := bufio.NewWriter(p.stdout)
			t := &traceOutput{out: screen.New(p.stdout), buffered: buffered, asJSON: asJSON}
			t.out.Through(buffered)
			if rec.assurance != "" && asJSON {
				p.aside(rec.assurance)
			} else if rec.assurance != "" {
				t.out.Say(assuranceTone(rec.level), "", rec.assurance)
			}
			if p.settings.onCommandLine("step") {
				return cmp.Or(t.step(ctx, rec, step), t.out.Err(), buffered.Flush())
			}
			return cmp.Or(t.all(ctx, rec), t.out.Err(), buffered.Flush())
		})
	})
	r.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON: a line for each event, with its place in the trace")
	cmd.Flags().Int64Var(&step, "step", 0, "print all that the model was sent at the step with this `NUMBER`")
	keepToCommandLine(cmd.Flags(), "step")
	return cmd
}

func assuranceTone(level export.Level) screen.Tone {
	if level == export.Signed {
		return screen.Quiet
	}
	return screen.Warning
}

func earlierRuns(lastSeq int64) string {
	return fmt.Sprintf("The steps up to %d are in earlier runs, which are not here.", lastSeq)
}

// traceOutput prints a trace as it is read.
type traceOutput struct {
	out      *screen.Screen
	buffered *bufio.Writer
	asJSON   bool
}

func (t *traceOutput) all(ctx context.Context, rec record) error {
	var tracer *review.Tracer
	var last starter.Conversation
	err := rec.eachRun(ctx, func(run *history.Run) error {
		if tracer == nil {
			if tracer = review.NewTracer(run.Start); run.Start.State.Seq > 0 && !t.asJSON {
				t.out.Say(screen.Warning, "", earlierRuns(run.Start.State.Seq))
			}
		}
		last = starter.Conversation{State: run.State, Queued: run.Queued}
		for _, e := range run.Events {
			if err := t.turns(tracer.Add(e)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := t.turns(tracer.Flush()); err != nil || t.asJSON {
		return err
	}
	t.out.Space()
	for _, queued := range last.Queued {
		t.out.Field("Queued: ", fmt.Sprintf("%s from %s %s", queued.Kind, queued.By, queued.Text))
	}
	t.out.Field("Status: ", string(last.Status()))
	return nil
}

func (t *traceOutput) turns(turns []review.Turn) error {
	for _, turn := range turns {
		if !t.asJSON {
			trace.WriteTurn(t.out, turn)
			continue
		}
		for _, line := range trace.Lines(turn) {
			if err := screen.WriteJSON(t.buffered, line); err != nil {
				return err
			}
		}
	}
	return t.out.Err()
}

// errFound stops the reading of runs.
var errFound = errors.New("found")

func (t *traceOutput) step(ctx context.Context, rec record, seq int64) error {
	var sent review.Sent
	err := rec.eachRun(ctx, func(run *history.Run) (err error) {
		for before, e := range run.Steps() {
			if e.Seq != seq {
				continue
			}
			if sent, err = review.SentAt(before, e); err != nil {
				return fmt.Errorf("%w Give the number of a step that the trace labels model or compacted", err)
			}
			return errFound
		}
		return nil
	})
	switch {
	case !errors.Is(err, errFound):
		return cmp.Or(err, fmt.Errorf("there is no step %d: the trace shows each step's number at the left", seq))
	case t.asJSON:
		return screen.WriteJSON(t.buffered, sent)
	}
	t.out.Space()
	trace.WriteSent(t.out, sent)
	return nil
}
