package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/assent/assent/schemas"
)

// maxTools is the most that OpenAI accepts in a request.
const maxTools = 128

// Compiled is an agent whose configuration has been checked.
type Compiled struct {
	Agent
	handlers map[string]*Handler
	specs    []schemas.ToolSpec
}

// Compile checks the agent and derives its tools' schemas. A worker does this once, at start.
func (a Agent) Compile() (*Compiled, error) {
	compiled := &Compiled{Agent: a, handlers: map[string]*Handler{}}
	if err := compiled.check(); err != nil {
		return nil, fmt.Errorf("agent %q: %w", a.Name, err)
	}
	return compiled, nil
}

func (c *Compiled) check() error {
	switch {
	case !schemas.IsName(c.Name):
		return errInvalidName
	case c.Model == nil:
		return errors.New("Model is not set")
	case len(c.Tools) > maxTools:
		return fmt.Errorf("it has %d tools; the limit is %d", len(c.Tools), maxTools)
	case !c.Budget.Valid() || c.ContextTokens < 0:
		return errors.New("Budget and ContextTokens must not be negative; zero takes the default")
	}
	for _, tool := range c.Tools {
		if err := c.add(tool); err != nil {
			return err
		}
	}
	if err := errors.Join(c.checkPricesAndListeners(), c.checkConcurrency()); err != nil {
		return err
	}
	for _, policy := range c.Policies {
		if handler := c.handlers[policy.Tool]; policy.Name == "" || handler == nil || handler.Spec.Kind != schemas.KindWrite {
			return fmt.Errorf("policy %q for %q: a policy needs a name, and the name of one of the agent's writes", policy.Name, policy.Tool)
		}
	}
	settings, err := json.Marshal(c.settings(c.specs))
	if len(settings) > schemas.MaxSettingsBytes {
		return fmt.Errorf("the prompt and tool schemas are %d bytes; the limit is %d", len(settings), schemas.MaxSettingsBytes)
	}
	return err
}

func (c *Compiled) checkPricesAndListeners() error {
	for model, price := range c.Prices {
		if valid := min(price.Input, price.Cached, price.Output) >= 0 && max(price.Input, price.Cached, price.Output) < 1e9; !valid {
			return fmt.Errorf("the price of %q must be from 0 to a billion", model)
		}
	}
	for i, listener := range c.Listeners {
		if listener.Name == "" || listener.Notify == nil || slices.ContainsFunc(c.Listeners[:i], func(l Listener) bool { return l.Name == listener.Name }) {
			return fmt.Errorf("listener %d needs a Notify, and a Name of its own", i+1)
		}
	}
	return nil
}

func (c *Compiled) checkConcurrency() error {
	if min(c.Concurrency.Model, c.Concurrency.Tool) < 0 {
		return errors.New("Concurrency must not be negative; zero takes the default")
	}
	for tool, limit := range c.Concurrency.Tools {
		if limit < 0 || c.handlers[tool] == nil {
			return fmt.Errorf("Concurrency.Tools[%q] needs the name of one of the agent's tools, and a limit that is not negative", tool)
		}
	}
	return nil
}

func (c *Compiled) add(tool Tool) error {
	if tool == nil {
		return errors.New("Tools holds a nil tool")
	}
	handler, err := tool.Handler()
	if err != nil {
		return err
	}
	if c.handlers[handler.Spec.Name] != nil {
		return fmt.Errorf("two tools are named %q", handler.Spec.Name)
	}
	c.handlers[handler.Spec.Name] = handler
	c.specs = append(c.specs, handler.Spec)
	return nil
}

// Handler returns the tool of that name and kind, or an error that lists the tools.
func (c *Compiled) Handler(name string, kind schemas.ToolKind) (*Handler, *schemas.Error) {
	handler := c.handlers[name]
	switch {
	case handler == nil:
		return nil, unknownTool(name, c.specs)
	case handler.Spec.Kind != kind:
		return nil, schemas.Errorf(schemas.CodeNotRun, "%s is a %s, and cannot be run as a %s.", name, handler.Spec.Kind, kind)
	}
	return handler, nil
}

// CheckOffered returns an error unless the model has that tool for the user.
func (c *Compiled) CheckOffered(name string, user User) *schemas.Error {
	offered := c.offered(user)
	if slices.ContainsFunc(offered, func(spec schemas.ToolSpec) bool { return spec.Name == name }) {
		return nil
	}
	return unknownTool(name, offered)
}

func unknownTool(name string, tools []schemas.ToolSpec) *schemas.Error {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return schemas.Errorf(schemas.CodeUnknownTool, "There is no tool %q. The tools are %v.", name, names)
}

func (c *Compiled) offered(user User) []schemas.ToolSpec {
	if c.Offers == nil {
		return c.specs
	}
	return slices.DeleteFunc(slices.Clone(c.specs), func(spec schemas.ToolSpec) bool {
		offers, _ := guard(func() (bool, error) { return c.Offers(user, spec.Name), nil }) // A panic offers nothing.
		return !offers
	})
}

// Settings returns the configuration for a model call on the user's behalf.
func (c *Compiled) Settings(user User) schemas.Settings {
	settings := c.settings(c.offered(user))
	settings.Timezone = user.Profile[schemas.ProfileTimezone]
	return settings
}

func (c *Compiled) settings(tools []schemas.ToolSpec) schemas.Settings {
	settings := schemas.Settings{Agent: c.Name, Model: c.Model.Name(), Prompt: systemPrompt(c.Prompt, tools), Tools: tools, Budget: c.Budget.WithDefaults()}
	for _, listener := range c.Listeners {
		settings.Listeners = append(settings.Listeners, listener.Name)
	}
	return settings
}

// WithProfile returns the user with their stored profile filled in.
func (c *Compiled) WithProfile(ctx context.Context, user User) (User, error) {
	if c.Profile == nil {
		return user, nil
	}
	stored, err := guard(func() (Profile, error) { return c.Profile(ctx, user) })
	if err != nil {
		return user, fmt.Errorf("load the user's profile: %w", err)
	}
	merged := Profile{}
	maps.Copy(merged, stored)
	maps.Copy(merged, user.Profile)
	user.Profile = merged
	return user, nil
}

// PolicyFor returns the name of the first policy that covers a write, or "".
func (c *Compiled) PolicyFor(tool string, user User, arguments json.RawMessage) string {
	for _, policy := range c.Policies {
		if policy.Tool != tool {
			continue
		}
		// A policy that panics covers nothing.
		if covers, _ := guard(func() (bool, error) { return policy.When == nil || policy.When(user, arguments), nil }); covers {
			return policy.Name
		}
	}
	return ""
}
