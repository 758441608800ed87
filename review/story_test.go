package review_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
)

var (
	start    = time.Date(2026, 7, 18, 5, 0, 0, 0, time.UTC)
	identity = schemas.Identity{Owner: "owner", Key: "main"}
	settings = schemas.Settings{Agent: "support", Model: "m", Prompt: "Help.", Timezone: "Asia/Dubai", Tools: []schemas.ToolSpec{
		{Name: "order", Kind: schemas.KindRead, Parameters: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string"},"days":{"type":"number","default":30},"note":{"type":"string"}}}`)},
		{Name: "refund", Kind: schemas.KindWrite, Parameters: json.RawMessage(`{"type":"object"}`)},
	}}
	paid = json.RawMessage(`{"paid":500}`)
)

// story writes a conversation as the workflow would, one second an event.
type story struct {
	events   []schemas.Event
	run      string
	proposal schemas.Proposal
	first    *schemas.Approval
	receipts []string
}

func newStory() *story {
	s := &story{run: "run-1"}
	return s.add(schemas.Event{Type: schemas.EventRunStarted, Run: &schemas.Run{ID: s.run, Conversation: identity}})
}

func (s *story) add(events ...schemas.Event) *story {
	for _, e := range events {
		e.Seq, e.Time = 1, start
		if len(s.events) > 0 {
			e.Seq, e.Time = s.last().Seq+1, s.last().Time.Add(time.Second)
		}
		s.events = append(s.events, e)
	}
	return s
}

func (s *story) last() *schemas.Event { return &s.events[len(s.events)-1] }

// edit doctors the last event.
func (s *story) edit(change func(*schemas.Event)) *story {
	change(s.last())
	return s
}

func (s *story) wait(d time.Duration) *story {
	return s.edit(func(e *schemas.Event) { e.Time = e.Time.Add(d) })
}

func (s *story) ask(calls ...schemas.Call) *story {
	return s.add(
		schemas.Event{Type: schemas.EventMessage, By: "owner", Message: &schemas.UserMessage{Text: "Refund me.", SentAt: start}},
		schemas.Event{Type: schemas.EventConfigured, Settings: &settings},
		schemas.Event{Type: schemas.EventAnswer, Answer: &schemas.Answer{Text: "One moment.", Calls: calls, Took: time.Second}},
	)
}

func byPolicy(p *schemas.Proposal)   { p.Policy = "small" }
func supervised(p *schemas.Proposal) { p.SecondApprover = "supervisor" }

func (s *story) propose(options ...func(*schemas.Proposal)) *story {
	id := fmt.Sprint("p", len(s.events))
	p := schemas.Proposal{
		ID: id, CallID: id, Tool: "refund", Arguments: json.RawMessage(`{"cents":500}`), Summary: "Refund 500",
		ExpiresAt: s.last().Time.Add(24 * time.Hour), DedupesFor: time.Hour,
	}
	for _, option := range options {
		option(&p)
	}
	s.proposal = p
	return s.ask(schemas.Call{ID: id, Tool: "refund"}).add(schemas.Event{Type: schemas.EventProposed, Proposal: &p})
}

func (s *story) approve() *story {
	p := s.proposal
	e := schemas.Event{Type: schemas.EventApproved, Approval: &schemas.Approval{ProposalID: p.ID, Fingerprint: p.Fingerprint(), Run: s.run, Policy: p.Policy}}
	if p.Policy == "" {
		e.By, e.Approval.TokenID = "owner", fmt.Sprint("t", len(s.events))
	}
	if s.first = e.Approval; p.SecondApprover != "" {
		e.Type, e.Proposal = schemas.EventEscalated, &p
	}
	return s.add(e)
}

func (s *story) countersign() *story {
	both := *s.first
	both.Second = &schemas.Countersignature{By: "lead", Role: "supervisor", TokenID: fmt.Sprint("t", len(s.events)), Reason: "Loyal."}
	return s.add(schemas.Event{Type: schemas.EventApproved, By: "lead", Approval: &both})
}

func (s *story) attempt() *story {
	attempt := schemas.Attempt{ProposalID: s.proposal.ID, OperationID: s.proposal.OperationID(), Number: s.snapshot(len(s.events)).State.Write.Attempts + 1}
	return s.add(schemas.Event{Type: schemas.EventWriteStarted, Attempt: &attempt})
}

func (s *story) report(outcome schemas.Outcome) *story {
	report := &schemas.Report{Outcome: outcome}
	switch outcome {
	case schemas.OutcomeDone:
		report.Result, report.Receipt = paid, "Refunded"
	case schemas.OutcomeRefused:
		report.Reason = schemas.Errorf("declined", "No.")
	}
	return s.add(schemas.Event{Type: schemas.EventWriteReported, Report: report})
}

func (s *story) lookUp(outcome schemas.Outcome) *story {
	return s.report(outcome).edit(func(e *schemas.Event) { e.Report.Lookup = true })
}

func (s *story) receipt() *story {
	s.receipts = append(s.receipts, "Refunded")
	return s.add(schemas.Event{Type: schemas.EventReceipt, Receipt: &schemas.Receipt{
		ProposalID: s.proposal.ID, OperationID: s.proposal.OperationID(), Tool: "refund", Text: "Refunded", Result: paid,
	}})
}

func (s *story) tellModel() *story {
	return s.add(schemas.Event{Type: schemas.EventToolResult, Result: &schemas.ToolResult{CallID: s.proposal.CallID, Tool: "refund", Output: paid}})
}

func (s *story) notice(kind schemas.EventType) *story {
	return s.add(schemas.Event{Type: kind, Notice: s.proposal.Notice(schemas.Errorf("why", "Because."))})
}

func (s *story) just(kind schemas.EventType) *story { return s.add(schemas.Event{Type: kind}) }

func (s *story) reset() *story {
	s.run += "-reset"
	s.add(schemas.Event{Type: schemas.EventRunReset, Run: &schemas.Run{ID: s.run, Conversation: identity}})
	return s.edit(func(e *schemas.Event) { e.Seq += 1000 })
}

func (s *story) end() *story {
	writes := s.receipts
	s.receipts = nil
	return s.add(schemas.Event{Type: schemas.EventTurnEnded, End: &schemas.TurnEnd{Outcome: schemas.TurnCompleted, Writes: writes}})
}

func (s *story) resolve() *story {
	return s.add(schemas.Event{Type: schemas.EventWriteResolved, Resolution: &schemas.Resolution{ProposalID: s.proposal.ID}})
}

func (s *story) finish() *story { return s.report(schemas.OutcomeDone).receipt().tellModel().end() }

// snapshot folds the first n events.
func (s *story) snapshot(n int) (snapshot schemas.Snapshot) {
	for _, e := range s.events[:n] {
		snapshot.Apply(e)
	}
	return snapshot
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if g, w := fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}
