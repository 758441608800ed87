package main

import (
	"context"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// collector is an OTLP receiver on loopback.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	url string

	mu    sync.Mutex
	spans []*tracepb.Span
	// received is every request as it was encoded.
	received []byte
}

func newCollector(t testing.TB, protocol string) *collector {
	c := &collector{}
	if protocol == "grpc" {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		must(t, err)
		server := grpc.NewServer()
		collectorpb.RegisterTraceServiceServer(server, c)
		go func() { _ = server.Serve(listener) }()
		t.Cleanup(server.Stop)
		c.url = "http://" + listener.Addr().String()
		return c
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request collectorpb.ExportTraceServiceRequest
		if err := proto.Unmarshal(body, &request); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("%s was sent something other than spans: %v", r.URL.Path, err)
		}
		_, _ = c.Export(r.Context(), &request)
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *collector) Export(_ context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			c.spans = append(c.spans, scope.GetSpans()...)
		}
	}
	encoded, err := proto.Marshal(request)
	c.received = append(c.received, encoded...)
	return &collectorpb.ExportTraceServiceResponse{}, err
}

func (c *collector) all() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.received)
}

// paths names each span of a trace by its ancestors and itself, as "a > b", sorted.
func (c *collector) paths(traceID string) (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	byID := map[string]*tracepb.Span{}
	for _, span := range c.spans {
		if hex.EncodeToString(span.GetTraceId()) == traceID {
			byID[string(span.GetSpanId())] = span
		}
	}
	for _, span := range byID {
		var names []string
		for ; span != nil; span = byID[string(span.GetParentSpanId())] {
			names = slices.Insert(names, 0, span.GetName())
		}
		paths = append(paths, strings.Join(names, " > "))
	}
	slices.Sort(paths)
	return paths
}
