package review

import (
	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Purpose says why a model was called.
type Purpose string

// The purposes of a model call.
const (
	// PurposeAnswer is the next step of a turn.
	PurposeAnswer Purpose = "answer"
	// PurposeSummary is a summary of older messages.
	PurposeSummary Purpose = "summary"
	// PurposeFailed is a step at which the model gave nothing. The request is that for an answer,
	// though the failure may have come while a summary was being made for it.
	PurposeFailed Purpose = "failed"
)

// Sent is what a model was sent at one step, before its provider put it in that model's dialect.
type Sent struct {
	Seq     int64   `json:"seq"`
	Model   string  `json:"model"`
	Purpose Purpose `json:"purpose"`
	agent.Request
}

// SentAt rebuilds the request behind an event, with the functions that built it then. before is
// the snapshot just before the event. The error is [schemas.CodeNotFound] if no model was called.
func SentAt(before schemas.Snapshot, e schemas.Event) (Sent, error) {
	sent := Sent{Seq: e.Seq, Model: before.Transcript.Settings.Model}
	switch {
	case e.Answer != nil:
		sent.Purpose, sent.Request = PurposeAnswer, agent.NewRequest(before.Transcript)
	case e.Compaction != nil && summarised(*e.Compaction):
		sent.Purpose, sent.Request = PurposeSummary, agent.ExcerptOf(*e.Compaction).Request(before.Transcript)
	case e.Type == schemas.EventFellBack || e.End != nil && e.End.Error != nil && e.End.Error.Code == schemas.CodeModelFailed:
		sent.Purpose, sent.Request = PurposeFailed, agent.NewRequest(before.Transcript)
	default:
		return Sent{}, schemas.Errorf(schemas.CodeNotFound, "Step %d (%s) is not a model call.", e.Seq, e.Type)
	}
	return sent, nil
}

// summarised reports whether a model wrote the summary. If none can, the workflow drops messages.
func summarised(c schemas.Compaction) bool { return c.MessageBytes > 0 }
