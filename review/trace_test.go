package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// outline gives each step's kind and labels, and the length of any span.
func outline(turn review.Turn) (steps []string) {
	for _, step := range turn.Steps {
		var labels []string
		for _, entry := range step.Entries {
			switch took := entry.Span.Duration(); {
			case entry.Wait:
				labels = append(labels, fmt.Sprint(entry.Label, " after ", took))
			case took > 0:
				labels = append(labels, fmt.Sprint(entry.Label, " ", took))
			default:
				labels = append(labels, entry.Label)
			}
		}
		steps = append(steps, fmt.Sprintf("%s: %s", step.Kind, strings.Join(labels, ", ")))
	}
	return steps
}

func eventful() *story {
	s := escalated().wait(time.Minute).just(schemas.EventInputRepeated).countersign().wait(time.Hour).attempt().notice(schemas.EventWriteHeld)
	return s.just(schemas.EventWriteResumed).wait(time.Hour).attempt().report(unknown).lookUp(done).receipt().tellModel().end()
}

func TestAWriteIsOneStepWithItsWaitsAndAttempts(t *testing.T) {
	turn := review.Turns(schemas.Snapshot{}, eventful().events)[1]
	equal(t, "steps", outline(turn), []string{"message: message", "note: settings", "model: model 1s",
		"write: proposal, escalated after 1m1s, repeat, approved after 1h0m2s, attempt, held, resumed after 1h0m1s, attempt, provider 1s, lookup 1s, receipt, result",
		"end: turn end"})
	var shown, notDone []string
	for _, entry := range turn.Entries() {
		shown, notDone = append(shown, entry.Shown), append(notDone, entry.NotDone...)
	}
	equal(t, "shown", slices.DeleteFunc(shown, func(text string) bool { return text == "" }), []string{"One moment.", "Refund 500", "Because.", "Refunded"})
	equal(t, "not done", notDone, []string{"A repeated input was not applied again.",
		"refund was held back before the provider was asked (why).", "The write was not repeated: a lookup found it done."})
	equal(t, "number and zone", []any{turn.Number, turn.ZoneName, turn.Clock(start)}, []any{1, "Asia/Dubai", "2026-07-18 09:00:00 +04:00"})
}

func TestReadsShareAStepAndKeepTheirOwnTimes(t *testing.T) {
	result := func(id string, took time.Duration) event {
		return event{Type: schemas.EventToolResult, Result: &schemas.ToolResult{CallID: id, Tool: "order", StartedAt: start, Took: took, Ignored: []string{"customer"}}}
	}
	turn := review.Turns(schemas.Snapshot{}, newStory().ask().add(result("a", time.Second), result("b", 3*time.Second)).events)[1]
	reads := turn.Steps[len(turn.Steps)-1]
	equal(t, "step", outline(turn)[3], "calls: result 1s, result 3s")
	equal(t, "span and omission", []any{reads.Span().Duration(), reads.Entries[0].NotDone}, []any{3 * time.Second, []string{"The model's customer was not used."}})
}

func TestAnyWindowHoldsEachEventOnce(t *testing.T) {
	s := eventful().propose().notice(schemas.EventProposalClosed).end().just(schemas.EventClosed)
	for from := range s.events {
		for to := from; to <= len(s.events); to++ {
			for _, snapshot := range []schemas.Snapshot{{}, s.snapshot(from)} {
				var got []schemas.Event
				for _, turn := range review.Turns(snapshot, s.events[from:to]) {
					if from > 0 && turn.Number != 0 {
						t.Fatalf("a window from %d numbers a turn %d", from, turn.Number)
					}
					for _, entry := range turn.Entries() {
						got = append(got, entry.Event)
					}
				}
				if !slices.Equal(got, s.events[from:to]) {
					t.Fatalf("the window from %d to %d has %d events, or others", from, to, len(got))
				}
			}
		}
	}
}

func TestAnEventWithoutItsContentIsShownAsDamaged(t *testing.T) {
	for _, e := range eventful().events {
		bare := event{Seq: e.Seq, Time: e.Time, Type: e.Type, By: e.By}
		label := review.Turns(schemas.Snapshot{}, []event{bare})[0].Entries()[0].Label
		equal(t, string(e.Type)+" is damaged", label == "damaged", bare != e)
	}
}

func TestACallRefusedAfterItsProposalChangedShowsTheNewReason(t *testing.T) {
	s := attempted().report(refused).notice(schemas.EventWriteRefused)
	s.add(event{Type: schemas.EventToolResult, Result: &schemas.ToolResult{CallID: s.proposal.CallID, Tool: "refund", Error: schemas.Errorf("too_late", "No.")}})
	entries := review.Turns(schemas.Snapshot{}, s.events)[1].Entries()
	equal(t, "details", entries[len(entries)-1].Details, []review.Detail{{Label: "error", Value: "[too_late] No."}})
}
