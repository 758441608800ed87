package observe

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assent/assent/internal/link"
	"github.com/assent/assent/internal/telemetry"
	"github.com/assent/assent/schemas"
)

// metrics counts what this process did: the calls that it made, and the events that it committed.
// A replay does neither, so the sum over all workers counts nothing twice.
type metrics struct {
	collectors
	turns, proposals, writes, tokens, cost *prometheus.CounterVec
	models, tools                          *prometheus.HistogramVec
	waits                                  *waits
}

var secondsBuckets = []float64{0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320}

func newMetrics(l *link.Link) *metrics {
	m := &metrics{collectors: collectors{backlog{l}}}
	m.turns = m.counter("assent_turns_total", "Turns that have ended.", "outcome")
	m.proposals = m.counter("assent_proposals_total", "Proposals that have reached each state.", "state")
	m.writes = m.counter("assent_writes_total", "Approved writes that have ended.", "outcome")
	m.tokens = m.counter("assent_model_tokens_total", "Tokens that models have reported. Cached ones are part of the input.", "agent", "model", "type")
	m.cost = m.counter("assent_model_cost_total", "What the tokens cost, by the agent's prices.", "agent", "model")
	m.models = m.histogram("assent_model_call_seconds", "Attempts to call a model.", "agent", "model", "outcome")
	m.tools = m.histogram("assent_tool_call_seconds", "Attempts to read, propose, execute or look up.", "agent", "tool", "step", "outcome")
	m.waits = newWaits(l, m.histogram("assent_response_seconds", "From a message or an approval until the turn ends or needs a person.", "after"))
	// Prometheus sees no increase in a series that is born at 1.
	startAtZero(m.turns, schemas.TurnCompleted, schemas.TurnDeclined, schemas.TurnCancelled, schemas.TurnFailed, schemas.TurnUnknown)
	startAtZero(m.proposals, "proposed", "escalated", "approved", "rejected", "withdrawn", "expired", "cancelled")
	startAtZero(m.writes, schemas.OutcomeDone, schemas.OutcomeRefused, schemas.OutcomeUnknown)
	return m
}

func startAtZero[Label ~string](counter *prometheus.CounterVec, labels ...Label) {
	for _, label := range labels {
		counter.WithLabelValues(string(label))
	}
}

func (m *metrics) countEvent(conversation string, e schemas.Event) {
	m.waits.note(conversation, e)
	switch e.Type {
	case schemas.EventTurnEnded:
		m.turns.WithLabelValues(string(e.End.Outcome)).Inc()
	case schemas.EventProposed, schemas.EventEscalated, schemas.EventApproved:
		m.proposals.WithLabelValues(string(e.Type)).Inc()
	case schemas.EventProposalClosed:
		m.proposals.WithLabelValues(telemetry.KindOf(e.Notice.Reason)).Inc()
	case schemas.EventReceipt:
		m.writes.WithLabelValues(string(schemas.OutcomeDone)).Inc()
	case schemas.EventWriteRefused:
		m.writes.WithLabelValues(string(schemas.OutcomeRefused)).Inc()
	case schemas.EventWriteUnknown:
		m.writes.WithLabelValues(string(schemas.OutcomeUnknown)).Inc()
	}
}

func (m *metrics) countStep(step telemetry.Step, result telemetry.Result) {
	// A counter panics on a label that is not UTF-8, or on a negative amount.
	name := strings.ToValidUTF8(step.Name, "\uFFFD")
	if step.Activity != schemas.ActivityModel {
		m.tools.WithLabelValues(step.Agent, name, step.Activity, result.Word()).Observe(result.Took.Seconds())
		return
	}
	m.models.WithLabelValues(step.Agent, name, result.Word()).Observe(result.Took.Seconds())
	used := result.Usage
	m.cost.WithLabelValues(step.Agent, name).Add(max(0, used.Cost))
	for kind, count := range map[string]int{"input": used.Input, "cached": used.Cached, "output": used.Output} {
		m.tokens.WithLabelValues(step.Agent, name, kind).Add(float64(max(0, count)))
	}
}

// collectors are registered together or not at all.
type collectors []prometheus.Collector

func (c *collectors) counter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	*c = append(*c, counter)
	return counter
}

func (c *collectors) histogram(name, help string, labels ...string) *prometheus.HistogramVec {
	histogram := prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: secondsBuckets}, labels)
	*c = append(*c, histogram)
	return histogram
}

func (c collectors) Describe(out chan<- *prometheus.Desc) {
	for _, collector := range c {
		collector.Describe(out)
	}
}

func (c collectors) Collect(out chan<- prometheus.Metric) {
	for _, collector := range c {
		collector.Collect(out)
	}
}
