package review

import (
	"cmp"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Turns explains events, which may be any window of a conversation. from is the snapshot before
// the first of them. It may be zero: then only what the events themselves say is known.
func Turns(from schemas.Snapshot, events []schemas.Event) (turns []Turn) {
	tracer := NewTracer(from)
	for _, e := range events {
		turns = append(turns, tracer.Add(e)...)
	}
	return append(turns, tracer.Flush()...)
}

// Tracer is [Turns] for events that come one at a time. It holds one turn in memory.
type Tracer struct {
	// open holds the events of the turn being gathered.
	open []schemas.Event
	// fromStart is true if the first event was the conversation's first.
	fromStart bool
	messages  int

	settings schemas.Settings
	// described is what the last change of settings showed.
	described schemas.Settings
	write     writeTrace
	turn      Turn
}

// NewTracer returns a tracer for the events after a snapshot, which may be zero.
func NewTracer(from schemas.Snapshot) *Tracer {
	t := &Tracer{settings: from.Transcript.Settings}
	t.write.resume(from.State)
	return t
}

// Add takes the next event, and returns the turn that it completes, if any.
func (t *Tracer) Add(e schemas.Event) (complete []Turn) {
	t.fromStart = t.fromStart || e.Seq == 1
	if e.Type == schemas.EventMessage {
		complete = t.Flush()
	}
	if t.open = append(t.open, e); e.Type == schemas.EventTurnEnded {
		complete = t.Flush()
	}
	return complete
}

// Flush returns the turn that the events have left unfinished, if any.
func (t *Tracer) Flush() []Turn {
	events := t.open
	if t.open = nil; len(events) == 0 {
		return nil
	}
	t.begin(events)
	for _, e := range events {
		t.place(e)
	}
	return []Turn{t.turn}
}

func (t *Tracer) begin(events []schemas.Event) {
	t.turn = Turn{Zone: time.UTC}
	name := t.settings.Timezone
	if first := events[0]; first.Type == schemas.EventMessage && complete(first) {
		if t.turn.Message, t.messages = first.Message, t.messages+1; t.fromStart {
			t.turn.Number = t.messages
		}
		name = cmp.Or(first.Message.Profile[schemas.ProfileTimezone], t.firstSettings(events).Timezone)
	}
	if zone, err := agent.LoadZone(name); err == nil {
		t.turn.Zone, t.turn.ZoneName = zone, name
	}
}

// firstSettings returns those of the turn's first model call, which are recorded just before it.
func (t *Tracer) firstSettings(events []schemas.Event) schemas.Settings {
	i := slices.IndexFunc(events, func(e schemas.Event) bool { return e.Settings != nil || e.Answer != nil })
	if i >= 0 && events[i].Settings != nil {
		return *events[i].Settings
	}
	return t.settings
}

// place explains an event, and adds it to the step under way or to a new one.
func (t *Tracer) place(e schemas.Event) {
	kind := t.kindOf(e)
	entry := t.explain(e)
	steps := t.turn.Steps
	joins := kind == StepCalls || kind == StepWrite && e.Type != schemas.EventProposed
	if last := len(steps) - 1; joins && last >= 0 && steps[last].Kind == kind {
		steps[last].Entries = append(steps[last].Entries, entry)
		return
	}
	t.turn.Steps = append(t.turn.Steps, Step{Kind: kind, Entries: []Entry{entry}})
}

func (t *Tracer) kindOf(e schemas.Event) StepKind {
	switch {
	case e.Type == schemas.EventMessage:
		return StepMessage
	case e.Type == schemas.EventTurnEnded:
		return StepEnd
	case e.Answer != nil || e.Compaction != nil || e.Type == schemas.EventFellBack:
		return StepModel
	case t.write.open || t.write.answeredBy(e) || e.Proposal != nil || e.Approval != nil || e.Attempt != nil || e.Report != nil || e.Receipt != nil || e.Notice != nil || e.Type == schemas.EventWriteResumed:
		return StepWrite
	case e.Result != nil:
		return StepCalls
	}
	return StepNote
}

// complete reports whether an event has the fields that its type promises. Only a damaged or
// forged one does not.
func complete(e schemas.Event) bool {
	switch e.Type {
	case schemas.EventRunStarted, schemas.EventRunReset:
		return e.Run != nil
	case schemas.EventConfigured:
		return e.Settings != nil
	case schemas.EventQueued, schemas.EventMessage:
		return e.Message != nil
	case schemas.EventAnswer:
		return e.Answer != nil
	case schemas.EventToolResult:
		return e.Result != nil
	case schemas.EventProposed:
		return e.Proposal != nil
	case schemas.EventEscalated, schemas.EventApproved:
		return e.Approval != nil
	case schemas.EventProposalClosed, schemas.EventWriteHeld, schemas.EventWriteRefused, schemas.EventWriteUnknown:
		return e.Notice != nil && e.Notice.Reason != nil
	case schemas.EventWriteStarted:
		return e.Attempt != nil
	case schemas.EventWriteReported:
		return e.Report != nil
	case schemas.EventReceipt:
		return e.Receipt != nil
	case schemas.EventWriteResolved:
		return e.Resolution != nil
	case schemas.EventCompacted:
		return e.Compaction != nil
	case schemas.EventTurnEnded:
		return e.End != nil
	case schemas.EventInputRefused:
		return e.Refusal != nil && e.Refusal.Reason != nil
	}
	return true
}
