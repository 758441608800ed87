package httptool

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

// Names that a write's templates have, beside the arguments.
const (
	operationID = "@operation"
	pendingID   = "@pending"
	checkReply  = "@check"
)

// Write is the part of a [Tool] that only a write has. Its requests may use {@operation}, the id
// of the approved write.
type Write struct {
	toolspec.Consent
	// Check is a request that changes nothing, made before the user is asked and again before
	// the write. Unless it succeeds, there is no write. The summary may use {@check.field}.
	Check *Request
	// IdempotencyHeader is the header that carries the operation's id, such as Idempotency-Key.
	IdempotencyHeader string
	// DedupesFor and PendingFor are as for [agent.Write].
	DedupesFor, PendingFor time.Duration
	Lookup                 *Lookup
	// DoneWhen, PendingWhen and FailedWhen test the body of a 2xx reply to the write or its
	// lookup. With DoneWhen set, a reply that meets none of them leaves the outcome unknown.
	DoneWhen, PendingWhen, FailedWhen toolspec.Condition
	// PendingID is the path, in a pending reply, of the server's own id. A lookup has it as {@pending}.
	PendingID string
}

// writer is a write that has been checked.
type writer struct {
	*compiled
	request, check, lookup *request
	wording                toolspec.Wording
	tag                    func(context.Context, toolspec.Values)
}

// sendsOnce opens a connection for each request, over HTTP/1. Go's transport sends a request again
// by itself if a reused connection drops and there is an Idempotency-Key, or if an HTTP/2 stream is reset.
var sendsOnce = func() *http.Transport {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(true)
	return transport
}()

func (c *compiled) write() (*agent.Handler, error) {
	w := &writer{compiled: c}
	for _, step := range []func() error{w.compileRequest, w.compileCheck, w.compileLookup, w.checkOutcomes} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	tool := agent.Write[toolspec.Values, any]{
		Name: c.Name, Description: c.Description, Schema: c.parameters.Schema, Trusted: c.Trusted,
		Timeout: c.Timeout, DedupesFor: c.DedupesFor, PendingFor: c.PendingFor, ExpiresAfter: c.ExpiresAfter,
		Version: w.version(), Propose: w.propose, Execute: w.execute, Receipt: w.wording.Receipt,
	}
	if w.lookup != nil {
		tool.Lookup = w.lookUp
	}
	return tool.Handler()
}

// version changes with what would be sent, so that an approval never outlives the request it was given for.
func (w *writer) version() string {
	request, _ := json.Marshal(w.Request) // Its body has been checked.
	return schemas.Digest(string(request), w.IdempotencyHeader)[:12]
}

func (w *writer) compileRequest() (err error) {
	if w.request, err = w.compile(w.Request, w.parameters.Names.With(operationID)); err == nil {
		err = w.request.carry(w.parameters.Names)
	}
	if err != nil {
		return toolspec.At(err, "request")
	}
	if w.IdempotencyHeader != "" {
		return toolspec.At(toolspec.CheckHeader(w.IdempotencyHeader, ""), "idempotency-header")
	}
	return nil
}

func (w *writer) compileCheck() (err error) {
	var further []string
	if w.Check != nil {
		further = []string{checkReply}
		if w.check, err = w.companion(*w.Check, w.parameters.Names); err != nil {
			return toolspec.At(err, "check")
		}
	}
	if w.wording, err = w.Compile(w.Name, w.parameters.Names, further...); err != nil {
		return err
	}
	w.tag, err = w.Tags.Compile(w.parameters.Names.With(further...))
	return err
}

// companion compiles a check or a lookup. At the write's own origin, it has the write's headers
// too, but for those that carry the operation's id.
func (w *writer) companion(given Request, scope toolspec.Scope) (*request, error) {
	r, err := w.compile(given, scope)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodPost}, r.method) {
		return nil, toolspec.Mistakef("method", "this request needs no approval, so it must change nothing: use GET, or POST for a search")
	}
	if r.address.origin == w.request.address.origin {
		inherited := maps.Clone(w.request.headers)
		maps.DeleteFunc(inherited, func(_ string, t toolspec.Template) bool { return slices.Contains(t.Paths, operationID) })
		maps.Copy(inherited, r.headers)
		r.headers = inherited
	}
	return r, nil
}

