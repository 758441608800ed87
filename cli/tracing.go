package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"

	"github.com/assent/assent/observe"
)

// flushTimeout is how long a collector that is down can delay a command's exit.
const flushTimeout = 3 * time.Second

// startTracing returns nil unless the OTEL_* variables ask for traces. Until the session closes,
// requests through http.DefaultTransport are traced, which covers every model and tool that has
// no transport of its own.
func (s *session) startTracing(ctx context.Context, service string) (trace.TracerProvider, error) {
	exporter, err := spanExporter(ctx)
	if exporter == nil || err != nil {
		return nil, err
	}
	process, err := resource.New(ctx, resource.WithAttributes(semconv.ServiceName(service)), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES must be KEY=VALUE,KEY=VALUE: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("tracing failed", "error", err) }))
	provider, untraced := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(process)), http.DefaultTransport
	http.DefaultTransport = observe.Transport(untraced)
	s.onClose(func() {
		http.DefaultTransport = untraced
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			slog.Warn("the last spans were not exported", "error", err)
		}
	})
	return provider, nil
}

// spanExporter decides whether and how to export. The exporters read their other variables.
func spanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	endpointName, endpoint := otlpVariable("ENDPOINT")
	switch kind := strings.ToLower(variable("OTEL_TRACES_EXPORTER")); {
	case strings.EqualFold(variable("OTEL_SDK_DISABLED"), "true") || kind == "none" || kind == "" && endpoint == "":
		return nil, nil
	case kind != "" && kind != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER: %q is not supported: use otlp or none", kind)
	}
	var overHTTP []otlptracehttp.Option
	var overGRPC []otlptracegrpc.Option
	if endpoint == "" {
		// The standard's default is plain HTTP on localhost, and the exporters' is TLS.
		overHTTP, overGRPC = append(overHTTP, otlptracehttp.WithInsecure()), append(overGRPC, otlptracegrpc.WithInsecure())
	} else if address, err := url.Parse(endpoint); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://, such as http://localhost:4318", endpointName)
	}
	switch name, protocol := otlpVariable("PROTOCOL"); strings.ToLower(cmp.Or(protocol, "http/protobuf")) {
	case "http/protobuf":
		return otlptracehttp.New(ctx, overHTTP...)
	case "grpc":
		return otlptracegrpc.New(ctx, overGRPC...)
	default:
		return nil, fmt.Errorf("%s: %q is not supported: use http/protobuf or grpc", name, protocol)
	}
}

// otlpVariable returns the variable for traces if it is set, and otherwise the general one.
func otlpVariable(suffix string) (name, value string) {
	if name = "OTEL_EXPORTER_OTLP_TRACES_" + suffix; variable(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + suffix
	}
	return name, variable(name)
}
