package bench

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/google/uuid"
	"go.temporal.io/sdk/client"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/internal/pgtest"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

var (
	quiet    = slog.New(slog.DiscardHandler)
	benchKey = starter.NewKey()

	errNoProposal = errors.New("the turn ended without a proposal")
)

// side is one way of running the flow. It sends the first message and returns once a write awaits
// approval. Then approve returns once the user has been told that the event was added.
type side func(ctx context.Context, conversation string) (approve func() error, err error)

// startTemporal returns the address of a new server, on PostgreSQL or, given nil, on SQLite.
func startTemporal(b *testing.B, postgres *pgtest.Server, options embedded.Options) string {
	var server *embedded.Server
	if postgres == nil {
		server = must(embedded.Open(b.Context(), b.TempDir(), options))
	} else {
		server = must(embedded.OpenPostgres(b.Context(), postgres.NewDatabase(b), 0, options))
	}
	b.Cleanup(func() { _ = server.Close() })
	return server.Address()
}

// deployment is assent with its default settings.
type deployment struct {
	*starter.Client
	worker *worker.Worker
}

func startAssent(b *testing.B, address, queue string, planner agent.Agent) deployment {
	if queue == "" {
		queue = uuid.NewString()[:6] // As long as the default, since history repeats it.
	}
	connected := must(starter.Connect(b.Context(), starter.Config{Keys: []string{benchKey}, Temporal: client.Options{HostPort: address}, TaskQueue: queue, Logger: quiet}))
	d := deployment{connected, must(worker.Start(connected, planner))}
	b.Cleanup(d.stop)
	return d
}

func (d deployment) stop() {
	d.worker.Stop()
	d.Close()
}

func (d deployment) chat(conversation string) *starter.Chat {
	return d.Chat(userOf(conversation), "main")
}

func (d deployment) propose(ctx context.Context, conversation string) (func() error, error) {
	chat := d.chat(conversation)
	proposed, err := chat.Send(ctx, demo.FirstMessage)
	if err == nil && proposed.Proposal == nil {
		err = errNoProposal
	}
	return func() error { return receipted(chat.Reply(ctx, proposed.Proposal, "Yes, add it.")) }, err
}

func receipted(turn starter.Turn, err error) error {
	if err == nil && len(turn.Receipts) != 1 {
		return errors.New("the approval gave no receipt")
	}
	return err
}
