// Package telemetry makes the spans of a turn, and tells package observe what happens.
//
// Spans come from the server, the client and the activities. The workflow makes none, so a replay
// makes none. Nothing here is given a message, an argument, a user's name or an error's text.
package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/schemas"
)

// Hooks say who observes a connection. Any may be nil, and the zero Hooks cost nothing. They are
// set before the connection is used.
type Hooks struct {
	Tracer trace.Tracer
	// OnStep is told of each model or tool call that this process has made.
	OnStep func(Step, Result)
	// OnCommit is told of the events that this process has added to a conversation's history,
	// and of no others. It must not block.
	OnCommit func(conversation string, events []schemas.Event)
}

// TracerOf returns assent's tracer.
func TracerOf(provider trace.TracerProvider) trace.Tracer {
	return provider.Tracer("github.com/assent/assent", trace.WithSchemaURL(semconv.SchemaURL))
}

// The attributes that no convention has.
const (
	keyOutcome   = attribute.Key("assent.outcome")
	keyProposal  = attribute.Key("assent.proposal.id")
	keyOperation = attribute.Key("assent.operation.id")
)

// parentHeader is all of a trace that is carried. Tracestate and baggage are a caller's free text.
const parentHeader = "traceparent"

// within returns a context whose spans join that trace, or ctx if the traceparent is not valid.
func within(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{parentHeader: traceparent})
}

func traceparentOf(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[parentHeader]
}

func fail(span trace.Span, kind string) {
	span.SetAttributes(semconv.ErrorTypeKey.String(kind))
	span.SetStatus(codes.Error, "")
}
