package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/assent/assent/cli/internal/screen"
)

const pingTimeout = 2 * time.Second

// inService runs a command that lasts until it is told to stop, which is then no failure. Its log
// also goes to standard error. The worker stops only once run has returned.
func (p *program) inService(ctx context.Context, withWorker bool, run func(context.Context, *session) error) error {
	defer logAs(p.settings.telemetry.logFormat, io.MultiWriter(p.stderr, logFile(p.settings.folder().log())), slog.LevelInfo)()
	need := needs{store: true, agents: true, watched: true}
	if withWorker {
		need.modelFor = p.apps[0].Name
	}
	err := p.inSession(ctx, need, func(ctx context.Context, s *session) error {
		if withWorker {
			if err := s.workInService(ctx); err != nil {
				return err
			}
		}
		return run(ctx, s)
	})
	if errors.Is(err, errInterrupted) {
		return nil
	}
	return err
}

func (s *session) workInService(ctx context.Context) error {
	s.agents.dropModelless()
	tookOver, err := s.work(ctx)
	if tookOver != nil {
		slog.Warn(joinedNotice)
		go func() {
			select {
			case <-tookOver:
				slog.Info(tookOverNotice)
			case <-ctx.Done():
			}
		}()
	}
	return err
}

// stopCause waits for ctx to end, and returns nil if it was asked to.
func stopCause(ctx context.Context) error {
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, errInterrupted) && !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

func (p *program) workerCommand() *cobra.Command {
	var health endpoint
	cmd := p.workingCommand(&cobra.Command{
		Use:   "worker",
		Short: "Run the agents, with no API and no pages",
		Args:  cobra.ExactArgs(0),
	}, func(ctx context.Context, _ []string) error { return p.runWorker(ctx, health) })
	p.settings.telemetry.register(cmd.Flags())
	health.register(cmd.Flags(), "answer GET /healthz at this `ADDRESS`")
	return cmd
}

func (p *program) runWorker(ctx context.Context, health endpoint) error {
	if health.address == "" {
		return p.inService(ctx, true, func(ctx context.Context, _ *session) error {
			p.say("The worker is ready.")
			return stopCause(ctx)
		})
	}
	listener, err := health.listen(ctx, &p.settings)
	if err != nil {
		return err
	}
	defer listener.Close()
	return p.inService(ctx, true, func(ctx context.Context, s *session) error {
		mux := http.NewServeMux()
		mux.HandleFunc("GET "+healthPath, s.reportHealth)
		p.say("The worker is ready. Listening on " + reachableURL(listener))
		return health.serve(ctx, listener, mux)
	})
}

func (s *session) reportHealth(w http.ResponseWriter, r *http.Request) {
	ctx, stop := context.WithTimeout(r.Context(), pingTimeout)
	defer stop()
	if err := s.client.Ping(ctx); err != nil {
		answerHealth(w, http.StatusServiceUnavailable, "Temporal does not answer")
		return
	}
	answerHealth(w, http.StatusOK, "ok")
}

func answerHealth(w http.ResponseWriter, code int, status string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = screen.WriteJSON(w, map[string]string{"status": status}) // The caller has left.
}
