package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"github.com/assent/assent/worker"
)

const (
	// lockInterval is how often a waiting process tries for the worker's lock.
	lockInterval = 100 * time.Millisecond

	noWorkerUsage = "leave the agents to other processes"

	joinedNotice   = "Another process runs the agent for this data folder, so its model, calendar and other settings apply."
	tookOverNotice = "The other process has ended. This one runs the agent now, with its own settings."
)

// work runs the worker. On a cluster any number may run. On a folder exactly one does: if that is
// another's, work returns a channel that is closed when this process has taken over.
func (s *session) work(ctx context.Context) (tookOver <-chan struct{}, err error) {
	if onCluster() {
		if err := s.requireOneFolder(ctx); err != nil {
			return nil, err
		}
		return nil, s.startWorker(ctx)
	}
	lock := flock.New(s.folder.workerLock(), flock.SetPermissions(ownerOnlyFile))
	s.closers = append(s.closers, lock.Close)
	first, err := lock.TryLock()
	if err != nil {
		return nil, s.folder.unusable(err)
	}
	if !first {
		return s.standBy(ctx, lock), nil
	}
	return nil, s.startWorker(ctx)
}

func (s *session) startWorker(ctx context.Context) error {
	running, err := worker.Start(s.client, s.agents.definitions()...)
	if err != nil {
		return fmt.Errorf("start the worker: %w", err)
	}
	s.onClose(running.Stop)
	go s.failOn(ctx, "the worker", running.Failed())
	return nil
}

// standBy's worker lasts until the session closes, as requests that are draining need it.
func (s *session) standBy(ctx context.Context, lock *flock.Flock) <-chan struct{} {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	tookOver, stopped := make(chan struct{}), make(chan struct{})
	s.onClose(func() { stop(); <-stopped })
	go func() {
		defer close(stopped)
		running, err := s.takeOver(ctx, lock)
		if err != nil {
			if ctx.Err() == nil {
				s.fail(fmt.Errorf("take over the worker: %w", err))
			}
			return
		}
		defer running.Stop()
		close(tookOver)
		s.failOn(ctx, "the worker", running.Failed())
	}()
	return tookOver
}

func (s *session) takeOver(ctx context.Context, lock *flock.Flock) (*worker.Worker, error) {
	if _, err := lock.TryLockContext(ctx, lockInterval); err != nil {
		return nil, err
	}
	return worker.Start(s.client, s.agents.definitions()...)
}
