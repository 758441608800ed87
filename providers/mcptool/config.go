// Package mcptool gives an agent the tools of a Model Context Protocol server, over stdio or
// streamable HTTP.
//
// Each tool is a write, and needs approval, unless [Config.Reads] lists it: what a server says
// of its own tools is not trusted. The protocol has no idempotency key, so a write is sent once,
// and without a clear answer its outcome is unknown.
package mcptool

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/providers/toolspec"
)

// Config names a server and says how its tools are used. In Command, Env, URL and Headers,
// ${NAME} is a variable of the environment, which is kept out of results and errors.
type Config struct {
	// Name is what proposals and errors call the server.
	Name string

	// Command is a program and its arguments, run with no shell in Dir.
	Command []string
	Dir     string
	// Env is the program's whole environment. Most programs need PATH.
	Env map[string]string

	// URL, in place of Command, is a streamable HTTP endpoint. No redirect is followed.
	URL     string
	Headers map[string]string
	// PlainHTTP allows http:// to other machines.
	PlainHTTP bool

	// Reads lists the tools that change nothing, and so run without approval.
	Reads []string
	// Writes, if not nil, lists the only other tools to offer. By default all are offered.
	Writes []string
	// Refusals lists how the server's errors start when it has changed nothing, such as
	// "Access denied". Any other error from a write leaves its outcome unknown.
	Refusals []string
	// Prefix goes before each tool's name, to tell two servers' tools apart.
	Prefix string
	// Timeout bounds one call. The default is 30 seconds.
	Timeout time.Duration
	// Tools adjusts single tools, by the server's names for them.
	Tools map[string]Options
}

// Options adjusts one of a server's tools.
type Options struct {
	// Description replaces the server's.
	Description string
	// Trusted maps arguments that the model may not choose to their sources: user_id, tenant or
	// a key of the user's profile.
	Trusted map[string]string
	Tags    toolspec.Tags
	// Consent must be empty for a read.
	toolspec.Consent
}

// endpoint is a config with its variables filled in.
type endpoint struct {
	command, env []string
	dir          string
	url          *url.URL
	headers      http.Header
}

func (c Config) endpoint(secrets *toolspec.Secrets) (endpoint, error) {
	switch {
	case (len(c.Command) == 0) == (c.URL == ""):
		return endpoint{}, toolspec.Mistakef("command", "give either a command, as a list of words, or a url")
	case slices.Contains(c.Refusals, ""):
		return endpoint{}, toolspec.Mistakef("refusals", "an empty text would match every error: give the words that the error starts with")
	case c.URL == "" && len(c.Headers) > 0:
		return endpoint{}, toolspec.Mistakef("headers", "a command takes no headers: use env")
	case c.URL == "":
		return c.program(secrets)
	case len(c.Env) > 0:
		return endpoint{}, toolspec.Mistakef("env", "a url takes no environment: use headers")
	}
	return c.remote(secrets)
}

func (c Config) program(secrets *toolspec.Secrets) (endpoint, error) {
	e := endpoint{dir: c.Dir, env: []string{}} // Given nil, os/exec would pass on every variable.
	for _, word := range c.Command {
		expanded, err := secrets.Expand(word)
		if err != nil {
			return e, toolspec.At(err, "command")
		}
		e.command = append(e.command, expanded)
	}
	err := expandAll(secrets, c.Env, func(name, value string) error {
		e.env = append(e.env, name+"="+value)
		return nil
	})
	return e, toolspec.At(err, "env")
}

func (c Config) remote(secrets *toolspec.Secrets) (endpoint, error) {
	e := endpoint{headers: http.Header{}}
	address, err := secrets.Expand(c.URL)
	if err != nil {
		return e, toolspec.At(err, "url")
	}
	base, query, _ := strings.Cut(address, "?")
	if e.url, err = toolspec.ParseURL(base, c.PlainHTTP); err != nil {
		return e, toolspec.At(err, "url")
	}
	e.url.RawQuery = query
	for name, values := range e.url.Query() {
		secrets.Note(name, values[0])
	}
	err = expandAll(secrets, c.Headers, func(name, value string) error {
		e.headers.Set(name, value)
		return toolspec.CheckHeader(name, value)
	})
	return e, toolspec.At(err, "headers")
}

func expandAll(secrets *toolspec.Secrets, given map[string]string, take func(name, value string) error) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, err := secrets.Expand(given[name])
		if err == nil {
			secrets.Note(name, value)
			err = take(name, value)
		}
		if err != nil {
			return toolspec.At(err, name)
		}
	}
	return nil
}
