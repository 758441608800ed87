// Package inmemory is a model of the Temporal service, for tests. The real SDK talks to it through
// a gRPC interceptor and no socket, so it runs on the virtual clock of testing/synctest.
//
// It has histories, signals, timers, activities with retries and timeouts, child workflows,
// continue-as-new and resets. It has one namespace and one queue of activities, and no search
// attributes, queries, updates or size limits.
package inmemory

import (
	"errors"
	"sync"
	"time"
)

// Server holds workflows. Make it with [New].
type Server struct {
	suggestAfter int

	mu sync.Mutex
	// current holds each workflow id's latest run, and runs every run by its own id.
	current, runs map[string]*run
	workflowTasks []*run
	activityTasks []*activity
	// changed is closed, and replaced, whenever a waiting call may have something to return.
	changed  chan struct{}
	timers   map[*time.Timer]bool
	failures []error
	closing  bool
}

// New returns an empty server. It suggests continue-as-new to a run with suggestAfter events or,
// given zero, never.
func New(suggestAfter int) *Server {
	return &Server{
		suggestAfter: suggestAfter, current: map[string]*run{}, runs: map[string]*run{},
		changed: make(chan struct{}), timers: map[*time.Timer]bool{},
	}
}

// Err returns the workflow tasks that workers failed, as after a panic or a replay that diverged.
func (s *Server) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.failures...)
}

// Close stops the clock and makes the workers forget their workflows. Call it before they stop:
// the SDK keeps workflows in one cache per process, where they would outlive their test.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = true
	for timer := range s.timers {
		timer.Stop()
	}
	s.announce()
	for _, r := range s.runs {
		for r.cachedBy != nil && r.cachedBy.polls() {
			s.wait(nil)
		}
	}
}

func (s *Server) announce() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// wait gives up the lock until something changes, and reports false if done closes first.
func (s *Server) wait(done <-chan struct{}) bool {
	changed := s.changed
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-changed:
		return true
	case <-done:
		return false
	}
}

// after runs f under the lock, unless it is stopped first.
func (s *Server) after(delay time.Duration, f func()) (stop func()) {
	var timer *time.Timer
	timer = time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.timers[timer] && !s.closing {
			delete(s.timers, timer)
			f()
			s.announce()
		}
	})
	s.timers[timer] = true
	return func() {
		timer.Stop()
		delete(s.timers, timer)
	}
}
