package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
)

// node is a running Temporal server with everything it holds: the lease, databases and sockets.
type node struct {
	logger  *serverLogger
	closers []func() error // in the order of acquisition
}

// startNode takes charge of lease, and releases it if the start fails.
// A fatal fault in the server after the start goes to fail.
func startNode(ctx context.Context, f folder, lease *lease, options Options, fail func(error)) (*node, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	n := &node{logger: newServerLogger(options.Logger, func(err error) { abort(err); fail(err) })}
	n.onStop(lease.release)
	if err := n.start(ctx, f, lease.listener, options); err != nil {
		return nil, errors.Join(err, n.stop())
	}
	return n, nil
}

func (n *node) start(ctx context.Context, f folder, frontend net.Listener, options Options) error {
	c := cluster{frontend: frontend, settings: dynamicSettings(options), logger: n.logger}
	if err := n.openStore(ctx, f, &c); err != nil {
		return err
	}
	if err := n.bindInternalPorts(ctx, &c); err != nil {
		return err
	}
	if err := n.runServices(ctx, &c); err != nil {
		return fmt.Errorf("cannot start the Temporal server on %s; if the store is damaged, restore it from a backup: %w", f, err)
	}
	return nil
}

func (n *node) openStore(ctx context.Context, f folder, c *cluster) (err error) {
	if err := f.ensureStore(ctx); err != nil {
		return err
	}
	if c.historyDB, err = openDatabase(ctx, f.path(storeFolder, historyFile.name)); err != nil {
		return err
	}
	n.onStop(c.historyDB.close)
	if c.visibilityDB, err = openDatabase(ctx, f.path(storeFolder, visibilityFile.name)); err != nil {
		return err
	}
	n.onStop(c.visibilityDB.close)
	return nil
}

func (n *node) bindInternalPorts(ctx context.Context, c *cluster) error {
	for _, socket := range []*net.Listener{&c.history, &c.matching} {
		listener, err := listenOnFreePort(ctx)
		if err != nil {
			return err
		}
		n.onStop(func() error { return closeListener(listener) })
		*socket = listener
	}
	return nil
}

func (n *node) runServices(ctx context.Context, c *cluster) error {
	services, err := startServices(c)
	if err != nil {
		return err
	}
	n.onStop(services.stop)
	return awaitReady(ctx, addressOf(c.frontend))
}

func (n *node) onStop(closer func() error) { n.closers = append(n.closers, closer) }

// stop lets go of everything in reverse order, the lease last.
func (n *node) stop() (err error) {
	n.logger.mute()
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
