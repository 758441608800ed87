package web

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/assent/assent/internal/plain"
	"github.com/assent/assent/schemas"
)

// transcript folds events into blocks. It must start between turns, and keeps only the open one.
type transcript struct {
	agent     Agent
	owner     string
	canDecide bool
	logger    *slog.Logger

	seq     int64
	turn    openTurn
	changed []*block
}

// openTurn is what later events of a turn need from earlier ones.
type openTurn struct {
	// seq is that of its message, or zero between turns.
	seq               int64
	steps, card, hold *block
	results           []schemas.ToolResult
	// credits are the attributions not yet shown, and undrawn means that a read has come since
	// the last picture.
	credits []string
	undrawn bool
}

func (s *site) newTranscript(r *room, after int64) *transcript {
	return &transcript{agent: r.Agent, owner: r.Viewer.ID, canDecide: r.Viewer.CanSpeak(), logger: s.Logger, seq: after}
}

// resumePoint is the latest event after which a new transcript can start.
func (t *transcript) resumePoint() int64 {
	if t.turn.seq != 0 {
		return t.turn.seq - 1
	}
	return t.seq
}

// takeChanged returns the blocks that are new or changed since the last call, new ones in order.
func (t *transcript) takeChanged() []*block {
	changed := t.changed
	t.changed = nil
	return changed
}

// put adds a block. An event adds at most one of each kind.
func (t *transcript) put(kind string, b block) *block {
	b.ID, b.Version = fmt.Sprintf("%s-%d", kind, t.seq), t.seq
	t.changed = append(t.changed, &b)
	return &b
}

func (t *transcript) touch(b *block) {
	if b.Version = t.seq; !slices.Contains(t.changed, b) {
		t.changed = append(t.changed, b)
	}
}

func (t *transcript) note(text string) { t.put("note", block{Note: &note{text}}) }

func (t *transcript) alert(a alert) { t.put("alert", block{Alert: &a}) }

func (t *transcript) said(e schemas.Event, text string) {
	t.put("message", block{Message: &message{InputID: e.InputID, Text: text}})
}

func (t *transcript) add(e schemas.Event) {
	t.seq = e.Seq
	switch e.Type {
	case schemas.EventMessage:
		t.turn = openTurn{seq: e.Seq}
		t.said(e, e.Message.Text)
	case schemas.EventAnswer:
		t.answer(*e.Answer)
	case schemas.EventToolResult:
		t.result(*e.Result)
	case schemas.EventTurnEnded:
		t.end(*e.End)
	case schemas.EventInputRefused:
		if e.By == t.owner && e.Refusal.Kind != schemas.InputCancel {
			t.note(fmt.Sprintf("Not applied (%s). %s", e.Refusal.Kind, e.Refusal.Reason.Message))
		}
	case schemas.EventRunReset:
		t.note("An operator rewound this conversation.")
	default:
		t.addWrite(e)
	}
}

func (t *transcript) answer(answer schemas.Answer) {
	if answer.Text != "" {
		t.put("prose", block{Prose: &prose{Agent: t.agent.Name, Text: answer.Text, Partial: answer.Partial}})
	}
	if len(answer.Calls) > 0 {
		calls := make([]step, len(answer.Calls))
		for i, call := range answer.Calls {
			calls[i].Call = call
		}
		t.turn.steps = t.put("steps", block{Steps: &steps{calls}})
	}
}

// stepIndex finds a call among the open turn's latest steps, or returns -1.
func (t *transcript) stepIndex(callID string) int {
	if t.turn.steps == nil {
		return -1
	}
	return slices.IndexFunc(t.turn.steps.Steps.Calls, func(s step) bool { return s.ID == callID })
}

func (t *transcript) result(result schemas.ToolResult) {
	t.turn.results = append(t.turn.results, result)
	i := t.stepIndex(result.CallID)
	if i < 0 {
		return // The call became a proposal, whose own blocks tell what came of it.
	}
	t.turn.steps.Steps.Calls[i].Result, t.turn.undrawn = &result, true
	t.touch(t.turn.steps)
	if credit := plain.Attribution(result.Output); credit != "" && !slices.Contains(t.turn.credits, credit) {
		t.turn.credits = append(t.turn.credits, credit)
	}
}

func (t *transcript) showEvidence(proposal *schemas.Proposal) {
	found := evidence{Credits: t.turn.credits}
	for _, view := range t.agent.Views {
		drawn, err := draw(view, schemas.Scene{Results: t.turn.results, Proposal: proposal})
		if err != nil {
			t.logger.Warn("a view failed, so its picture is left out", "agent", t.agent.Name, "error", err)
		} else if drawn != nil {
			found.Pictures = append(found.Pictures, *drawn)
		}
	}
	if len(found.Pictures)+len(found.Credits) > 0 {
		t.put("evidence", block{Evidence: &found})
	}
	t.turn.credits, t.turn.undrawn = nil, false
}

func (t *transcript) end(end schemas.TurnEnd) {
	if t.turn.undrawn {
		t.showEvidence(nil)
	}
	t.turn = openTurn{}
	var stopped string
	switch end.Outcome {
	case schemas.TurnFailed:
		t.alert(alert{Kind: "failed", Title: "The turn failed", Detail: end.Error.Message})
	case schemas.TurnCancelled:
		stopped = "Stopped. "
	}
	switch {
	case end.Outcome == schemas.TurnUnknown:
	case len(end.Writes) == 0:
		t.note(stopped + "Nothing was changed.")
	case end.Outcome != schemas.TurnCompleted:
		t.note(stopped + "What has a receipt above was done.")
	}
}
