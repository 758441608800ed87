// Package embedded runs a real Temporal server inside the process, stored on disk in SQLite.
//
// One process at a time serves a folder. Others that open it join that process, and one of them
// takes over, on the same address, when it exits or is killed. The folder holds:
//
//	address              where the server listens, or last listened
//	serve.lock           held by the process that serves
//	claim.lock           held briefly, while a process decides whether to serve or join
//	store/stamp.json     the store's format version and schema fingerprint
//	store/history.db     workflows, their histories, timers and task queues
//	store/visibility.db  the index behind workflow listings
//
// The server listens on 127.0.0.1 without authentication, so every user of the machine can reach
// it. Temporal's system worker does not run: there are no schedules, batch operations, worker
// deployments or namespace deletion.
//
// [OpenPostgres] runs the same server on PostgreSQL, for tests and benchmarks.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"time"
)

// Namespace is the Temporal namespace that every store has.
const Namespace = "assent"

// openTimeout bounds a start or a join, so that a suspended process cannot hold others up for ever.
const openTimeout = 30 * time.Second

// Options adjusts a server. The zero value is ready to use. They have no effect on a server that
// another process runs, and apply from the moment this one takes over.
type Options struct {
	// Logger receives the server's errors at error level and its other messages at debug level.
	// Nil discards them.
	Logger *slog.Logger
	// Stock leaves Temporal's own dynamic settings in place, for comparison in benchmarks.
	Stock bool
}

// Server is a handle on the Temporal server of one folder, run by this process or by another.
// It is safe for concurrent use.
type Server struct {
	folder  folder
	options Options
	address netip.AddrPort
	joined  bool
	failed  chan error

	stopStandby context.CancelFunc
	standby     sync.WaitGroup
	node        *node // nil while another process serves; set by the standby after a takeover

	closeOnce sync.Once
	closeErr  error
}

// Open serves the store in dir, creating both if need be, or joins the process that already does.
// It returns once [Namespace] accepts workflows and visibility queries. ctx bounds only the opening.
func Open(ctx context.Context, dir string, options Options) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()

	folder, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{folder: folder, options: options, failed: make(chan error, 1), stopStandby: func() {}}
	if err := s.serveOrJoin(ctx); err != nil {
		return nil, err
	}
	if s.joined {
		s.startStandby(ctx)
	}
	return s, nil
}

// Address returns the frontend's host:port, on 127.0.0.1. It survives a takeover.
func (s *Server) Address() string { return s.address.String() }

// Joined reports whether the folder was already being served when [Open] was called.
// A later takeover does not change it.
func (s *Server) Joined() bool { return s.joined }

// Failed delivers an error when the address can no longer be served: a takeover failed, or the
// server hit a fatal fault. The caller should then call [Server.Close]. The channel is never closed.
func (s *Server) Failed() <-chan error { return s.failed }

// Close stops serving, or standing by, and frees the folder. Calls in flight are cut off; whatever
// was acknowledged is on disk. Further calls return the first result.
func (s *Server) Close() error {
	s.closeOnce.Do(func() {
		s.stopStandby()
		s.standby.Wait()
		if s.node != nil {
			s.closeErr = s.node.stop()
		}
	})
	return s.closeErr
}

// serveOrJoin claims again after each failed probe, because the owner may have died meanwhile.
func (s *Server) serveOrJoin(ctx context.Context) error {
	for {
		lease, address, err := s.folder.claim(ctx, s.folder.listenAgain)
		if err != nil {
			return err
		}
		s.address = address
		if lease != nil {
			return s.serve(ctx, lease)
		}
		if err = probe(ctx, address); err == nil {
			s.joined = true
			return s.folder.checkStamp() // the owner may have built the store since openFolder looked
		}
		if cause := pause(ctx, retryInterval); cause != nil {
			return fmt.Errorf("another process holds %s but does not answer on %s; resume or stop that process: %w",
				s.folder, address, errors.Join(cause, err))
		}
	}
}

func (s *Server) serve(ctx context.Context, lease *lease) (err error) {
	at := site{name: string(s.folder), frontend: lease.listener, release: lease.release, open: s.folder.openStore}
	s.node, err = startNode(ctx, at, s.options, s.fail)
	return err
}

// fail reports err on the Failed channel, unless an earlier error is still waiting there.
func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}
