// Package trace prints what package review makes of a conversation.
package trace

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/internal/plain"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// maxDataBytes is how much of a result the readable trace shows.
const maxDataBytes = 4 << 10

var shownAs = map[schemas.EventType]string{schemas.EventAnswer: "reply", schemas.EventProposed: "proposal", schemas.EventReceipt: "receipt"}

// WriteTurn prints a turn for a person.
func WriteTurn(out *screen.Screen, turn review.Turn) {
	out.Space()
	if turn.Message != nil {
		out.Say(screen.Strong, "", heading(turn))
	}
	for _, step := range turn.Steps {
		for _, entry := range step.Entries {
			writeEntry(out, entry, timing(turn, step, entry))
		}
	}
	var seen []string
	for _, entry := range turn.Entries() {
		if entry.Shown != "" {
			seen = append(seen, fmt.Sprintf("%s (%d)", cmp.Or(shownAs[entry.Event.Type], "notice"), entry.Event.Seq))
		}
	}
	if len(seen) > 0 {
		detail(out, "user saw", strings.Join(seen, ", "))
	}
	for _, entry := range turn.Entries() {
		for _, omission := range entry.NotDone {
			detail(out, "not done", fmt.Sprintf("%s (%d)", omission, entry.Event.Seq))
		}
	}
}

func heading(turn review.Turn) string {
	title, sent := "Turn", turn.Message.SentAt
	if turn.Number > 0 {
		title += " " + strconv.Itoa(turn.Number)
	}
	return fmt.Sprintf("%s, %s %s (%s)", title, sent.In(turn.Zone).Weekday(), turn.Clock(sent), cmp.Or(turn.ZoneName, "no time zone set"))
}

func timing(turn review.Turn, step review.Step, entry review.Entry) string {
	took := plain.Took(entry.Span.Duration())
	switch {
	case step.Kind == review.StepEnd && turn.Message != nil:
		return ", after " + plain.Took(entry.Event.Time.Sub(turn.Steps[0].Span().Start))
	case entry.Wait:
		return " (waited " + took + ")"
	case entry.Span.Duration() == 0:
		return ""
	case step.Kind == review.StepCalls:
		return fmt.Sprintf(", at %s for %s", entry.Span.Start.In(turn.Zone).Format("15:04:05.000"), took)
	}
	return ", took " + took
}

func writeEntry(out *screen.Screen, entry review.Entry, timing string) {
	out.Field(fmt.Sprintf("%4d %-10s ", entry.Event.Seq, entry.Label), entry.Text+timing)
	for _, d := range entry.Details {
		if d.Data && len(d.Value) > maxDataBytes {
			d.Value = schemas.Clip(d.Value, maxDataBytes) + " (cut; --json has all of it)"
		}
		detail(out, d.Label, d.Value)
	}
}

func detail(out *screen.Screen, label, value string) {
	out.Field(fmt.Sprintf("%4s   %-8s ", "", label), value)
}
