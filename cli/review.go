package cli

import "github.com/spf13/cobra"

func (p *program) reviewCommands() []*cobra.Command {
	return []*cobra.Command{p.traceCommand()}
}
