package embedded

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"sync/atomic"

	"go.temporal.io/server/common/log/tag"
)

// serverLogger passes Temporal's log to slog, and keeps a fatal fault from ending the process.
type serverLogger struct {
	out        *slog.Logger
	onFault    func(error)
	firstFault atomic.Pointer[error]
	muted      atomic.Bool
}

func newServerLogger(out *slog.Logger, onFault func(error)) *serverLogger {
	if out == nil {
		out = slog.New(slog.DiscardHandler)
	}
	return &serverLogger{out: out, onFault: onFault}
}

// Debug drops the message: Temporal writes thousands of them at each start.
func (*serverLogger) Debug(string, ...tag.Tag) {}

// Info logs at debug level.
func (l *serverLogger) Info(msg string, tags ...tag.Tag) { l.log(slog.LevelDebug, msg, tags) }

// Warn logs at debug level, because Temporal also warns about a healthy one-node cluster.
func (l *serverLogger) Warn(msg string, tags ...tag.Tag) { l.log(slog.LevelDebug, msg, tags) }

// Error logs at error level.
func (l *serverLogger) Error(msg string, tags ...tag.Tag) { l.log(slog.LevelError, msg, tags) }

// DPanic logs at error level.
func (l *serverLogger) DPanic(msg string, tags ...tag.Tag) { l.Error(msg, tags...) }

// Panic is Fatal.
func (l *serverLogger) Panic(msg string, tags ...tag.Tag) { l.Fatal(msg, tags...) }

// Fatal reports the fault and ends the calling goroutine: Temporal relies on it not returning.
func (l *serverLogger) Fatal(msg string, tags ...tag.Tag) {
	l.Error(msg, tags...)
	err := fmt.Errorf("fatal fault in the Temporal server; run the command again: %s %v", msg, attributes(tags))
	if !l.muted.Load() && l.firstFault.CompareAndSwap(nil, &err) {
		l.onFault(err)
	}
	runtime.Goexit()
}

// fault returns the first fatal fault, or nil.
func (l *serverLogger) fault() error {
	if err := l.firstFault.Load(); err != nil {
		return *err
	}
	return nil
}

// mute drops all later messages. A stopping server reports each call it cuts off as an error.
func (l *serverLogger) mute() { l.muted.Store(true) }

func (l *serverLogger) log(level slog.Level, msg string, tags []tag.Tag) {
	ctx := context.Background()
	if !l.muted.Load() && l.out.Enabled(ctx, level) {
		l.out.LogAttrs(ctx, level, msg, attributes(tags)...)
	}
}

func attributes(tags []tag.Tag) []slog.Attr {
	attrs := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attrs[i] = slog.Any(t.Key(), t.Value())
	}
	return attrs
}
