// Package observe gives a client, and the worker and the API on it, OpenTelemetry traces,
// Prometheus metrics and structured logs. None holds a message, an argument, a conversation's key,
// a user's id or the text of an error.
package observe

import (
	"cmp"
	"errors"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/internal/telemetry"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// Config says where each signal goes. One that is nil is off, and costs nothing.
type Config struct {
	// Traces makes the spans, such as otel.GetTracerProvider().
	Traces trace.TracerProvider
	// Metrics takes the metrics, such as prometheus.DefaultRegisterer. Each scrape asks Temporal
	// for two counts.
	Metrics prometheus.Registerer
	// Logger gets a record for each turn's end and each step of a write.
	Logger *slog.Logger
}

// Attach observes a client. Call it once, before the client is used or a worker starts on it.
func Attach(client *starter.Client, config Config) error {
	link := client.Link()
	if link.Workers.Load() > 0 {
		return errors.New("a worker already runs on this client: call observe.Attach before worker.Start")
	}
	var hooks telemetry.Hooks
	var listeners []func(conversation string, e schemas.Event)
	if config.Traces != nil {
		hooks.Tracer = telemetry.TracerOf(config.Traces)
	}
	if config.Logger != nil {
		listeners = append(listeners, eventLog{config.Logger}.write)
	}
	if config.Metrics != nil {
		m := newMetrics(link)
		if err := config.Metrics.Register(m); err != nil {
			return err
		}
		hooks.OnStep, listeners = m.countStep, append(listeners, m.countEvent)
	}
	if len(listeners) > 0 {
		hooks.OnCommit = func(conversation string, events []schemas.Event) {
			for _, e := range events {
				for _, listen := range listeners {
					listen(conversation, e)
				}
			}
		}
	}
	link.Telemetry = hooks
	return nil
}

// Transport returns base, or http.DefaultTransport, with a span and a traceparent header for each
// request that is made within a span. Give it to the HTTP clients of models and tools. A span names
// the method, the host and the status, and no path or query.
func Transport(base http.RoundTripper) http.RoundTripper {
	return telemetry.Transport{Base: cmp.Or(base, http.DefaultTransport)}
}
