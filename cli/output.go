package cli

import (
	"context"
	"fmt"

	"github.com/assent/assent/cli/internal/input"
	"github.com/assent/assent/cli/internal/screen"
)

// aside tells the user something on standard error, apart from the command's result. It is not
// wrapped, since it may hold a path or a command to copy.
func (p *program) aside(text string) {
	_, _ = fmt.Fprintln(p.stderr, screen.Clean(text)) // There is nowhere left to report a failure.
}

// say reports what a command has done, which a failure to print cannot undo.
func (p *program) say(text string) { screen.New(p.stdout).Say(screen.Plain, "", text) }

// ask returns the user's answer, or "" if there is none.
func (p *program) ask(ctx context.Context, out *screen.Screen, question string) string {
	out.Say(screen.Asking, "", question)
	answers := p.stdin
	if input.Terminal(answers) == nil {
		answers = input.Decode(answers)
	}
	select {
	case line := <-input.Lines(ctx, answers).Ask():
		return line.Text
	case <-ctx.Done():
		return ""
	}
}

func writeJSONLines[T any](p *program, values []T) error {
	for _, value := range values {
		if err := screen.WriteJSON(p.stdout, value); err != nil {
			return err
		}
	}
	return nil
}
