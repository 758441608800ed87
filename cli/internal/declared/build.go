package declared

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/mcptool"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

// builder gathers an agent's tools.
type builder struct {
	Agent
	tools    []agent.Tool
	handlers map[string]*agent.Handler
	servers  []*mcptool.Server
}

// Build reads the environment and connects to the MCP servers, whose programs run in dir.
// The caller closes the servers, also after an error.
func (a Agent) Build(ctx context.Context, dir string, model agent.Model) (agent.Agent, []*mcptool.Server, error) {
	b := &builder{Agent: a, handlers: map[string]*agent.Handler{}}
	built, err := b.build(ctx, dir, model)
	if err != nil {
		err = a.Locate(err)
	}
	return built, b.servers, err
}

func (b *builder) build(ctx context.Context, dir string, model agent.Model) (agent.Agent, error) {
	built := agent.Agent{
		Name: b.Name, Prompt: strings.TrimSpace(b.Prompt), Model: model, ContextTokens: b.ContextTokens,
		Budget: b.Budget, Prices: b.Prices, Concurrency: b.Concurrency,
	}
	for _, name := range b.names("tools") {
		tool := b.Tools[name]
		tool.Name = name
		if err := b.add(tool); err != nil {
			return built, toolspec.At(err, "tools", name)
		}
	}
	for _, name := range b.names("mcp") {
		if err := b.connect(ctx, name, dir); err != nil {
			return built, toolspec.At(err, "mcp", name)
		}
	}
	for _, name := range b.names("policies") {
		policy, err := b.policy(name)
		if err != nil {
			return built, toolspec.At(err, "policies", name)
		}
		built.Policies = append(built.Policies, policy)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Concurrency.Tools)) {
		if b.handlers[name] == nil {
			return built, toolspec.At(fmt.Errorf("there is no such tool: choose from %v", slices.Sorted(maps.Keys(b.handlers))), "concurrency", "tools", name)
		}
	}
	built.Tools = b.tools
	_, err := built.Compile()
	return built, err
}

func (b *builder) add(tool agent.Tool) error {
	handler, err := tool.Handler()
	if err != nil {
		return err
	}
	if b.handlers[handler.Spec.Name] != nil {
		return fmt.Errorf("another tool is named %s: give this server a prefix", handler.Spec.Name)
	}
	b.handlers[handler.Spec.Name], b.tools = handler, append(b.tools, tool)
	return nil
}

func (b *builder) connect(ctx context.Context, name, dir string) error {
	config := b.MCP[name]
	if config.Name = name; !filepath.IsAbs(config.Dir) {
		config.Dir = filepath.Join(dir, config.Dir)
	}
	server, err := mcptool.Connect(ctx, config)
	if err != nil {
		return err
	}
	b.servers = append(b.servers, server)
	for _, tool := range server.Tools() {
		if err := b.add(tool); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) policy(name string) (agent.Policy, error) {
	given := b.Policies[name]
	policy := agent.Policy{Name: name, Tool: given.Tool}
	writes := slices.DeleteFunc(slices.Sorted(maps.Keys(b.handlers)), func(tool string) bool { return b.handlers[tool].Spec.Kind != schemas.KindWrite })
	if !slices.Contains(writes, given.Tool) {
		return policy, toolspec.Mistakef("tool", "%q is not a tool that writes: choose from %v", given.Tool, writes)
	}
	if given.When == nil {
		return policy, nil
	}
	policy.When = func(_ agent.User, arguments json.RawMessage) bool {
		values, err := toolspec.Decode(arguments)
		return err == nil && given.When.Holds(values)
	}
	return policy, toolspec.At(given.When.CheckIn(b.handlers[given.Tool].Parameters.Names()), "when")
}
