// Package web serves the chat pages and the staff's pages. They read through [starter], and act only through the JSON API.
package web

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/starter"
)

// Config is what the pages need.
type Config struct {
	Client *starter.Client
	Auth   auth.Authenticator
	// Agents are those that a new conversation can choose from. The first is the default.
	Agents []Agent
	// Demo labels every page: the model and the data are stand-ins.
	Demo bool
	// Logger receives failures that a page does not spell out. The default is slog.Default.
	Logger *slog.Logger
}

// Agent is how the pages present an agent.
type Agent struct {
	// Name is that of the worker's agent.
	Name string
	// Suggestion, if set, is a first message that an empty conversation offers.
	Suggestion string
	// Views draw pictures above each proposal, and at the end of a turn that has none.
	Views []schemas.View
}

// site is a checked Config.
type site struct{ Config }

// New returns the handler of every path outside the API. Mount it beside the API and behind
// [http.CrossOriginProtection], as package server does.
func New(config Config) (http.Handler, error) {
	if err := config.check(); err != nil {
		return nil, fmt.Errorf("web: %w", err)
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	s := &site{config}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{name}", serveAsset)
	mux.HandleFunc("GET /signin", s.signInPage)
	mux.HandleFunc("POST /session", s.signIn)
	mux.HandleFunc("DELETE /session", signOut)
	mux.Handle("GET /session", s.private(confirmSession))
	mux.Handle("GET /{$}", s.private(startConversation))
	mux.Handle("GET /conversations", s.private(s.moreConversations))
	mux.Handle("GET /c/{key}", s.private(s.chatPage))
	mux.Handle("GET /c/{key}/earlier", s.private(s.earlierTurns))
	mux.Handle("GET /c/{key}/stream", s.private(s.stream))
	mux.Handle("GET "+reviewPath, s.forStaff(s.searchPage))
	mux.Handle("GET "+resultsPath, s.forStaff(s.moreResults))
	mux.Handle("GET "+inboxPath, s.forStaff(s.inboxPage))
	mux.Handle("GET "+inboxPath+"/{queue}", s.forStaff(s.moreOfQueue))
	mux.Handle("GET "+timelinePath, s.forStaff(s.timelinePage))
	mux.Handle("GET "+earlierPath, s.forStaff(s.earlierTimeline))
	mux.Handle("GET "+sentPath, s.forStaff(s.sentToModel))
	mux.HandleFunc("/", s.notFound)
	return withSafeHeaders(mux), nil
}

func (c Config) check() error {
	if c.Client == nil || c.Auth == nil || len(c.Agents) == 0 {
		return errors.New("set Client, Auth and at least one of Agents")
	}
	for i, a := range c.Agents {
		if a.Name == "" || slices.ContainsFunc(c.Agents[:i], named(a.Name)) {
			return fmt.Errorf("Agents[%d] is named %q: give each agent its own name, the one that the worker knows", i, a.Name)
		}
	}
	return nil
}

func named(name string) func(Agent) bool { return func(a Agent) bool { return a.Name == name } }

// agent returns the default for no name, and an agent with no views for one that is not configured.
func (s *site) agent(name string) Agent {
	name = cmp.Or(name, s.Agents[0].Name)
	if i := slices.IndexFunc(s.Agents, named(name)); i >= 0 {
		return s.Agents[i]
	}
	return Agent{Name: name}
}
