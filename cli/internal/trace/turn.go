package trace

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/schemas"
)

// maxObservationBytes is how much of a result the readable trace shows.
const maxObservationBytes = 4 << 10

func (t *tracer) beginTurn(zone string) {
	t.turn = turn{number: t.turn.number + 1, began: t.event.Time}
	label, sent := t.useZone(zone), t.event.Message.SentAt
	t.out.Space()
	t.out.Say(screen.Strong, "", fmt.Sprintf("Turn %d, %s %s (%s)", t.turn.number, sent.In(t.zone).Weekday(), t.clock(sent), label))
}

func (t *tracer) message(m schemas.UserMessage) {
	t.step("message", "%s: %s", t.event.By, m.Text)
	var profile []string
	for _, key := range slices.Sorted(maps.Keys(m.Profile)) {
		profile = append(profile, key+"="+m.Profile[key])
	}
	t.detail("profile", strings.Join(profile, ", "))
	if m.Replayed {
		t.detail("replayed", "A run that a reset discarded may already have acted on this.")
	}
}

// configured leaves out a prompt that has not changed.
func (t *tracer) configured(settings schemas.Settings) {
	t.step("settings", "agent %s, model %s", settings.Agent, settings.Model)
	var tools []string
	for _, tool := range settings.Tools {
		tools = append(tools, fmt.Sprintf("%s (%s)", tool.Name, tool.Kind))
	}
	t.detail("tools", strings.Join(tools, ", "))
	if settings.Timezone != t.settings.Timezone {
		t.detail("zone", t.useZone(settings.Timezone))
	}
	if settings.Prompt != t.settings.Prompt {
		t.detail("prompt", settings.Prompt)
	}
	t.settings = settings
}

func (t *tracer) answer(a schemas.Answer) {
	t.count(a.Usage)
	line := fmt.Sprintf("%s, %s, %s", t.settings.Model, screen.Took(a.Took), tokens(a.Usage))
	if a.Attempt > 1 {
		line += fmt.Sprintf(", on attempt %d", a.Attempt)
	}
	if a.Partial {
		line += ", cut short"
	}
	t.step("model", "%s", line)
	t.detail("says", a.Text)
	for _, call := range a.Calls {
		t.detail("calls", fmt.Sprintf("%s (%s) %s", call.Tool, call.ID, call.Arguments))
	}
}

func (t *tracer) result(r schemas.ToolResult) {
	line := fmt.Sprintf("%s (%s)", r.Tool, r.CallID)
	if !r.StartedAt.IsZero() {
		line += fmt.Sprintf(", at %s for %s", r.StartedAt.In(t.zone).Format("15:04:05.000"), screen.Took(r.Took))
	}
	t.step("result", "%s", line)
	t.detail("ran with", spaced(r.Arguments))
	t.ignored(r.Ignored)
	t.detail("observed", observation(r.Output))
	t.detail("error", reason(r.Error))
	t.detail("fault", r.Fault)
}

func (t *tracer) compacted(c schemas.Compaction) {
	t.count(c.Usage)
	t.step("compacted", "%d older entries left the model's view, %s", c.Removed, tokens(c.Usage))
	t.detail("summary", c.Summary)
}

func (t *tracer) endTurn(end schemas.TurnEnd) {
	t.step("turn end", "%s after %s, model calls: %d, %s", end.Outcome, screen.Took(t.event.Time.Sub(t.turn.began)), t.turn.modelCalls, tokens(t.turn.usage))
	t.detail("because", reason(end.Error))
	for _, write := range end.Writes {
		t.detail("changed", write)
	}
	if len(end.Writes) == 0 && end.Outcome != schemas.TurnUnknown {
		t.detail("changed", "nothing")
	}
}

func (t *tracer) count(used schemas.Usage) {
	t.turn.modelCalls, t.turn.usage = t.turn.modelCalls+1, t.turn.usage.Plus(used)
}

func tokens(used schemas.Usage) string {
	switch {
	case used == schemas.Usage{}:
		return "no tokens reported"
	case used.Cached > 0:
		return fmt.Sprintf("tokens: %d in (%d cached), %d out", used.Input, used.Cached, used.Output)
	}
	return fmt.Sprintf("tokens: %d in, %d out", used.Input, used.Output)
}

func observation(output json.RawMessage) string {
	if len(output) <= maxObservationBytes {
		return spaced(output)
	}
	return fmt.Sprintf("%s (%d bytes; --json has all of it)", schemas.Clip(spaced(output), maxObservationBytes), len(output))
}

// spaced puts JSON on one line, with spaces at which it can wrap.
func spaced(value json.RawMessage) string {
	indented, err := json.MarshalIndent(value, "", "")
	if len(value) == 0 || err != nil {
		return string(value)
	}
	return strings.NewReplacer(",\n", ", ", "\n", "").Replace(string(indented))
}
