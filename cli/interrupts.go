package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
)

// interrupts routes Ctrl-C, which arrives as a signal or, at a prompt, as a key. It stops the
// command, unless the command has claimed it.
type interrupts struct {
	stop    context.CancelCauseFunc
	claimed atomic.Pointer[chan struct{}]
}

func (i *interrupts) raise() {
	claimed := i.claimed.Load()
	if claimed == nil {
		i.stop(errInterrupted)
		return
	}
	select {
	case *claimed <- struct{}{}:
	default: // The command has not answered the last one.
		i.stop(errInterrupted)
	}
}

// claim delivers interrupts on a channel, until release.
func (i *interrupts) claim() (raised <-chan struct{}, release func()) {
	claimed := make(chan struct{}, 1)
	i.claimed.Store(&claimed)
	return claimed, func() { i.claimed.Store(nil) }
}

// relay passes signals on until the command is stopping. One more then kills the process.
func (i *interrupts) relay(ctx context.Context, signals chan os.Signal) {
	defer signal.Stop(signals)
	for {
		select {
		case <-ctx.Done():
			return
		case received := <-signals:
			if received == os.Interrupt {
				i.raise()
			} else {
				i.stop(errInterrupted)
			}
		}
	}
}
