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

// site is where a node runs.
type site struct {
	// name is for messages.
	name     string
	frontend net.Listener
	// release gives the site up, once the node has stopped or failed to start.
	release func() error
	// open makes the storage ready, and leaves its closing to the node.
	open func(context.Context, *node) (storage, error)
}

// startNode takes charge of the site. A fatal fault in the server after the start goes to fail.
func startNode(ctx context.Context, at site, options Options, fail func(error)) (*node, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	n := &node{logger: newServerLogger(options.Logger, func(err error) { abort(err); fail(err) })}
	n.onStop(at.release)
	if err := n.start(ctx, at, options); err != nil {
		return nil, errors.Join(err, n.stop())
	}
	return n, nil
}

func (n *node) start(ctx context.Context, at site, options Options) (err error) {
	c := cluster{frontend: at.frontend, settings: dynamicSettings(options), logger: n.logger}
	if c.storage, err = at.open(ctx, n); err != nil {
		return err
	}
	if err := n.bindInternalPorts(ctx, &c); err != nil {
		return err
	}
	if err := n.runServices(ctx, &c); err != nil {
		return fmt.Errorf("cannot start the Temporal server on %s; check that the disk has room, and if the store is damaged, restore it from a backup: %w", at.name, err)
	}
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
