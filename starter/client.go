// Package starter is the Go client: it sends messages and decisions to conversations, and reads
// them back from history.
package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/internal/link"
)

// DefaultKeep is the least retention that a namespace must have, unless Config.Keep says otherwise.
const DefaultKeep = 10 * 365 * 24 * time.Hour

// Config says which Temporal to use, and with which keys.
type Config struct {
	// Keys encrypt history and sign confirmations: each is 32 bytes in base64. The first is used,
	// and the rest can still be read. Every client and worker needs the same ones. See [NewKey].
	Keys []string
	// Temporal is the connection. Without a HostPort it comes from Temporal's standard variables,
	// such as TEMPORAL_ADDRESS. The namespace defaults to "assent", and is created if absent.
	// assent sets the converters and the logger.
	Temporal client.Options
	// NATS is the URL of a NATS server, which carries live text and fresh events between processes,
	// sealed with Keys. Give it to every client and worker, or to none. Without it, or while it is
	// away, a client polls history for what other processes' workers do.
	NATS string
	// TaskQueue defaults to "assent".
	TaskQueue string
	// Keep is how long history must be kept after a run ends. A namespace that keeps less
	// is refused. The default is [DefaultKeep].
	Keep time.Duration
	// Logger defaults to slog.Default, from warnings up.
	Logger *slog.Logger
}

// NewKey returns a random key for [Config]. Store it: conversations cannot be read without it.
func NewKey() string { return keys.NewSecret() }

// Client reaches conversations. It is safe for concurrent use.
type Client struct {
	link  *link.Link
	feeds *feeds
}

// Connect connects to Temporal.
func Connect(ctx context.Context, config Config) (*Client, error) {
	ring, err := keys.Parse(config.Keys)
	if err != nil {
		return nil, err
	}
	if config.Keep < 0 {
		return nil, errors.New("Config.Keep must not be negative")
	}
	temporal := config.Temporal
	if temporal.HostPort == "" {
		if temporal, err = envconfig.LoadDefaultClientOptions(); err != nil {
			return nil, fmt.Errorf("read the TEMPORAL_* settings: %w", err)
		}
	}
	temporal.Identity = config.Temporal.Identity
	temporal.HostPort = cmp.Or(temporal.HostPort, client.DefaultHostPort)
	temporal.Namespace = cmp.Or(config.Temporal.Namespace, temporal.Namespace, "assent")
	l, err := link.Dial(ctx, link.Options{
		Temporal: temporal, TaskQueue: cmp.Or(config.TaskQueue, "assent"), Keys: ring, NATS: config.NATS,
		Keep: cmp.Or(config.Keep, DefaultKeep), Logger: cmp.Or(config.Logger, slog.New(warnings{slog.Default().Handler()})),
	})
	if err != nil {
		return nil, err
	}
	return &Client{link: l, feeds: newFeeds(l)}, nil
}

// Close ends the connection. Stop any worker on it first.
func (c *Client) Close() {
	c.feeds.close()
	c.link.Close()
}

// Ping returns an error unless Temporal can look a conversation up. Its own health check passes
// even while its database is down.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.link.Client.WorkflowService().DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: c.link.Namespace, Execution: &commonpb.WorkflowExecution{WorkflowId: "readiness-probe"},
	})
	if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
		return nil
	}
	return err
}

// Link is for package worker, which shares the connection.
func (c *Client) Link() *link.Link { return c.link }

// warnings hides the Temporal SDK's routine chatter.
type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

func (w warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{w.Handler.WithAttrs(attrs)}
}
