// Package web serves the chat pages. They read through [starter], and act only through the JSON API.
package web

import (
	"net/http"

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
	// Demo labels every page: the model and the forecast are stand-ins.
	Demo bool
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

// New returns the handler of every path outside the API.
func New(config Config) (http.Handler, error) {
	return http.NewServeMux(), nil
}
