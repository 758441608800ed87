package telemetry

import (
	"cmp"
	"context"
	"strings"

	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/schemas"
)

// Submission is an input on its way to a conversation.
type Submission struct {
	Conversation string
	// Agent is the one that was asked for, if any.
	Agent string
	// State is the conversation's, as last seen.
	State schemas.State
	Input schemas.Input
}

// Submit starts the span that lasts until an input is stored. For a message it returns the
// traceparent of the turn. A decision joins the trace of its proposal's turn, and is linked with
// the caller's span both ways. It needs a Tracer.
func (h *Hooks) Submit(ctx context.Context, s Submission) (traceparent string, end func(error)) {
	var span trace.Span
	options := []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(semconv.GenAIConversationID(s.Conversation))}
	switch pending := s.State.Pending; {
	case s.Input.Kind == schemas.InputMessage:
		agent := cmp.Or(s.State.Conversation.Agent, s.Agent)
		if agent != "" {
			options = append(options, trace.WithAttributes(semconv.GenAIAgentName(agent)))
		}
		ctx, span = h.Tracer.Start(ctx, strings.TrimSpace("invoke_agent "+agent), append(options, trace.WithAttributes(semconv.GenAIOperationNameInvokeAgent))...)
		traceparent = traceparentOf(ctx)
	case pending != nil && pending.ID == s.Input.ProposalID:
		options = append(options, trace.WithLinks(trace.LinkFromContext(ctx)), trace.WithAttributes(keyProposal.String(pending.ID)))
		_, span = h.Tracer.Start(within(ctx, s.State.Turn.Trace), string(s.Input.Kind), options...)
		trace.SpanFromContext(ctx).AddLink(trace.Link{SpanContext: span.SpanContext()})
	default:
		_, span = h.Tracer.Start(ctx, string(s.Input.Kind), options...)
	}
	return traceparent, func(err error) {
		if err != nil {
			fail(span, KindOf(err))
		}
		span.End()
	}
}
