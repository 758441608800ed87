// Package agent is what a user of assent writes: an [Agent], its [Model], and tools made with
// [Read] and [Write]. It knows nothing of Temporal.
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

type (
	// User is the authenticated owner of a conversation.
	User = schemas.User
	// Profile is what the application knows about a user, by name.
	Profile = schemas.Profile
	// Budget bounds what one turn may do.
	Budget = schemas.Budget
)

// Agent is a model with a prompt and tools.
type Agent struct {
	// Name is how conversations choose the agent: letters, digits, "_" and "-".
	Name string
	// Prompt is the system prompt. assent adds its rules on writes after it.
	Prompt string
	Model  Model
	Tools  []Tool
	// Policies name the writes that need no confirmation.
	Policies []Policy
	Budget   Budget
	// ContextTokens is the size of the model's context window. Older messages are summarised
	// before it fills. The default is 100,000.
	ContextTokens int
	// Profile, if set, returns what the application has stored about a user. It runs before each
	// model call and tool. Values sent with the message take precedence.
	Profile func(context.Context, User) (Profile, error)
}

// Policy lets a write happen without the user's confirmation. The trace names it in place of
// an approval.
type Policy struct {
	Name string
	Tool string
	// When, if set, limits the policy to the calls for which it returns true. It receives the
	// final arguments.
	When func(user User, arguments json.RawMessage) bool
}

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
	switch b := c.Budget; {
	case !validName.MatchString(c.Name):
		return errInvalidName
	case c.Model == nil:
		return errors.New("Model is not set")
	case len(c.Tools) > maxTools:
		return fmt.Errorf("it has %d tools; the limit is %d", len(c.Tools), maxTools)
	case b.Steps < 0 || b.ParallelCalls < 0 || b.Corrections < 0 || b.Time < 0 || c.ContextTokens < 0:
		return errors.New("Budget and ContextTokens must not be negative; zero takes the default")
	}
	for _, tool := range c.Tools {
		if err := c.add(tool); err != nil {
			return err
		}
	}
	for _, policy := range c.Policies {
		if handler := c.handlers[policy.Tool]; policy.Name == "" || handler == nil || handler.Spec.Kind != schemas.KindWrite {
			return fmt.Errorf("policy %q for %q: a policy needs a name, and the name of one of the agent's writes", policy.Name, policy.Tool)
		}
	}
	settings, err := json.Marshal(c.Settings(User{}))
	if len(settings) > schemas.MaxSettingsBytes {
		return fmt.Errorf("the prompt and tool schemas are %d bytes; the limit is %d", len(settings), schemas.MaxSettingsBytes)
	}
	return err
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
		return nil, schemas.Errorf(schemas.CodeUnknownTool, "There is no tool %q. The tools are %v.", name, slices.Sorted(maps.Keys(c.handlers)))
	case handler.Spec.Kind != kind:
		return nil, schemas.Errorf(schemas.CodeNotRun, "%s is a %s, and cannot be run as a %s.", name, handler.Spec.Kind, kind)
	}
	return handler, nil
}

// Settings returns the configuration for a model call on the user's behalf.
func (c *Compiled) Settings(user User) schemas.Settings {
	return schemas.Settings{
		Agent:    c.Name,
		Model:    c.Model.Name(),
		Prompt:   systemPrompt(c.Prompt, c.specs),
		Tools:    c.specs,
		Budget:   c.Budget.WithDefaults(),
		Timezone: user.Profile[schemas.ProfileTimezone],
	}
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
