package review_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/review"
	"github.com/assent/assent/schemas"
)

const (
	done, unknown, absent = schemas.OutcomeDone, schemas.OutcomeUnknown, schemas.OutcomeAbsent
	refused, pending      = schemas.OutcomeRefused, schemas.OutcomePending
)

type event = schemas.Event

func proposed(options ...func(*schemas.Proposal)) *story { return newStory().propose(options...) }
func approved() *story                                   { return proposed().approve() }
func attempted() *story                                  { return approved().attempt() }
func inDoubt() *story                                    { return attempted().report(unknown) }
func escalated() *story                                  { return proposed(supervised).approve() }
func held() *story                                       { return attempted().notice(schemas.EventWriteHeld) }
func leftUnknown() *story                                { return inDoubt().notice(schemas.EventWriteUnknown).end() }

func TestHonestConversationsKeepThePromises(t *testing.T) {
	for name, s := range map[string]*story{
		"two writes":              attempted().finish().propose().approve().attempt().finish(),
		"a policy":                proposed(byPolicy).approve().attempt().finish(),
		"a second approver":       escalated().countersign().attempt().finish(),
		"a policy and a second":   proposed(byPolicy, supervised).approve().countersign().attempt().finish(),
		"withdrawn when half way": escalated().notice(schemas.EventProposalClosed).end(),
		"refused":                 attempted().report(refused).notice(schemas.EventWriteRefused).end(),
		"tried again":             inDoubt().lookUp(absent).attempt().finish(),
		"found by a lookup":       inDoubt().lookUp(done).receipt().tellModel().end(),
		"failed after acceptance": attempted().report(pending).lookUp(refused).notice(schemas.EventWriteRefused).end(),
		"held for days":           held().just(schemas.EventWriteResumed).wait(72 * time.Hour).attempt().report(unknown).lookUp(absent).attempt().finish(),
		"cancelled while held":    held().just(schemas.EventCancelled).notice(schemas.EventWriteRefused).end(),
		"resolved":                leftUnknown().resolve().propose().approve().attempt().finish(),
		"looked up after a reset": approved().reset().lookUp(done).receipt().end(),
		"approved after a reset":  proposed().reset().approve().lookUp(absent).attempt().finish(),
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "from the start", review.Check(s.events), nil)
			whole := review.NewChecker(schemas.Snapshot{})
			for i, e := range s.events {
				equal(t, "the snapshot", whole.Continue(s.snapshot(i)), nil)
				equal(t, "the step", whole.Add(e), nil)
			}
		})
	}
}

