package telemetry

import (
	"context"
	"errors"
	"slices"

	"github.com/assent/assent/schemas"
)

var ownCodes = []schemas.Code{
	schemas.CodeUnknownTool, schemas.CodeInvalidArguments, schemas.CodeProfileMissing, schemas.CodeToolFailed, schemas.CodeResultTooLarge,
	schemas.CodeNotRun, schemas.CodeToolBlocked, schemas.CodeRejected, schemas.CodeWithdrawn, schemas.CodeExpired, schemas.CodeCancelled,
	schemas.CodeChanged, schemas.CodeOutcomeUnknown, schemas.CodePaused, schemas.CodeBusy, schemas.CodeInvalidInput, schemas.CodeTooLarge,
	schemas.CodeNotFound, schemas.CodeStale, schemas.CodeInvalidToken, schemas.CodeForbidden, schemas.CodeInboxFull, schemas.CodeTooOld,
	schemas.CodeClosed, schemas.CodeModelFailed, schemas.CodeUnknownAgent, schemas.CodeOverBudget,
}

// KindOf names a failure with a word from a fixed list. A tool's own code may be any text, so it
// becomes "refused".
func KindOf(err error) string {
	refusal, refused := errors.AsType[*schemas.Error](err)
	switch {
	case refused && slices.Contains(ownCodes, refusal.Code):
		return string(refusal.Code)
	case refused:
		return "refused"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return string(schemas.CodeCancelled)
	}
	return "error"
}
