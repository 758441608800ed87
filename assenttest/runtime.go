package assenttest

import (
	"context"
	"log/slog"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/inmemory"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

// Runtime runs agents with the real client, workflow and activities, on a model of Temporal that
// lives in memory. It opens no socket and no file.
//
// Started inside [testing/synctest.Test], it runs on the virtual clock, and time.Sleep(24*time.Hour)
// returns at once. Tools must then be in memory too: an open connection stops that clock.
//
// Listing conversations needs a real server, and gives an error.
type Runtime struct {
	*starter.Client
	server *inmemory.Server
	worker *worker.Worker
}

// Start returns a runtime that is closed when the test ends. The first agent is the default.
func Start(t testing.TB, agents ...agent.Agent) *Runtime {
	t.Helper()
	runtime, err := NewRuntime(agents...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := runtime.Close(); err != nil {
			t.Error(err)
		}
	})
	return runtime
}

// NewRuntime is [Start] for code that is not a test. Close the runtime after use.
func NewRuntime(agents ...agent.Agent) (*Runtime, error) {
	server := inmemory.New(0)
	client, err := starter.Connect(context.Background(), starter.Config{
		Keys: []string{starter.NewKey()}, Temporal: server.Connect().Options(), Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	running, err := worker.Start(client, agents...)
	if err != nil {
		client.Close()
		return nil, err
	}
	return &Runtime{Client: client, server: server, worker: running}, nil
}

// Close stops the runtime. It returns an error if a conversation's workflow ever failed a step.
func (r *Runtime) Close() error {
	r.server.Close()
	r.worker.Stop()
	r.Client.Close()
	return r.server.Err()
}
