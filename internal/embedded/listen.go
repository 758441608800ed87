package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func listenOn(ctx context.Context, address netip.AddrPort) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp4", address.String())
}

func listenOnFreePort(ctx context.Context) (net.Listener, error) {
	listener, err := listenOn(ctx, netip.AddrPortFrom(loopback, 0))
	if err != nil {
		return nil, fmt.Errorf("the Temporal server needs a free port on %s: %w", loopback, err)
	}
	return listener, nil
}

// listenPatiently binds address, waiting up to patience for its present user to let go.
func listenPatiently(ctx context.Context, address netip.AddrPort, patience time.Duration) (net.Listener, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		listener, err := listenOn(context.WithoutCancel(ctx), address)
		if err == nil || pause(ctx, retryInterval) != nil {
			return listener, err
		}
	}
}

func addressOf(listener net.Listener) netip.AddrPort {
	return netip.MustParseAddrPort(listener.Addr().String())
}

// closeListener tolerates a listener that its gRPC server has closed already.
func closeListener(listener net.Listener) error {
	if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
