package schemas

import (
	"fmt"
	"strings"
)

// Code names a kind of failure. A Code is itself an error, so errors.Is(err, schemas.CodeStale)
// matches an [*Error] with that code, also after a trip through JSON.
type Code string

// Error returns the code.
func (c Code) Error() string { return string(c) }

// Codes of a tool call that did not succeed. A tool may refuse with codes of its own.
const (
	CodeUnknownTool      Code = "unknown_tool"
	CodeInvalidArguments Code = "invalid_arguments"
	CodeProfileMissing   Code = "profile_missing"
	CodeToolFailed       Code = "tool_failed"
	CodeResultTooLarge   Code = "result_too_large"
	CodeNotRun           Code = "not_run"
	CodeToolBlocked      Code = "tool_blocked"
	CodeRejected         Code = "rejected"
	CodeWithdrawn        Code = "withdrawn"
	CodeExpired          Code = "expired"
	CodeCancelled        Code = "cancelled"
	CodeChanged          Code = "changed"
	CodeOutcomeUnknown   Code = "outcome_unknown"
)

// Codes of a write that is held.
const (
	CodePaused Code = "paused"
	CodeBusy   Code = "busy"
)

// Codes of a request that was refused.
const (
	CodeInvalidInput Code = "invalid_input"
	CodeTooLarge     Code = "too_large"
	CodeNotFound     Code = "not_found"
	CodeStale        Code = "stale"
	CodeInvalidToken Code = "invalid_token"
	CodeForbidden    Code = "forbidden"
	CodeInboxFull    Code = "inbox_full"
	CodeTooOld       Code = "too_old"
	CodeClosed       Code = "closed"
)

// Codes of a turn that failed.
const (
	CodeModelFailed  Code = "model_failed"
	CodeUnknownAgent Code = "unknown_agent"
	CodeOverBudget   Code = "over_budget"
)

// Error is a failure with a code for programs and a message for people and models.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Errors that several packages give.
var (
	ErrNotFound = Errorf(CodeNotFound, "There is no such conversation.")
	ErrClosed   = Errorf(CodeClosed, "The conversation is closed. Start another under a new key.")
)

// NoSuchEvent is the error for a reader who is ahead of the conversation.
func NoSuchEvent(seq int64) *Error {
	return Errorf(CodeStale, "The conversation has no event %d. It may have been deleted: read it from the start.", seq)
}

// Errorf returns an Error whose message is cut to [MaxSummaryBytes].
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: Clip(fmt.Sprintf(format, args...), MaxSummaryBytes)}
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// Clip cuts text to at most limit bytes, marking the cut with an ellipsis.
func Clip(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, limit-len(ellipsis))], "") + ellipsis
}
