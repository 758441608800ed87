package cli

import "github.com/spf13/cobra"

func (p *program) operateCommands() []*cobra.Command {
	return []*cobra.Command{p.listCommand(), p.approveCommand(), p.rejectCommand(), p.resolveCommand()}
}
