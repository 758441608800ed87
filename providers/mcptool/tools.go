package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

// MaxListedTools limits how many tools a server may list.
const MaxListedTools = 2000

// unfitInName is what MCP allows in a name, and model providers do not.
var unfitInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func (s *Server) listTools(ctx context.Context) error {
	listed, err := s.list(ctx)
	if err != nil && s.config.URL != "" {
		return toolspec.At(err, "url")
	} else if err != nil {
		if s.config.Env["PATH"] == "" {
			err = fmt.Errorf("%w\nThe program gets only the variables in env. If it needs PATH, add PATH: ${PATH}", err)
		}
		return toolspec.At(err, "command")
	}
	offered, err := s.config.choose(slices.Sorted(maps.Keys(listed)))
	if err != nil {
		return err
	}
	for _, name := range offered {
		tool, err := s.adopt(listed[name])
		if err == nil {
			_, err = tool.Handler()
		}
		if _, configured := errors.AsType[*toolspec.Mistake](err); err != nil && !configured {
			err = fmt.Errorf("%w\nLeave it out, by listing the tools to offer in reads and writes", s.secrets.HideError(err))
		}
		if err != nil {
			return toolspec.At(err, "tools", name)
		}
		s.tools = append(s.tools, tool)
	}
	return nil
}

func (s *Server) list(ctx context.Context) (map[string]*mcp.Tool, error) {
	c, err := s.live(ctx)
	if err != nil {
		return nil, err
	}
	listed := map[string]*mcp.Tool{}
	for tool, err := range c.session.Tools(ctx, nil) {
		if err != nil {
			return nil, s.failure(c, err)
		}
		if listed[tool.Name] = tool; len(listed) > MaxListedTools {
			return nil, fmt.Errorf("%s lists more than the limit of %d tools", s.config.Name, MaxListedTools)
		}
	}
	return listed, nil
}

// choose returns the names to offer, out of those that the server has.
func (c Config) choose(names []string) ([]string, error) {
	offered := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return c.Writes != nil && !slices.Contains(c.Writes, name) && !slices.Contains(c.Reads, name)
	})
	if i := slices.IndexFunc(c.Writes, func(name string) bool { return slices.Contains(c.Reads, name) }); i >= 0 {
		return nil, toolspec.Mistakef("writes", "%s is listed as a read too: remove one", c.Writes[i])
	}
	return offered, cmp.Or(
		toolspec.At(among(c.Reads, names), "reads"),
		toolspec.At(among(c.Writes, names), "writes"),
		toolspec.At(among(slices.Sorted(maps.Keys(c.Tools)), offered), "tools"),
	)
}

func among(given, names []string) error {
	for _, name := range given {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no tool %q: choose from %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

func (s *Server) adopt(listed *mcp.Tool) (agent.Tool, error) {
	options := s.config.Tools[listed.Name]
	schema := s.secrets.HideIn(listed.InputSchema)
	// A misspelt trusted field would leave the real one to the model.
	for _, field := range slices.Sorted(maps.Keys(options.Trusted)) {
		if properties, _ := toolspec.Dig(schema, "properties").(map[string]any); properties[field] == nil {
			return nil, toolspec.At(toolspec.Scope(slices.Sorted(maps.Keys(properties))).Check(field), "trusted", field)
		}
	}
	parameters, err := toolspec.NewParameters(toolspec.Encode(schema), options.Trusted)
	if err != nil {
		return nil, err
	}
	c := caller{server: s, tool: listed.Name}
	if c.tag, err = options.Tags.Compile(parameters.Names); err != nil {
		return nil, err
	}
	name := s.config.Prefix + unfitInName.ReplaceAllString(listed.Name, "_")
	description := cmp.Or(options.Description, s.secrets.Hide(cmp.Or(listed.Description, listed.Title)), name)
	if slices.Contains(s.config.Reads, listed.Name) {
		if options.Consent != (toolspec.Consent{}) {
			return nil, toolspec.At(errors.New("it is listed as a read, yet has settings of a write, such as summary: remove one or the other"))
		}
		// Slow, since a first try that is cut short would go on running in the server.
		return agent.ReadTool[toolspec.Values, any]{
			Name: name, Description: description, Schema: parameters.Schema, Trusted: options.Trusted, Timeout: s.config.Timeout, Slow: true, Run: c.read,
		}, nil
	}
	c.wording, err = options.Compile(name, parameters.Names)
	return agent.Write[toolspec.Values, any]{
		Name: name, Description: description, Schema: parameters.Schema, Trusted: options.Trusted, Timeout: s.config.Timeout,
		Version:      schemas.Digest(listed.Name, string(parameters.Schema), s.config.URL, s.config.Dir, schemas.Digest(s.config.Command...))[:12],
		ExpiresAfter: options.ExpiresAfter, Propose: c.propose, Execute: c.execute, Receipt: c.receipt,
	}, err
}
