// Package cli is assent's command line, for any agents:
//
//	func main() { cli.Main(cli.FromAgent(myAgent)) }
//
// It knows no domain. An [App] adds its own flags, and builds its agent from them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/assent/assent/providers/mcptool"
)

// Exit codes, beside 0.
const (
	exitFailed      = 1
	exitInterrupted = 130
)

var (
	// errReported fails a command that has already said why.
	errReported    = errors.New("failed")
	errInterrupted = errors.New("interrupted")
)

// Main runs the process's command line and exits. The first app is the default, unless
// the settings file declares agents.
func Main(apps ...App) {
	ctx, p := newProgram(context.Background(), os.Stdin, os.Stdout, os.Stderr, apps)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go p.interrupts.relay(ctx, signals)
	os.Exit(p.run(ctx, os.Args[1:]))
}

// Run runs one command and returns its exit code. args leaves out the program's name.
//
// It reads the process's environment and, while it runs, replaces slog's default logger, so run
// one command at a time.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer, apps ...App) int {
	ctx, p := newProgram(ctx, stdin, stdout, stderr, apps)
	return p.run(ctx, args)
}

// program is one run of the command line.
type program struct {
	name           string
	stdin          io.Reader
	stdout, stderr io.Writer
	apps           []App
	root           *cobra.Command
	settings       settings
	interrupts     *interrupts
	// mcpServers are those that the settings file's agents have started.
	mcpServers []*mcptool.Server
}

func newProgram(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, apps []App) (context.Context, *program) {
	ctx, stop := context.WithCancelCause(ctx)
	return ctx, &program{
		name: filepath.Base(os.Args[0]), stdin: stdin, stdout: stdout, stderr: stderr, apps: apps,
		interrupts: &interrupts{stop: stop},
	}
}

func (p *program) run(ctx context.Context, args []string) int {
	defer p.interrupts.stop(nil)
	defer p.closeMCPServers()
	err := p.execute(ctx, args)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errInterrupted) || ctx.Err() != nil:
		return exitInterrupted
	case !errors.Is(err, errReported):
		p.aside(p.name + ": " + err.Error())
	}
	return exitFailed
}

func (p *program) execute(ctx context.Context, args []string) error {
	if err := checkApps(p.apps); err != nil {
		return err
	}
	p.root = &cobra.Command{
		Use:   p.name,
		Short: "Run agents that change the world only with your consent, and only once",
		Long: "Run agents that change the world only with your consent, and only once.\n\n" +
			"Each setting is a flag, a variable and a key of " + defaultConfigFile + ": --timezone, ASSENT_TIMEZONE, timezone.",
		Example:      fmt.Sprintf("  %s chat --demo", p.name),
		SilenceUsage: true, SilenceErrors: true,
	}
	p.settings.register(p.root.PersistentFlags())
	for _, app := range p.apps {
		if app.Flags != nil {
			app.Flags(p.root.PersistentFlags())
		}
	}
	p.root.AddCommand(p.chatCommand(), p.callCommand(), p.lintCommand(), p.trustCommand(), p.cobraCommand(p.profileCommand()))
	p.root.AddCommand(p.operateCommands()...)
	p.root.AddCommand(p.reviewCommands()...)
	p.root.AddCommand(p.storeCommands()...)
	if err := p.addAppCommands(); err != nil {
		return err
	}
	p.root.SetFlagErrorFunc(usageError)
	p.root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	p.root.SetOut(p.stdout)
	p.root.SetErr(p.stderr)
	return p.root.ExecuteContext(ctx)
}

// command completes a command's description with what it does once the settings are resolved.
func (p *program) command(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.Args = withUsage(cmd.Args)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := p.settings.resolve(cmd); err != nil {
			return err
		}
		if err := p.declareAgents(cmd); err != nil {
			return err
		}
		if err := p.settings.loadProfile(cmd.Context()); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
	return cmd
}

func withUsage(checkArgs cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := checkArgs(cmd, args); err != nil {
			return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
}
