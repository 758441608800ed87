// Package link is a process's connection to Temporal, shared by its client and its worker.
package link

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"

	"github.com/assent/assent/internal/bus"
	"github.com/assent/assent/internal/codec"
	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/internal/telemetry"
)

// Link is an open connection.
type Link struct {
	Client    client.Client
	History   history.Reader
	Keys      keys.Ring
	Bus       bus.Bus
	Namespace string
	TaskQueue string
	Logger    *slog.Logger
	Telemetry telemetry.Hooks
	// Workers counts the workers that publish on Bus.
	Workers atomic.Int32

	bridge   *bus.Bridge // nil without NATS
	hasPeers atomic.Bool
	// stopSharing ends the bridge, or the counting of peers.
	stopSharing func()
}

// Options says what to connect to. Every field but NATS is required.
type Options struct {
	Temporal  client.Options
	TaskQueue string
	Keys      keys.Ring
	NATS      string
	Keep      time.Duration
	Logger    *slog.Logger
}

// Dial connects, with encryption on, and makes sure that the namespace keeps history long enough.
func Dial(ctx context.Context, options Options) (*Link, error) {
	sealer, err := codec.New(options.Keys)
	if err != nil {
		return nil, err
	}
	l := &Link{Keys: options.Keys, Namespace: options.Temporal.Namespace, TaskQueue: options.TaskQueue, Logger: options.Logger}
	temporal := options.Temporal
	temporal.DataConverter, temporal.FailureConverter = sealer.DataConverter(), sealer.FailureConverter()
	temporal.Logger = log.NewStructuredLogger(telemetry.SDKLogger(options.Logger))
	temporal.ConnectionOptions.GrpcCompression = &client.GrpcCompressionNone{} // Sealed payloads do not compress.
	temporal.ConnectionOptions.DialOptions = append([]grpc.DialOption{grpc.WithChainUnaryInterceptor(l.publishCommits)}, temporal.ConnectionOptions.DialOptions...)
	if l.Client, err = client.DialContext(ctx, temporal); err != nil {
		return nil, fmt.Errorf("connect to Temporal at %s: %w", temporal.HostPort, err)
	}
	l.History = history.Reader{Client: l.Client, Converter: temporal.DataConverter}
	if err := ensureNamespace(ctx, l.Client, temporal.Namespace, options.Keep); err != nil {
		l.Client.Close()
		return nil, err
	}
	if err := l.share(ctx, options.NATS); err != nil {
		l.Client.Close()
		return nil, err
	}
	return l, nil
}

// share joins the bus to other processes' or, with no NATS, looks out for them.
func (l *Link) share(ctx context.Context, natsURL string) (err error) {
	if natsURL == "" {
		ctx, l.stopSharing = context.WithCancel(context.WithoutCancel(ctx))
		go l.countPeers(ctx)
		return nil
	}
	if l.bridge, err = l.Bus.Bridge(bus.BridgeOptions{URL: natsURL, Namespace: l.Namespace, Keys: l.Keys, Logger: l.Logger}); err == nil {
		l.stopSharing = sync.OnceFunc(l.bridge.Close)
	}
	return err
}

// Close ends the connection.
func (l *Link) Close() {
	l.stopSharing()
	l.Client.Close()
}

// publishCommits puts a workflow task's events on the bus once the server has stored them, which
// saves watchers a poll of history.
func (l *Link) publishCommits(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if err := invoke(ctx, method, request, reply, conn, options...); err != nil {
		return err
	}
	task, ok := request.(*workflowservice.RespondWorkflowTaskCompletedRequest)
	if !ok {
		return nil
	}
	var notice bus.Notice
	for _, command := range task.GetCommands() {
		marker := command.GetRecordMarkerCommandAttributes()
		// Watchers notice a gap in the numbers, and read history.
		events, _ := history.MarkerEvents(l.History.Converter, marker.GetMarkerName(), marker.GetDetails())
		notice.Events = append(notice.Events, events...)
	}
	if len(notice.Events) > 0 {
		conversation := strings.TrimPrefix(task.GetResourceId(), "workflow:")
		if l.Telemetry.OnCommit != nil {
			l.Telemetry.OnCommit(conversation, notice.Events)
		}
		l.Bus.Publish(conversation, notice)
	}
	return nil
}
