package cli

import "github.com/assent/assent/cli/internal/screen"

// aside tells the user something on standard error, apart from the command's result.
func (p *program) aside(text string) { screen.New(p.stderr).Say(screen.Plain, "", text) }

func writeJSONLines[T any](p *program, values []T) error {
	for _, value := range values {
		if err := screen.WriteJSON(p.stdout, value); err != nil {
			return err
		}
	}
	return nil
}
