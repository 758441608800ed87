package cli

import (
	"fmt"

	"github.com/assent/assent/cli/internal/screen"
)

// aside tells the user something on standard error, apart from the command's result. It is not
// wrapped, since it may hold a path or a command to copy.
func (p *program) aside(text string) {
	_, _ = fmt.Fprintln(p.stderr, screen.Clean(text)) // There is nowhere left to report a failure.
}

func writeJSONLines[T any](p *program, values []T) error {
	for _, value := range values {
		if err := screen.WriteJSON(p.stdout, value); err != nil {
			return err
		}
	}
	return nil
}
