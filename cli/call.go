package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

func (p *program) callCommand() *cobra.Command {
	var agentName string
	cmd := p.command(&cobra.Command{
		Use:   "call TOOL [JSON]",
		Short: "Run one read tool and print its result, with no Temporal and no model",
		Args:  cobra.RangeArgs(1, 2),
	}, func(ctx context.Context, args []string) error {
		arguments := "{}"
		if len(args) == 2 {
			arguments = args[1]
		}
		return p.call(ctx, agentName, args[0], arguments)
	})
	cmd.Flags().StringVar(&agentName, "agent", "", "the `NAME` of the agent (default: the first that has the tool)")
	return cmd
}

func (p *program) call(ctx context.Context, agentName, tool, arguments string) error {
	defer logTo(p.stderr, slog.LevelWarn)()
	built, err := p.buildNamed(ctx, agentName)
	if err != nil {
		return err
	}
	defer built.close()
	owner, handler, err := built.read(tool)
	if err != nil {
		return err
	}
	user, err := owner.WithProfile(ctx, built.env.User)
	if err != nil {
		return err
	}
	if refusal := owner.CheckOffered(tool, user); refusal != nil {
		return refusal
	}
	result, err := runRead(ctx, handler, user, arguments)
	if errors.Is(err, schemas.CodeProfileMissing) {
		err = fmt.Errorf("%w\nRun `%s profile set --place NAME`, or give --timezone ZONE and --location LAT,LON", err, p.name)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return screen.WriteIndentedJSON(p.stdout, result)
}

// read returns the first agent that has the tool, which must be a read.
func (a *agents) read(tool string) (*agent.Compiled, *agent.Handler, error) {
	var reads []string
	for _, compiled := range a.all {
		switch handler, refusal := compiled.Handler(tool, schemas.KindRead); {
		case refusal == nil:
			return compiled, handler, nil
		case refusal.Code != schemas.CodeUnknownTool:
			return nil, nil, fmt.Errorf("%s is a write, and call runs only reads: ask for it in a chat, where you can approve it", tool)
		}
		reads = append(reads, toolNames(compiled, schemas.KindRead)...)
	}
	return nil, nil, fmt.Errorf("there is no tool %q: choose from %s", tool, strings.Join(reads, ", "))
}

// runRead gives up at the tool's timeout, even if the tool does not.
func runRead(ctx context.Context, handler *agent.Handler, user agent.User, arguments string) (json.RawMessage, error) {
	bound, refusal := handler.Parameters.Bind(arguments, user)
	if len(bound.Ignored) > 0 {
		slog.Warn("trusted fields come from the profile, such as --timezone and --location, so these were ignored", "fields", bound.Ignored)
	}
	if refusal != nil {
		return nil, refusal
	}
	ctx, stop := context.WithTimeout(ctx, handler.Spec.Timeout)
	defer stop()
	var result json.RawMessage
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = handler.Read(ctx, user, bound.Arguments)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, fmt.Errorf("no result within the tool's timeout of %s", handler.Spec.Timeout)
	}
}
