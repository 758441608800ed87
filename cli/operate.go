package cli

import "github.com/spf13/cobra"

func (p *program) operateCommands() []*cobra.Command {
	return []*cobra.Command{
		p.serveCommand(), p.workerCommand(), p.tokenCommand(), p.listCommand(),
		p.approveCommand(), p.rejectCommand(), p.resolveCommand(), p.cancelCommand(), p.closeCommand(), p.deleteCommand(),
		p.pauseCommand(), p.resumeCommand(), p.pausesCommand(),
	}
}
