package cli

import "github.com/spf13/cobra"

func (p *program) storeCommands() []*cobra.Command {
	return nil
}