// In each story the last event is the first that is wrong.
func TestTheCheckerNamesTheFirstBrokenStep(t *testing.T) {
	type broken struct {
		story  *story
		reason string
	}
	for promise, cases := range map[review.Promise][]broken{
		review.PromiseConsent: {
			{proposed().attempt(), "no approval"},
			{escalated().attempt(), "no approval"},
			{proposed().propose(), "still open"},
			{approved().edit(func(e *event) { e.Approval.ProposalID = "other" }), "never made"},
			{proposed().edit(func(e *event) { e.Proposal.Arguments = json.RawMessage(`{"cents":50000}`) }).approve(), "other bytes"},
			{proposed().edit(func(e *event) { e.Proposal.Target = "another card" }).approve(), "other bytes"},
			{proposed(supervised).edit(func(e *event) { e.Proposal.SecondApprover = "" }).approve(), "other bytes"},
			{escalated().edit(func(e *event) { e.Proposal.Summary = "Refund 5" }), "other bytes"},
			{approved().wait(25 * time.Hour), "expired"},
			{approved().edit(func(e *event) { e.By = "stranger" }), `"stranger" approved`},
			{escalated().edit(func(e *event) { e.By = "stranger" }), `"stranger" approved`},
			{approved().edit(func(e *event) { e.Approval.TokenID = "" }), "neither"},
			{approved().edit(func(e *event) { e.Approval.Policy = "invented" }), "does not cover"},
			{escalated().edit(func(e *event) { e.Type = schemas.EventApproved }), "does not follow"},
			{escalated().countersign().edit(func(e *event) { e.Approval.TokenID = "other" }), "does not follow"},
			{escalated().countersign().edit(func(e *event) { e.Approval.Second = nil }), "no supervisor"},
			{escalated().countersign().edit(func(e *event) { e.Approval.Second.Role = "intern" }), "no supervisor"},
			{escalated().countersign().edit(func(e *event) { e.By = "stranger" }), "in the name of"},
			{escalated().countersign().edit(func(e *event) { e.By, e.Approval.Second.By = "owner", "owner" }), "their own second"},
			{attempted().edit(func(e *event) { e.Attempt.ProposalID = "other" }), "the approval is for"},
			{approved().reset().lookUp(absent).attempt(), "another run"},
			{proposed(byPolicy).approve().reset().lookUp(absent).attempt(), "another run"},
			{held().attempt(), "held"},
			{approved().just(schemas.EventCancelled).attempt(), "cancelled"},
		},
		review.PromiseOnce: {
			{approved().approve(), "already decided"},
			{attempted().finish().approve(), "already decided"},
			{proposed().notice(schemas.EventProposalClosed).approve(), "already decided"},
			{attempted().finish().attempt(), "already ended"},
			{attempted().finish().propose(func(p *schemas.Proposal) { p.ID = "p1" }), "id was used"},
			{attempted().finish().propose().approve().edit(func(e *event) { e.Approval.TokenID = "t5" }), "t5 was used"},
			{escalated().countersign().edit(func(e *event) { e.Approval.Second.TokenID = "t5" }), "t5 was used"},
			{leftUnknown().propose(), "blocked"},
			{proposed(byPolicy, func(p *schemas.Proposal) { p.Warning = "Again?" }), "may be a repeat"},
			{attempted().edit(func(e *event) { e.Attempt.OperationID = "fresh" }), "operation id"},
			{attempted().attempt(), "may have landed"},
			{inDoubt().attempt(), "may have landed"},
			{inDoubt().lookUp(unknown).attempt(), "may have landed"},
			{proposed().reset().approve().attempt(), "may have landed"},
			{approved().edit(func(e *event) { e.Approval.AfterReset = true }).attempt(), "may have landed"},
			{inDoubt().lookUp(absent).attempt().wait(time.Hour), "no longer drops"},
			{proposed(func(p *schemas.Proposal) { p.DedupesFor = 0 }).approve().attempt().report(unknown).lookUp(absent).attempt(), "no longer drops"},
			{attempted().report(done).lookUp(absent).attempt(), "already done"},
			{attempted().report(pending).lookUp(absent).attempt(), "already done"},
			{inDoubt().lookUp(absent).attempt().report(refused).lookUp(absent).attempt(), "already done"},
			{inDoubt().notice(schemas.EventWriteHeld), "already been reported"},
			{approved().report(done), "not on record"},
			{attempted().lookUp(absent), "still under way"},
		},
		review.PromiseReceipt: {
			{proposed().receipt(), "no approved write"},
			{attempted().report(done).receipt().receipt(), "no approved write"},
			{attempted().receipt(), "not reported"},
			{inDoubt().receipt(), "not reported"},
			{attempted().report(done).receipt().edit(func(e *event) { e.Receipt.Tool = "order" }), "another write"},
			{attempted().report(done).receipt().edit(func(e *event) { e.Receipt.Text = "Refunded twice" }), "differs"},
			{attempted().report(done).receipt().edit(func(e *event) { e.Receipt.Result = json.RawMessage(`{"paid":5}`) }), "differs"},
			{inDoubt().tellModel(), "no receipt"},
			{attempted().notice(schemas.EventWriteRefused), "may have"},
			{inDoubt().lookUp(absent).attempt().report(refused).notice(schemas.EventWriteRefused), "may have"},
			{inDoubt().notice(schemas.EventProposalClosed), "not waiting"},
			{inDoubt().end(), "no outcome"},
			{attempted().finish().edit(func(e *event) { e.End.Writes = nil }), "its receipts"},
			{attempted().finish().resolve(), "not unknown"},
		},
		review.PromiseRecord: {
			{approved().edit(func(e *event) { e.Seq++ }), "follows step 5"},
			{approved().edit(func(e *event) { e.Approval = nil }), "lacks"},
			{newStory().edit(func(e *event) { e.Type = schemas.EventCancelled }), "no run"},
			{proposed().reset().edit(func(e *event) { e.Run.Conversation.Owner = "stranger" }), "another conversation"},
		},
	} {
		for _, c := range cases {
			t.Run(string(promise)+" "+c.reason, func(t *testing.T) {
				wrong := c.story.last().Seq
				err := review.Check(c.story.end().events)
				got, _ := errors.AsType[*review.Violation](err)
				if got == nil || got.Seq != wrong || got.Promise != promise || !strings.Contains(got.Reason, c.reason) {
					t.Errorf("got %v, want step %d", err, wrong)
				}
			})
		}
	}
}

func TestARunMustStartWhereTheLastEnded(t *testing.T) {
	s := leftUnknown().resolve().propose().approve().attempt().notice(schemas.EventWriteUnknown).end().propose(func(p *schemas.Proposal) { p.Tool = "credit" })
	checker := review.NewChecker(schemas.Snapshot{})
	for _, e := range s.events {
		equal(t, "the step", checker.Add(e), nil)
	}
	for name, doctor := range map[string]func(*schemas.State){
		"a gap":             func(state *schemas.State) { state.Seq++ },
		"other bytes":       func(state *schemas.State) { p := *state.Pending; p.Summary = "More"; state.Pending = &p },
		"invented consent":  func(state *schemas.State) { state.Consent = &schemas.Approval{} },
		"invented approval": func(state *schemas.State) { state.Write.Proposal = *state.Pending },
		"a forgotten doubt": func(state *schemas.State) { state.Unknown = nil },
	} {
		snapshot := s.snapshot(len(s.events))
		if doctor(&snapshot.State); checker.Continue(snapshot) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
