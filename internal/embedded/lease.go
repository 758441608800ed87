package embedded

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	addressFile   = "address"
	serveLockFile = "serve.lock"
	claimLockFile = "claim.lock"

	// reusePatience covers the moment in which a dying process has lost its lock but not yet its port.
	reusePatience = 250 * time.Millisecond
)

// lease is the right to serve a folder: its lock, and a socket bound to its published address.
type lease struct {
	lock     *flock.Flock
	listener net.Listener
}

// listenFunc binds the frontend's socket.
type listenFunc func(context.Context) (net.Listener, error)

// claim returns the folder's address, with a lease if no process was serving it.
//
// Taking the serve lock and publishing the address are one step under the claim lock. So whoever
// finds the serve lock held reads its holder's address, never one left by a killed process.
func (f folder) claim(ctx context.Context, listen listenFunc) (*lease, netip.AddrPort, error) {
	claiming, err := f.lockClaims(ctx)
	if err != nil {
		return nil, netip.AddrPort{}, err
	}
	defer func() { _ = claiming.Unlock() }()

	serving := f.newLock(serveLockFile)
	switch free, err := serving.TryLock(); {
	case err != nil:
		return nil, netip.AddrPort{}, f.unwritable(err)
	case !free:
		address, err := f.readAddress()
		return nil, address, err
	}
	listener, err := f.publish(ctx, listen)
	if err != nil {
		return nil, netip.AddrPort{}, errors.Join(err, serving.Unlock())
	}
	return &lease{lock: serving, listener: listener}, addressOf(listener), nil
}

// release frees the port before the lock, so that the next holder finds the port free.
func (l *lease) release() error {
	return errors.Join(closeListener(l.listener), l.lock.Unlock())
}

func (f folder) lockClaims(ctx context.Context) (*flock.Flock, error) {
	lock := f.newLock(claimLockFile)
	_, err := lock.TryLockContext(ctx, retryInterval)
	switch {
	case err == nil:
		return lock, nil
	case errors.Is(err, ctx.Err()):
		return nil, fmt.Errorf("stopped waiting to open %s; if another process is stuck opening it, stop that one: %w", f, err)
	default:
		return nil, f.unwritable(err)
	}
}

func (f folder) newLock(name string) *flock.Flock {
	return flock.New(f.path(name), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(ownerOnlyFile))
}

// listenAgain prefers the folder's last address, on which joiners of a dead owner still depend.
func (f folder) listenAgain(ctx context.Context) (net.Listener, error) {
	if last, err := f.readAddress(); err == nil {
		if listener, err := listenPatiently(ctx, last, reusePatience); err == nil {
			return listener, nil
		}
	}
	return listenOnFreePort(ctx)
}

func (f folder) publish(ctx context.Context, listen listenFunc) (net.Listener, error) {
	listener, err := listen(ctx)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(f.path(addressFile), fmt.Appendln(nil, addressOf(listener)), ownerOnlyFile); err != nil {
		return nil, errors.Join(f.unwritable(err), listener.Close())
	}
	return listener, nil
}

// readAddress accepts only an address on 127.0.0.1, so that an edited file cannot expose the server.
func (f folder) readAddress() (netip.AddrPort, error) {
	const fix = "stop every process that uses the folder, then start again"
	text, err := os.ReadFile(f.path(addressFile))
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("cannot read the server's address; %s: %w", fix, err)
	}
	address, err := netip.ParseAddrPort(strings.TrimSpace(string(text)))
	if err != nil || address.Addr() != loopback {
		return netip.AddrPort{}, fmt.Errorf("%s holds no address on %s; %s", f.path(addressFile), loopback, fix)
	}
	return address, nil
}
