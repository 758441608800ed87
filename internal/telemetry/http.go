package telemetry

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/felixge/httpsnoop"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
)

// Paths and queries hold conversation keys, user names and API keys, so no span has a URL. That
// is why these are not otelhttp's.

// Serve answers a request within a span that continues the caller's trace. It needs a Tracer.
func (h *Hooks) Serve(mux http.Handler, w http.ResponseWriter, r *http.Request) {
	method := methodOf(r)
	ctx, span := h.Tracer.Start(within(r.Context(), r.Header.Get(parentHeader)), method,
		trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(semconv.HTTPRequestMethodKey.String(method)))
	defer span.End()
	r = r.WithContext(ctx)
	status := httpsnoop.CaptureMetrics(mux, w, r).Code
	if start := strings.IndexByte(r.Pattern, '/'); start >= 0 {
		span.SetName(method + " " + r.Pattern[start:])
		span.SetAttributes(semconv.HTTPRoute(r.Pattern[start:]))
	}
	noteStatus(span, status, http.StatusInternalServerError)
}

// Transport adds a span and a traceparent to each request that is made within a span.
type Transport struct{ Base http.RoundTripper }

// RoundTrip implements http.RoundTripper. The span lasts until the response's body is closed.
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	parent := trace.SpanFromContext(r.Context())
	if !parent.SpanContext().IsValid() {
		return t.Base.RoundTrip(r)
	}
	method := methodOf(r)
	ctx, span := TracerOf(parent.TracerProvider()).Start(r.Context(), method, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(semconv.HTTPRequestMethodKey.String(method), semconv.ServerAddress(r.URL.Hostname())))
	if port, err := strconv.Atoi(r.URL.Port()); err == nil {
		span.SetAttributes(semconv.ServerPort(port))
	}
	r = r.Clone(ctx)
	r.Header.Set(parentHeader, traceparentOf(ctx))
	response, err := t.Base.RoundTrip(r)
	if err != nil {
		fail(span, KindOf(err))
		span.End()
		return nil, err
	}
	noteStatus(span, response.StatusCode, http.StatusBadRequest)
	if response.StatusCode == http.StatusSwitchingProtocols {
		span.End() // Its body must stay writable.
	} else {
		response.Body = spanBody{response.Body, span}
	}
	return response, nil
}

type spanBody struct {
	io.ReadCloser
	span trace.Span
}

func (b spanBody) Close() error {
	b.span.End()
	return b.ReadCloser.Close()
}

var knownMethods = []string{
	http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions, "PROPFIND", "REPORT",
}

func methodOf(r *http.Request) string {
	if slices.Contains(knownMethods, r.Method) {
		return r.Method
	}
	return "_OTHER"
}

func noteStatus(span trace.Span, status, lowestFailure int) {
	span.SetAttributes(semconv.HTTPResponseStatusCode(status))
	if status >= lowestFailure {
		fail(span, strconv.Itoa(status))
	}
}
