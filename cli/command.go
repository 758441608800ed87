package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Command is a command of an [App]'s own. It has either Run or Subcommands.
type Command struct {
	// Use is the command's name, and then its arguments as the help shows them.
	Use string
	// Short is its line in the help.
	Short string
	// Args is how many arguments it takes.
	Args int
	// Flags, if set, adds flags to this command alone. They have no variable and no key in
	// the settings file.
	Flags func(*pflag.FlagSet)
	// Run runs once the settings are resolved, with no Temporal, no model and no agent built.
	Run         func(context.Context, Invocation) error
	Subcommands []Command
}

// Invocation is what a [Command] runs with.
type Invocation struct {
	Env
	Args   []string
	Stdin  io.Reader
	Stdout io.Writer
}

func (p *program) addAppCommands() error {
	for _, app := range p.apps {
		for _, command := range app.Commands {
			added := p.cobraCommand(command)
			if slices.ContainsFunc(p.root.Commands(), func(other *cobra.Command) bool { return other.Name() == added.Name() }) {
				return fmt.Errorf("the app %s adds the command %q, which exists already: rename it", app.Name, added.Name())
			}
			p.root.AddCommand(added)
		}
	}
	return nil
}

func (p *program) cobraCommand(command Command) *cobra.Command {
	cmd := &cobra.Command{Use: command.Use, Short: command.Short, Args: cobra.ExactArgs(command.Args)}
	if command.Flags != nil {
		command.Flags(cmd.Flags())
		keepToCommandLine(cmd.Flags())
	}
	for _, subcommand := range command.Subcommands {
		cmd.AddCommand(p.cobraCommand(subcommand))
	}
	if command.Run == nil {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, askForSubcommand
		return cmd
	}
	return p.command(cmd, func(ctx context.Context, args []string) error {
		defer logTo(p.stderr, slog.LevelWarn)()
		none, err := p.buildWithoutModels(ctx, nil)
		if err != nil {
			return err
		}
		defer none.close()
		return command.Run(ctx, Invocation{Env: none.env, Args: args, Stdin: p.stdin, Stdout: p.stdout})
	})
}

func askForSubcommand(cmd *cobra.Command, _ []string) error {
	var names []string
	for _, subcommand := range cmd.Commands() {
		names = append(names, subcommand.Name())
	}
	return usageError(cmd, fmt.Errorf("follow %q with one of %v", cmd.Name(), names))
}
