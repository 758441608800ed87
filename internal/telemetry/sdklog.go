package telemetry

import (
	"context"
	"log/slog"

	"github.com/assent/assent/schemas"
)

// SDKLogger returns the logger for Temporal's SDK. It leaves out the text of an activity's error,
// which is a model's or a tool's and may quote a conversation. History has that text, sealed.
// A listener's error is kept, since no trace shows it.
func SDKLogger(logger *slog.Logger) *slog.Logger { return slog.New(withoutFaults{logger.Handler()}) }

type withoutFaults struct{ slog.Handler }

func (w withoutFaults) Handle(ctx context.Context, record slog.Record) error {
	if record.Message != "Activity error." || isOfListener(record) {
		return w.Handler.Handle(ctx, record)
	}
	kept := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		if attr.Key != "Error" {
			kept.AddAttrs(attr)
		}
	}
	return w.Handler.Handle(ctx, kept)
}

func isOfListener(record slog.Record) bool {
	for attr := range record.Attrs {
		if attr.Key == "ActivityType" {
			return attr.Value.String() == schemas.ActivityNotify
		}
	}
	return false
}

func (w withoutFaults) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutFaults{w.Handler.WithAttrs(attrs)}
}
