package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

func (t *Tracer) explain(e schemas.Event) Entry {
	entry := Entry{Event: e, Span: Span{e.Time, e.Time}}
	if !complete(e) {
		entry.say("damaged", ToneFault, "This %s event lacks its content.", e.Type)
		return entry
	}
	switch e.Type {
	case schemas.EventRunStarted:
		runStarted(&entry)
	case schemas.EventRunReset:
		entry.say("reset", ToneWarning, "An operator rewound the conversation. It goes on as run %s.", e.Run.ID)
	case schemas.EventConfigured:
		t.configured(&entry, *e.Settings)
	case schemas.EventQueued:
		entry.say("queued", "", "%s: %s", sender(e), e.Message.Text)
	case schemas.EventMessage:
		message(&entry, *e.Message)
	case schemas.EventAnswer:
		t.answer(&entry, *e.Answer)
	case schemas.EventToolResult:
		t.result(&entry, *e.Result)
	case schemas.EventFellBack:
		entry.say("fell back", ToneFault, "The fallback model has the rest of the turn.")
		entry.detail("because", reason(e.Failure))
		entry.Model = t.settings.Model
	case schemas.EventCompacted:
		t.compacted(&entry, *e.Compaction)
	case schemas.EventCancelled:
		entry.say("cancelled", ToneWarning, "by %s", sender(e))
	case schemas.EventTurnEnded:
		t.ended(&entry, *e.End)
	case schemas.EventInputRefused:
		entry.say("refused", ToneWarning, "%s from %s: %s", e.Refusal.Kind, sender(e), reason(e.Refusal.Reason))
		entry.detail("proposal", e.Refusal.ProposalID)
		entry.notDone("The request to %s from %s was not applied (%s).", e.Refusal.Kind, sender(e), e.Refusal.Reason.Code)
	case schemas.EventInputRepeated:
		entry.say("repeat", "", "Input %s from %s came again.", e.InputID, sender(e))
		entry.notDone("A repeated input was not applied again.")
	case schemas.EventClosed:
		entry.say("closed", "", "by %s", cmp.Or(sender(e), "Temporal, which ended the workflow"))
	default:
		t.explainWrite(&entry)
	}
	return entry
}

func runStarted(entry *Entry) {
	run := entry.Event.Run
	if entry.Event.Seq > 1 {
		entry.say("continued", "", "as run %s", run.ID)
		return
	}
	entry.say("started", "", "conversation %q of %s, run %s", run.Conversation.Key, run.Conversation.Owner, run.ID)
	entry.detail("tenant", run.Conversation.Tenant)
}

func message(entry *Entry, m schemas.UserMessage) {
	entry.say("message", "", "%s: %s", sender(entry.Event), m.Text)
	var profile []string
	for _, key := range slices.Sorted(maps.Keys(m.Profile)) {
		profile = append(profile, key+"="+m.Profile[key])
	}
	entry.detail("profile", strings.Join(profile, ", "))
	if m.Replayed {
		entry.detail("replayed", "A run that a reset discarded may already have acted on this.")
	}
}

// configured leaves out a prompt or a description that an earlier entry gave.
func (t *Tracer) configured(entry *Entry, settings schemas.Settings) {
	entry.say("settings", "", "agent %s, model %s", settings.Agent, settings.Model)
	var tools []string
	for _, tool := range settings.Tools {
		tools = append(tools, fmt.Sprintf("%s (%s)", tool.Name, tool.Kind))
	}
	entry.detail("tools", strings.Join(tools, ", "))
	if settings.Timezone != t.described.Timezone {
		entry.detail("zone", cmp.Or(settings.Timezone, "not set"))
	}
	if settings.Prompt != t.described.Prompt {
		entry.detail("prompt", settings.Prompt)
	}
	for _, tool := range settings.Tools {
		if tool.Description != t.described.Tool(tool.Name).Description {
			entry.detail("tool", tool.Name+": "+tool.Description)
		}
	}
	t.settings, t.described = settings, settings
}

func (t *Tracer) countCall(entry *Entry, used schemas.Usage) {
	entry.Model = t.settings.Model
	t.turn.ModelCalls, t.turn.Usage = t.turn.ModelCalls+1, t.turn.Usage.Plus(used)
}

func (t *Tracer) answer(entry *Entry, a schemas.Answer) {
	t.countCall(entry, a.Usage)
	entry.say("model", "", "%s, %s", cmp.Or(entry.Model, "answered"), tokens(a.Usage))
	if a.Attempt > 1 {
		entry.Text += fmt.Sprintf(", on attempt %d", a.Attempt)
	}
	if a.Partial {
		entry.Text += ", cut short"
	}
	entry.detail("says", a.Text)
	for _, call := range a.Calls {
		entry.detail("calls", fmt.Sprintf("%s (%s) %s", call.Tool, call.ID, call.Arguments))
	}
	entry.Span.Start, entry.Shown = entry.Event.Time.Add(-a.Took), a.Text
}

func (t *Tracer) compacted(entry *Entry, c schemas.Compaction) {
	if summarised(c) {
		t.countCall(entry, c.Usage)
	}
	entry.say("compacted", "", "%d older entries left the model's view, %s", c.Removed, tokens(c.Usage))
	entry.detail("summary", c.Summary)
}

func (t *Tracer) result(entry *Entry, r schemas.ToolResult) {
	entry.say("result", "", "%s (%s)", r.Tool, r.CallID)
	if t.write.answeredBy(entry.Event) {
		entry.Text += ": the model is given the outcome above"
		return
	}
	if !r.StartedAt.IsZero() {
		entry.Span = Span{r.StartedAt, r.StartedAt.Add(r.Took)}
	}
	entry.data("ran with", r.Arguments)
	entry.ignored(r.Ignored)
	entry.data("observed", r.Output)
	entry.withheld(r.Tool, r.Output)
	entry.tags(r.Tags)
	entry.detail("error", reason(r.Error))
	entry.detail("fault", r.Fault)
	switch {
	case r.Error == nil:
	case r.Error.Code == schemas.CodeToolFailed:
		entry.Tone = ToneFault
	case t.settings.Tool(r.Tool).Kind == schemas.KindWrite:
		entry.Tone = ToneWarning
		entry.notDone("The write %s was refused before it reached the user (%s).", r.Tool, r.Error.Code)
	default:
		entry.Tone = ToneWarning
		entry.notDone("The call to %s was refused (%s).", r.Tool, r.Error.Code)
	}
}

func (t *Tracer) ended(entry *Entry, end schemas.TurnEnd) {
	t.turn.End, t.write.open = &end, false
	entry.say("turn end", "", "%s, model calls: %d, %s", end.Outcome, t.turn.ModelCalls, tokens(t.turn.Usage))
	if t.turn.Message == nil {
		entry.Text = string(end.Outcome) // The counts would be of part of the turn.
	}
	entry.detail("because", reason(end.Error))
	for _, write := range end.Writes {
		entry.detail("changed", write)
	}
	if len(end.Writes) == 0 && end.Outcome != schemas.TurnUnknown {
		entry.detail("changed", "nothing")
	}
	if end.Outcome == schemas.TurnFailed && end.Error != nil {
		entry.Tone, entry.Shown = ToneFault, end.Error.Message
	}
}
