package observe

import (
	"context"
	"log/slog"

	"github.com/assent/assent/internal/telemetry"
	"github.com/assent/assent/schemas"
)

// eventLog logs the events that an operator looks for, each under its type.
type eventLog struct{ logger *slog.Logger }

func (l eventLog) write(conversation string, e schemas.Event) {
	if level, details := describe(e); details != nil {
		l.logger.LogAttrs(context.Background(), level, string(e.Type), append([]slog.Attr{slog.String("conversation", conversation), slog.Int64("seq", e.Seq)}, details...)...)
	}
}

// describe gives no details for an event that is not logged.
func describe(e schemas.Event) (level slog.Level, details []slog.Attr) {
	switch e.Type {
	case schemas.EventTurnEnded:
		if e.End.Outcome == schemas.TurnFailed {
			level = slog.LevelWarn
		}
		return level, withReason(e.End.Error, slog.String("outcome", string(e.End.Outcome)), slog.Int("writes", len(e.End.Writes)))
	case schemas.EventWriteStarted:
		return level, []slog.Attr{slog.String("proposal", e.Attempt.ProposalID), slog.String("operation", e.Attempt.OperationID), slog.Int("attempt", e.Attempt.Number)}
	case schemas.EventWriteReported:
		if e.Report.Outcome == schemas.OutcomeUnknown {
			level = slog.LevelWarn
		}
		return level, withReason(e.Report.Reason, slog.String("outcome", string(e.Report.Outcome)), slog.Bool("lookup", e.Report.Lookup))
	case schemas.EventReceipt:
		return level, []slog.Attr{slog.String("proposal", e.Receipt.ProposalID), slog.String("tool", e.Receipt.Tool)}
	case schemas.EventWriteHeld, schemas.EventWriteRefused, schemas.EventWriteUnknown:
		if e.Type == schemas.EventWriteUnknown {
			level = slog.LevelError
		}
		return level, withReason(e.Notice.Reason, slog.String("proposal", e.Notice.ProposalID), slog.String("tool", e.Notice.Tool))
	case schemas.EventWriteResolved:
		return level, []slog.Attr{slog.String("proposal", e.Resolution.ProposalID), slog.Bool("happened", e.Resolution.Happened)}
	}
	return level, nil
}

func withReason(reason *schemas.Error, details ...slog.Attr) []slog.Attr {
	if reason == nil {
		return details
	}
	return append(details, slog.String("reason", telemetry.KindOf(reason)))
}
