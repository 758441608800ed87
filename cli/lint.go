package cli

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/declared"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemalint"
	"github.com/assent/assent/schemas"
)

const maxToolFileBytes = 4 << 20

func (p *program) lintCommand() *cobra.Command {
	var agentName string
	cmd := p.command(&cobra.Command{
		Use:   "lint [FILE]",
		Short: "Say how to improve the agents' tools, or those in a JSON array of OpenAI-style tools",
		Args:  cobra.RangeArgs(0, 1),
	}, func(ctx context.Context, _ []string) error { return p.lintAgents(ctx, agentName) })
	cmd.Flags().StringVar(&agentName, "agent", "", "check only the agent of this `NAME`")
	withSettings := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			return p.lintFile(args[0])
		}
		return withSettings(cmd, args)
	}
	return cmd
}

func (p *program) lintFile(path string) error {
	if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("FILE is a JSON array of tools. For the agents of a settings file, run `%s lint --config %s`", p.name, path)
	}
	content, err := readText(path, maxToolFileBytes)
	if err != nil {
		return err
	}
	tools, err := schemalint.ParseTools(content)
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	var findings []string
	for _, finding := range schemalint.Check(tools...) {
		findings = append(findings, finding.String())
	}
	return p.reportLint(len(tools), findings)
}

func (p *program) lintAgents(ctx context.Context, agentName string) error {
	defer logTo(p.stderr, slog.LevelWarn)()
	built, err := p.buildNamed(ctx, agentName)
	if err != nil {
		return err
	}
	defer built.close()
	var findings []string
	checked := 0
	for _, compiled := range built.all {
		compiled.Offers = nil // Every tool is checked, whomever it is offered to.
		tools := compiled.Settings(agent.User{}).Tools
		checked += len(tools)
		findings = append(findings, lintAgent(fileOf(ctx), compiled.Name, tools)...)
	}
	return p.reportLint(checked, findings)
}

// lintAgent starts each finding with its line in the file or, if it is not there, with the agent.
func lintAgent(file *settingsFile, name string, tools []schemas.ToolSpec) (findings []string) {
	for _, finding := range schemalint.Check(tools...) {
		where := name
		if file != nil {
			if i := slices.IndexFunc(file.agents, func(a declared.Agent) bool { return a.Name == name }); i >= 0 {
				where = fmt.Sprintf("%s:%d", file.path, file.agents[i].Line(finding))
			}
		}
		findings = append(findings, where+": "+finding.String())
	}
	return findings
}

func (p *program) reportLint(tools int, findings []string) error {
	for _, line := range append(findings, fmt.Sprintf("Tools checked: %d. Findings: %d.", tools, len(findings))) {
		if _, err := fmt.Fprintln(p.stdout, screen.OneLine(line)); err != nil {
			return err
		}
	}
	if len(findings) > 0 {
		return errReported
	}
	return nil
}
