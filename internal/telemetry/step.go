package telemetry

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/schemas"
)

// Step is one attempt to call a model or a tool.
type Step struct {
	// Activity is one of the schemas.Activity names.
	Activity string
	// Trace is the turn's traceparent. Without one, the step starts a trace.
	Trace, Conversation string
	// Agent, and Name, which is the model's or the tool's, come from the worker's configuration.
	Agent, Name string
	CallID      string
	// Proposal is set for a write's attempt or lookup.
	Proposal *schemas.Proposal
}

// Result is how a step ended.
type Result struct {
	// Outcome is what an attempt or a lookup showed.
	Outcome schemas.Outcome
	// Failure is empty, or a word of [KindOf].
	Failure string
	Usage   schemas.Usage
	// FirstText is how long a model took to start its text, if it wrote any.
	FirstText, Took time.Duration
}

// Word is the result as one of a few words.
func (r Result) Word() string { return cmp.Or(string(r.Outcome), r.Failure, "ok") }

// WatchSteps reports whether [Hooks.Begin] would do anything.
func (h *Hooks) WatchSteps() bool { return h.Tracer != nil || h.OnStep != nil }

// Begin starts a step. The context holds its span, and end fills in Result.Took.
func (h *Hooks) Begin(ctx context.Context, step Step) (_ context.Context, end func(Result)) {
	var span trace.Span
	if h.Tracer != nil {
		name, kind, attributes := step.describe()
		ctx, span = h.Tracer.Start(within(ctx, step.Trace), name, trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
	}
	started := time.Now()
	return ctx, func(result Result) {
		if result.Took = time.Since(started); h.OnStep != nil {
			h.OnStep(step, result)
		}
		if span != nil {
			result.end(span)
		}
	}
}

// describe follows the GenAI conventions. A write's checks and lookups change nothing, so they are
// not called execute_tool.
func (s Step) describe() (name string, kind trace.SpanKind, attributes []attribute.KeyValue) {
	attributes = []attribute.KeyValue{semconv.GenAIConversationID(s.Conversation), semconv.GenAIAgentName(s.Agent)}
	if s.Activity == schemas.ActivityModel {
		return "chat " + s.Name, trace.SpanKindClient, append(attributes, semconv.GenAIOperationNameChat, semconv.GenAIRequestModel(s.Name))
	}
	attributes = append(attributes, semconv.GenAIToolName(s.Name), semconv.GenAIToolCallID(s.CallID), semconv.GenAIToolType("function"))
	if s.Proposal != nil {
		attributes = append(attributes, keyProposal.String(s.Proposal.ID), keyOperation.String(s.Proposal.OperationID()))
	}
	if s.Activity == schemas.ActivityPropose || s.Activity == schemas.ActivityLookup {
		return s.Activity + " " + s.Name, trace.SpanKindInternal, attributes
	}
	return "execute_tool " + s.Name, trace.SpanKindInternal, append(attributes, semconv.GenAIOperationNameExecuteTool)
}

func (r Result) end(span trace.Span) {
	span.SetAttributes(keyOutcome.String(r.Word()))
	if used := r.Usage; used.Tokens() > 0 {
		span.SetAttributes(semconv.GenAIUsageInputTokens(used.Input), semconv.GenAIUsageOutputTokens(used.Output), semconv.GenAIUsageCacheReadInputTokens(used.Cached))
	}
	if r.FirstText > 0 {
		span.SetAttributes(semconv.GenAIResponseTimeToFirstChunk(r.FirstText.Seconds()))
	}
	if r.Failure != "" {
		fail(span, r.Failure)
	}
	span.End()
}
