package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/observe"
	"github.com/assent/assent/server"
)

// mostScrapes bounds the scrapes under way, since each asks Temporal for counts.
const mostScrapes = 4

// telemetry holds the flags of the commands that run until they are stopped.
type telemetry struct {
	metrics   listenAddress
	logFormat logFormat
}

func (t *telemetry) register(flags *pflag.FlagSet) {
	flags.Var(&t.metrics, "metrics-listen", "serve Prometheus's /metrics, with no sign-in, at this `ADDRESS`")
	flags.Var(&t.logFormat, "log-format", "write the log in this `FORMAT`: text or json (default text)")
}

// observe sends the session's events to the log, and its spans and metrics to whoever asked for them.
func (p *program) observe(ctx context.Context, s *session, traces trace.TracerProvider) (err error) {
	config := observe.Config{Traces: traces, Logger: slog.Default()}
	if p.settings.telemetry.metrics != "" {
		if config.Metrics, err = p.serveMetrics(ctx, s); err != nil {
			return err
		}
	}
	return observe.Attach(s.client, config)
}

func (p *program) serveMetrics(ctx context.Context, s *session) (prometheus.Registerer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", string(p.settings.telemetry.metrics))
	if err != nil {
		return nil, p.settings.invalid(fmt.Errorf("%w: give the metrics an address of their own", err), "metrics-listen")
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: mostScrapes}))
	metrics := &http.Server{Handler: mux, ReadTimeout: readTimeout, WriteTimeout: readTimeout, IdleTimeout: idleTimeout}
	s.closers = append(s.closers, metrics.Close)
	go func() {
		if err := metrics.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(fmt.Errorf("serve the metrics: %w", err))
		}
	}()
	p.say("Metrics are at " + reachableURL(listener) + "/metrics")
	return registry, nil
}

// logFormat is "json", or else text.
type logFormat string

func (f *logFormat) Set(text string) error {
	if *f = logFormat(strings.ToLower(strings.TrimSpace(text))); *f != "text" && *f != "json" {
		return fmt.Errorf("%q is not a format: use text or json", text)
	}
	return nil
}

func (f *logFormat) String() string { return string(*f) }
func (*logFormat) Type() string     { return "format" }

func (f logFormat) handler(w io.Writer, level slog.Level) slog.Handler {
	if f == "json" {
		return slog.NewJSONHandler(w, &slog.HandlerOptions{Level: level})
	}
	return slog.NewTextHandler(w, &slog.HandlerOptions{Level: level})
}

// codecOptions are the flags of the codec endpoint.
type codecOptions struct {
	on      bool
	origins []string
}

func (c *codecOptions) register(flags *pflag.FlagSet) {
	flags.BoolVar(&c.on, "codec", false, "decode payloads at /codec for Temporal's CLI, for reviewers of the tenant *")
	flags.StringSliceVar(&c.origins, "codec-origin", nil, "as --codec, and for Temporal's UI at this `URL`; may be repeated")
}

// config returns nil if the endpoint is off.
func (c codecOptions) config(s *settings) (*server.Codec, error) {
	if !c.on && len(c.origins) == 0 {
		return nil, nil
	}
	for _, origin := range c.origins {
		if _, err := server.ParseOrigin(origin); err != nil {
			return nil, s.invalid(err, "codec-origin")
		}
	}
	return &server.Codec{Origins: c.origins}, nil
}
