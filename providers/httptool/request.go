package httptool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

// MaxURLBytes limits a URL with its arguments filled in.
const MaxURLBytes = 8 << 10

// Request is a template of an HTTP request. A parameter, header or field of the body that is
// one placeholder is left out when that has no value.
type Request struct {
	// Method defaults to GET.
	Method string
	// URL may have placeholders in its path and in the values of its query.
	URL string
	// Query and Form repeat a parameter whose value is a list.
	Query, Headers, Form map[string]string
	// Body is JSON whose strings are templates. One that is a single placeholder keeps the type
	// of its value.
	Body json.RawMessage
}

func (r Request) method() string { return strings.ToUpper(cmp.Or(r.Method, http.MethodGet)) }

var (
	methodsWithBody = []string{http.MethodPost, http.MethodPut, http.MethodPatch}
	methods         = append([]string{http.MethodGet, http.MethodHead, http.MethodDelete}, methodsWithBody...)
)

// request is a [Request] that has been checked.
type request struct {
	method               string
	address              address
	query, headers, form fields
	// body is decoded JSON with a Template in place of each string, or nil.
	body any
	// used lists the names that the templates take.
	used []string
}

// fields are the templates of named values.
type fields map[string]toolspec.Template

// parser parses a request's templates, and notes what they use.
type parser struct {
	scope   toolspec.Scope
	secrets *toolspec.Secrets
	used    []string
}

func (c *compiled) compile(given Request, scope toolspec.Scope) (r *request, err error) {
	r, p := &request{method: given.method()}, &parser{scope: scope, secrets: c.secrets}
	switch hasBody := len(given.Body) > 0; {
	case !slices.Contains(methods, r.method):
		return nil, toolspec.Mistakef("method", "%q is not a method: use one of %s", given.Method, strings.Join(methods, ", "))
	case hasBody && len(given.Form) > 0:
		return nil, toolspec.Mistakef("form", "a request has a body or a form: remove one")
	case (hasBody || len(given.Form) > 0) && (r.method == http.MethodGet || r.method == http.MethodHead):
		return nil, toolspec.Mistakef("method", "a %s has no body: set method: POST, or use query", r.method)
	}
	if r.address, r.query, err = p.url(given.URL, c.PlainHTTP); err != nil {
		return nil, toolspec.At(err, "url")
	}
	r.headers, r.form = fields{}, fields{}
	if err := cmp.Or(
		toolspec.At(p.fields(r.query, given.Query), "query"),
		toolspec.At(p.fields(r.form, given.Form), "form"),
		toolspec.At(p.headers(r.headers, given.Headers), "headers"),
	); err != nil {
		return nil, err
	}
	if r.body, err = p.body(given.Body); err != nil {
		return nil, toolspec.At(err, "body")
	}
	r.used = p.used
	return r, nil
}

func (p *parser) template(name, text string) (toolspec.Template, error) {
	t, err := toolspec.Parse(text, p.scope, p.secrets)
	if err == nil && len(t.Paths) == 0 {
		p.secrets.Note(name, t.Literals[0])
	}
	p.used = append(p.used, t.Roots()...)
	return t, err
}

func (p *parser) fields(into fields, given map[string]string) (err error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if into[name], err = p.template(name, given[name]); err != nil {
			return toolspec.At(err, name)
		}
	}
	return nil
}

func (p *parser) headers(into fields, given map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		t, err := p.template(name, given[name])
		if err = cmp.Or(err, toolspec.CheckHeader(name, strings.Join(t.Literals, ""))); err != nil {
			return toolspec.At(err, name)
		}
		into[http.CanonicalHeaderKey(name)] = t
	}
	return nil
}

// carry finds a place for each argument that the request does not name.
func (r *request) carry(arguments []string) error {
	rest := fields{}
	for _, name := range arguments {
		if slices.Contains(r.used, name) {
			continue
		}
		if strings.Contains(name, ".") {
			return fmt.Errorf("the argument %q has a dot in its name: rename it, and give it this name in query or body", name)
		}
		if r.body != nil || len(r.form) > 0 {
			return fmt.Errorf("the argument %s is never sent: put \"{%[1]s}\" in the request, or remove the argument", name)
		}
		rest[name] = toolspec.Template{Literals: []string{"", ""}, Paths: []string{name}}
	}
	if slices.Contains(methodsWithBody, r.method) && r.body == nil && len(r.form) == 0 {
		body := map[string]any{}
		for name, t := range rest {
			body[name] = t
		}
		r.body = body
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(rest)) {
		if _, taken := r.query[name]; taken {
			return fmt.Errorf("the argument %s would replace the query's parameter of that name: rename it, or name it in the request", name)
		}
	}
	maps.Copy(r.query, rest)
	return nil
}

// build fills in the values. If they do not fit, its error is a refusal.
func (r *request) build(ctx context.Context, values toolspec.Values) (*http.Request, error) {
	built, err := r.fill(ctx, values)
	if err != nil {
		return nil, agent.Refuse(schemas.CodeInvalidArguments, "The request cannot be made: %v.", err)
	}
	return built, nil
}

func (r *request) fill(ctx context.Context, values toolspec.Values) (*http.Request, error) {
	target, pathErr := r.address.fill(values)
	query, queryErr := r.query.fill(values)
	headers, headersErr := r.headers.fill(values)
	body, contentType, bodyErr := r.fillBody(values)
	if err := cmp.Or(pathErr, queryErr, headersErr, bodyErr); err != nil {
		return nil, err
	}
	if target.RawQuery = query.Encode(); len(target.String()) > MaxURLBytes {
		return nil, fmt.Errorf("its URL would be over the limit of %d bytes", MaxURLBytes)
	}
	built, err := http.NewRequestWithContext(ctx, r.method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	built.Header.Set("Accept", "application/json, */*;q=0.5")
	if contentType != "" {
		built.Header.Set("Content-Type", contentType)
	}
	for name, items := range headers {
		if err := toolspec.CheckHeader(name, strings.Join(items, "")); err != nil {
			return nil, err
		}
		built.Header[name] = items
	}
	return built, nil
}

func (f fields) fill(values toolspec.Values) (url.Values, error) {
	filled := url.Values{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		value, err := fillValue(f[name], values)
		if err != nil {
			return nil, err
		}
		items, isList := value.([]any)
		if !isList && value != nil {
			items = []any{value}
		}
		for _, item := range items {
			filled.Add(name, toolspec.Text(item))
		}
	}
	return filled, nil
}

// fillValue keeps the type of a lone placeholder's value, which may be nil.
func fillValue(t toolspec.Template, values toolspec.Values) (any, error) {
	if path := t.Only(); path != "" {
		return values.Get(path), nil
	}
	return t.Render(values)
}
