package embedded

import (
	"context"
	"fmt"
	"net"
	"time"
)

const (
	// standbyInterval is how often a joiner tries the lock. A blocking lock could not be cancelled.
	standbyInterval = 100 * time.Millisecond
	// takeoverPatience is how long a joiner waits for its port, the only one its clients know.
	takeoverPatience = 2 * time.Second
)

// startStandby watches the folder in the background, from now until Close.
func (s *Server) startStandby(ctx context.Context) {
	ctx, s.stopStandby = context.WithCancel(context.WithoutCancel(ctx))
	s.standby.Go(func() {
		if err := s.takeOver(ctx); err != nil && ctx.Err() == nil {
			s.fail(fmt.Errorf("cannot take over the Temporal server of %s; run the command again: %w", s.folder, err))
		}
	})
}

// takeOver waits until no process serves the folder, then serves it on the same address.
func (s *Server) takeOver(ctx context.Context) error {
	lease, err := s.awaitLease(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	return s.serve(ctx, lease)
}

func (s *Server) awaitLease(ctx context.Context) (*lease, error) {
	sameAddress := func(ctx context.Context) (net.Listener, error) {
		return listenPatiently(ctx, s.address, takeoverPatience)
	}
	for {
		if err := pause(ctx, standbyInterval); err != nil {
			return nil, err
		}
		lease, address, err := s.folder.claim(ctx, sameAddress)
		if err != nil || lease != nil {
			return lease, err
		}
		if address != s.address {
			return nil, fmt.Errorf("another process now serves it on %s instead of %s", address, s.address)
		}
	}
}
