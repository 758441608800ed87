// Package trace explains a conversation from its events alone, for any agent.
package trace

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

// tracer writes events in order, and keeps what later ones refer to.
type tracer struct {
	out *screen.Screen
	// event is the one being written.
	event schemas.Event
	// settings are the last recorded, and zone is the user's as of the last message.
	settings schemas.Settings
	zone     *time.Location
	turn     turn
}

// turn counts what the turn under way has used.
type turn struct {
	number, modelCalls int
	began              time.Time
	usage              schemas.Usage
}

// Write explains the events, which may begin anywhere in a conversation.
func Write(out *screen.Screen, events []schemas.Event) {
	t := &tracer{out: out, zone: time.UTC}
	for i, e := range events {
		if t.event = e; e.Type == schemas.EventMessage {
			t.beginTurn(zoneOf(events[i:], t.settings))
		}
		t.write(e)
	}
}

// zoneOf returns the zone in which the model read the message that comes first in events.
func zoneOf(events []schemas.Event, inForce schemas.Settings) string {
	if len(events) > 1 && events[1].Type == schemas.EventConfigured {
		inForce = *events[1].Settings
	}
	return cmp.Or(events[0].Message.Profile[schemas.ProfileTimezone], inForce.Timezone)
}

func (t *tracer) write(e schemas.Event) {
	switch e.Type {
	case schemas.EventRunStarted:
		t.runStarted(*e.Run)
	case schemas.EventRunReset:
		t.step("reset", "An operator rewound the conversation. It goes on as run %s.", e.Run.ID)
	case schemas.EventConfigured:
		t.configured(*e.Settings)
	case schemas.EventMessage:
		t.message(*e.Message)
	case schemas.EventAnswer:
		t.answer(*e.Answer)
	case schemas.EventToolResult:
		t.result(*e.Result)
	case schemas.EventFellBack:
		t.step("fell back", "The fallback model has the rest of the turn.")
		t.detail("because", reason(e.Failure))
	case schemas.EventCompacted:
		t.compacted(*e.Compaction)
	case schemas.EventCancelled:
		t.step("cancelled", "by %s", e.By)
	case schemas.EventTurnEnded:
		t.endTurn(*e.End)
	case schemas.EventInputRefused:
		t.step("refused", "%s from %s: %s", e.Refusal.Kind, e.By, reason(e.Refusal.Reason))
		t.detail("proposal", e.Refusal.ProposalID)
	case schemas.EventInputRepeated:
		t.step("repeat", "Input %s from %s came again, and was not applied again.", e.InputID, e.By)
	case schemas.EventClosed:
		t.step("closed", "by %s", e.By)
	default:
		t.writeStep(e)
	}
}

func (t *tracer) runStarted(run schemas.Run) {
	if t.turn.number > 0 {
		t.step("continued", "as run %s", run.ID)
		return
	}
	t.out.Say(screen.Strong, "", fmt.Sprintf("Conversation %q of %s, run %s", run.Conversation.Key, run.Conversation.Owner, run.ID))
}

// step writes the event's first line: its number, a label and what happened.
func (t *tracer) step(label, format string, args ...any) {
	t.out.Field(fmt.Sprintf("%4d %-10s ", t.event.Seq, label), fmt.Sprintf(format, args...))
}

// detail writes a further line about the event, if there is a value.
func (t *tracer) detail(label, value string) {
	if value != "" {
		t.out.Field(fmt.Sprintf("%4s   %-8s ", "", label), value)
	}
}

// ignored reports the trusted fields that the model tried to set.
func (t *tracer) ignored(fields []string) {
	if len(fields) > 0 {
		t.detail("ignored", "The model tried to set "+strings.Join(fields, ", ")+". Only the application fills trusted fields.")
	}
}

func (t *tracer) clock(at time.Time) string {
	return at.In(t.zone).Format("2006-01-02 15:04:05 -07:00")
}

func (t *tracer) useZone(name string) (label string) {
	zone, err := agent.LoadZone(name)
	if err != nil {
		t.zone = time.UTC
		return "no time zone set"
	}
	t.zone = zone
	return name
}

func reason(e *schemas.Error) string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf("[%s] %s", e.Code, e.Message)
}
