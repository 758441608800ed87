// Package httptool makes an agent's tool from a JSON Schema and an HTTP request.
//
// Text in a request is a template. {name} is an argument, and ${NAME} a variable of the
// environment, which is kept out of results and errors. An argument can never choose the host,
// or leave its place in the URL, a header or the body. No redirect is followed.
package httptool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

// Tool is an [agent.Tool] that makes one request.
type Tool struct {
	Name        string
	Description string
	// Kind defaults to a read for GET and HEAD, and to a write for any other method.
	Kind schemas.ToolKind
	// Parameters is the JSON Schema of the arguments.
	Parameters json.RawMessage
	// Trusted maps arguments that the model may not choose to their sources: user_id, tenant or
	// a key of the user's profile.
	Trusted map[string]string
	// Request takes the arguments that it does not name in its query or, for POST, PUT and PATCH
	// with no Body or Form, as a JSON object.
	Request Request
	// PlainHTTP allows http:// to other machines.
	PlainHTTP bool
	// Timeout and Slow are as for [agent.ReadTool].
	Timeout time.Duration
	Slow    bool
	// Tags may use {@reply.field} in a read, and {@check.field} in a write.
	Tags toolspec.Tags

	// Write must be empty in a read.
	Write
}

// compiled is what reads and writes have in common.
type compiled struct {
	Tool
	parameters toolspec.Parameters
	secrets    *toolspec.Secrets
	client     *http.Client
}

// Handler implements [agent.Tool]. It reads the environment. An error in one field is
// a [*toolspec.Mistake].
func (t Tool) Handler() (*agent.Handler, error) {
	parameters, err := toolspec.NewParameters(t.Parameters, t.Trusted)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(t.Description) == "" {
		return nil, toolspec.Mistakef("description", "it is missing: say when to call the tool and what it returns")
	}
	t.Timeout = cmp.Or(t.Timeout, remote.Timeout)
	c := &compiled{Tool: t, parameters: parameters, secrets: new(toolspec.Secrets), client: remote.Client(&http.Client{Timeout: t.Timeout})}
	switch method := t.Request.method(); {
	case t.Kind == schemas.KindRead, t.Kind == "" && (method == http.MethodGet || method == http.MethodHead):
		return c.read()
	case t.Kind == schemas.KindWrite, t.Kind == "":
		return c.write()
	}
	return nil, toolspec.Mistakef("kind", "%q is not a kind: use read or write", t.Kind)
}

func (c *compiled) read() (*agent.Handler, error) {
	if !reflect.ValueOf(c.Write).IsZero() {
		return nil, toolspec.Mistakef("request", "this is a read, yet the tool has settings of a write, such as summary or lookup: set the method, or kind: write")
	}
	request, err := c.compile(c.Request, c.parameters.Names)
	if err == nil {
		err = request.carry(c.parameters.Names)
	}
	if err != nil {
		return nil, toolspec.At(err, "request")
	}
	tag, err := c.Tags.Compile(c.parameters.Names.With(toolspec.Reply))
	if err != nil {
		return nil, err
	}
	return agent.ReadTool[toolspec.Values, json.RawMessage]{
		Name: c.Name, Description: c.Description, Schema: c.parameters.Schema, Trusted: c.Trusted, Timeout: c.Timeout, Slow: c.Slow,
		Run: func(ctx context.Context, _ agent.User, arguments toolspec.Values) (json.RawMessage, error) {
			body, err := c.fetch(ctx, request, arguments)
			if err != nil {
				return nil, err
			}
			tag(ctx, arguments.With(toolspec.Reply, body))
			return toolspec.Encode(body), nil
		},
	}.Handler()
}

// fetch makes a request that changes nothing. What the model could put right is a refusal, and
// the rest a fault, which is retried.
func (c *compiled) fetch(ctx context.Context, template *request, values toolspec.Values) (any, error) {
	request, err := template.build(ctx, values)
	if err != nil {
		return nil, err
	}
	r, err := c.send(c.client, request)
	switch {
	case err != nil:
		return nil, err
	case r.declined() && r.status != http.StatusUnauthorized && r.status != http.StatusTooManyRequests:
		return nil, r.refusal()
	case !r.succeeded():
		return nil, r.fault()
	case errors.Is(r.unread, errTooLarge):
		return nil, agent.Refuse(schemas.CodeResultTooLarge, "The reply is over the limit of %d bytes. Ask for less.", MaxReplyBytes)
	}
	return r.result(), r.unread
}
