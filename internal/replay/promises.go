package replay

import (
	"bytes"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"

	"github.com/assent/assent/internal/history"
	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

// checkPromises returns the run's first violation, in its events or in what Temporal saw.
func checkPromises(checker *review.Checker, run *history.Run, recorded *historypb.History) error {
	contradiction := crossExamine(recorded)
	for _, e := range run.Events {
		if err := checker.Add(e); err != nil {
			return err
		}
		if contradiction != nil && contradiction.Seq <= e.Seq {
			break
		}
	}
	if contradiction != nil {
		return contradiction
	}
	return nil
}

// witness holds the workflow's events against Temporal's own record of its activities. Events
// alone could not show a write that the workflow dispatched without recording it.
type witness struct {
	last schemas.Event
	// approved is the fingerprint of the latest approval, and due is true from the record of an
	// attempt to its dispatch.
	approved string
	due      bool
	// asked is the history event that scheduled the latest attempt or lookup, and answer its result.
	asked  int64
	answer schemas.Report
}

func crossExamine(recorded *historypb.History) *review.Violation {
	var w witness
	for _, event := range recorded.GetEvents() {
		if promise, reason := w.see(event); promise != "" {
			return &review.Violation{Seq: w.last.Seq, Type: w.last.Type, Promise: promise, Reason: reason}
		}
	}
	return nil
}

// see takes a payload that cannot be decoded as empty, which then matches nothing.
func (w *witness) see(event *historypb.HistoryEvent) (broken review.Promise, reason string) {
	if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled != nil {
		return w.scheduled(event.GetEventId(), scheduled)
	}
	if completed := event.GetActivityTaskCompletedEventAttributes(); completed != nil && completed.GetScheduledEventId() == w.asked {
		_ = converter.GetDefaultDataConverter().FromPayloads(completed.GetResult(), &w.answer)
	}
	for _, e := range markerEvents(event) {
		switch w.last = e; {
		case e.Type == schemas.EventApproved && e.Approval != nil:
			w.approved = e.Approval.Fingerprint
		case e.Type == schemas.EventWriteStarted:
			w.due = true
		case e.Type == schemas.EventWriteHeld && w.answer.Outcome != schemas.OutcomeHeld:
			return review.PromiseOnce, "the attempt is recorded as not made, and its activity did not say so"
		case e.Report != nil && !w.supports(*e.Report):
			return review.PromiseReceipt, "no activity returned this result"
		}
	}
	return "", ""
}

func (w *witness) scheduled(id int64, activity *historypb.ActivityTaskScheduledEventAttributes) (broken review.Promise, reason string) {
	name := activity.GetActivityType().GetName()
	if name == schemas.ActivityExecute || name == schemas.ActivityLookup {
		w.asked, w.answer = id, schemas.Report{}
	}
	if name != schemas.ActivityExecute {
		return "", ""
	}
	var input schemas.WriteInput
	_ = converter.GetDefaultDataConverter().FromPayloads(activity.GetInput(), &input)
	switch {
	case !w.due:
		return review.PromiseOnce, "after it, Temporal dispatched a write for which no attempt is on record"
	case input.Proposal.Fingerprint() != w.approved:
		return review.PromiseConsent, "after it, Temporal dispatched other bytes than were approved"
	case activity.GetRetryPolicy().GetMaximumAttempts() != 1:
		return review.PromiseOnce, "after it, a write was dispatched that Temporal could retry by itself"
	}
	w.due = false
	return "", ""
}

// supports reports whether an activity is behind the report. Only an unknown outcome needs none.
func (w *witness) supports(report schemas.Report) bool {
	return report.Outcome == schemas.OutcomeUnknown ||
		report.Outcome == w.answer.Outcome && report.Receipt == w.answer.Receipt && bytes.Equal(report.Result, w.answer.Result)
}

// markerEvents leaves the reporting of a malformed marker to [history.Decode].
func markerEvents(event *historypb.HistoryEvent) []schemas.Event {
	marker := event.GetMarkerRecordedEventAttributes()
	events, _ := history.MarkerEvents(converter.GetDefaultDataConverter(), marker.GetMarkerName(), marker.GetDetails())
	return events
}