func (w *writer) checkOutcomes() error {
	switch sendsID := w.IdempotencyHeader != "" || slices.Contains(w.request.used, operationID); {
	case w.DedupesFor > 0 && !sendsID:
		return toolspec.Mistakef("dedupes-for", "the server cannot drop a repeat without the operation's id: set idempotency-header, or put {%s} in the request", operationID)
	case w.lookup != nil && slices.Contains(w.lookup.used, operationID) && !sendsID:
		return toolspec.Mistakef("lookup", "the server is never told the id that this looks for: set idempotency-header, or put {%s} in the request", operationID)
	case w.DedupesFor > 0 && w.lookup == nil:
		return toolspec.Mistakef("dedupes-for", "a write is looked up before any retry: add a lookup")
	}
	return cmp.Or(
		toolspec.At(w.DoneWhen.Check(), "done-when"),
		toolspec.At(w.PendingWhen.Check(), "pending-when"),
		toolspec.At(w.FailedWhen.Check(), "failed-when"),
	)
}

func (w *writer) propose(ctx context.Context, _ agent.User, arguments toolspec.Values) (agent.Draft, error) {
	// The user is not asked about a request that could not be made.
	if _, err := w.request.build(ctx, arguments.With(operationID, schemas.Proposal{}.OperationID())); err != nil {
		return agent.Draft{}, err
	}
	further := toolspec.Values{}
	if w.check != nil {
		body, err := w.fetch(ctx, w.check, arguments)
		if err != nil {
			return agent.Draft{}, err
		}
		further[checkReply] = body
	}
	w.tag(ctx, arguments.With(checkReply, further[checkReply]))
	return w.wording.Draft(w.secrets.Hide(w.request.address.origin.Host), arguments, further)
}

func (w *writer) execute(ctx context.Context, operation agent.Operation, arguments toolspec.Values) (any, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := w.request.build(ctx, arguments.With(operationID, operation.ID))
	if err != nil {
		return nil, err
	}
	if w.IdempotencyHeader != "" {
		request.Header.Set(w.IdempotencyHeader, operation.ID)
	}
	r, err := w.send(remote.Client(&http.Client{Transport: sendsOnce, Timeout: w.Timeout}), request)
	switch {
	case err != nil && !connected.Load():
		return nil, agent.Refuse(toolspec.CodeUnreachable, "Nothing was sent: %v.", err)
	case err != nil:
		return nil, err
	case r.declined():
		return nil, r.refusal()
	}
	return w.outcome(r, operation)
}

// outcome judges a reply that was not declined. Only a plain success is done.
func (w *writer) outcome(r reply, operation agent.Operation) (any, error) {
	judgesBody := len(w.DoneWhen)+len(w.PendingWhen)+len(w.FailedWhen) > 0
	switch {
	case !r.succeeded():
		return nil, r.fault()
	case w.FailedWhen.Holds(r.body):
		return nil, r.refusal()
	case r.status == http.StatusAccepted && !w.DoneWhen.Holds(r.body), w.PendingWhen.Holds(r.body):
		if id := toolspec.Dig(r.body, w.PendingID); w.PendingID != "" && id != nil {
			return nil, agent.Pending(toolspec.Text(id))
		}
		return nil, agent.Pending(operation.ProviderID)
	// A web page is more likely a proxy's or a sign-in form than the server's result.
	case r.page, r.status == http.StatusMultiStatus, judgesBody && r.unread != nil, len(w.DoneWhen) > 0 && !w.DoneWhen.Holds(r.body):
		return nil, r.fault()
	}
	return r.result(), nil
}
