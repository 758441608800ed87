package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
)

// What the audit counts: first the faults, of which there must be none, then what was exercised.
const (
	duplicate    = "duplicate effects"
	noConsent    = "writes without consent"
	lost         = "lost acknowledged requests"
	appliedTwice = "requests applied twice"
	falseReceipt = "false receipts"
	unreported   = "unreported effects"
	wrongStream  = "streams that differ from history"
	wrongAnswer  = "wrong HTTP answers"
	stuck        = "stuck conversations"

	acknowledged = "acknowledged requests"
	resent       = "requests sent more than once"
	receipts     = "receipts"
	lookups      = "lookups"
	refusals     = "refused writes"
	unknowns     = "unknown writes"
	failedTurns  = "failed turns"
)

type tally map[string]int

func (t tally) String() string {
	var text strings.Builder
	for _, name := range []string{
		duplicate, noConsent, lost, appliedTwice, falseReceipt, unreported, wrongStream, wrongAnswer, stuck,
		acknowledged, resent, receipts, lookups, refusals, unknowns, failedTurns,
	} {
		fmt.Fprintf(&text, "\n%5d %s", t[name], name)
	}
	return text.String()
}

// sent is a request, and the last answer to it.
type sent struct {
	id, token, path, body string
	tries, status         int
	answer                string
	sentAt, settledAt     time.Time
}

// wasStored counts a 409 too: the conversation took the request in, and refused it.
func (r *sent) wasStored() bool {
	return r.status == http.StatusAccepted || r.status == http.StatusConflict
}

// effect is a change that was found in a calendar or the shop.
type effect struct {
	operation string
	// mentions is what the summary that was approved must have said.
	mentions []string
}

func (e effect) isDescribedBy(p schemas.Proposal) bool {
	return !slices.ContainsFunc(e.mentions, func(words string) bool { return !strings.Contains(p.Summary, words) })
}

// record is all that is known of one conversation.
type record struct {
	// What the user did and saw.
	requests []*sent
	approved []schemas.Proposal
	streamed []schemas.Event
	state    schemas.State
	gaveUp   bool

	// What history and the providers hold at the end.
	stored  []schemas.Event
	effects []effect
}

func (r *record) atRest() bool {
	return r.state.Status() != schemas.StatusWorking && !slices.ContainsFunc(r.requests, func(request *sent) bool {
		return request.wasStored() && !slices.ContainsFunc(r.streamed, func(e schemas.Event) bool { return e.Answers(e.By, request.id) })
	})
}

func (r *record) longestWait() (longest time.Duration) {
	for _, request := range r.requests {
		longest = max(longest, request.settledAt.Sub(request.sentAt))
	}
	return longest
}

func (r *record) String() string {
	var text strings.Builder
	for _, request := range r.requests {
		fmt.Fprintf(&text, "  %s %s %s, try %d: %d %.200s\n", request.sentAt.UTC().Format(time.StampMilli), request.id, request.path, request.tries, request.status, strings.TrimSpace(request.answer))
	}
	for _, e := range r.stored {
		fmt.Fprintf(&text, "  %s %d %s %s\n", e.Time.Format(time.StampMilli), e.Seq, e.Type, e.InputID)
	}
	return fmt.Sprintf("%s  streamed %d events; effects: %v", &text, len(r.streamed), r.effects)
}

// audit adds to the tally, and returns the faults.
func (r *record) audit(t tally) (faults []string) {
	fail := func(fault string) {
		// A conversation that has not finished may yet answer its requests, and report its effects.
		if !r.gaveUp || fault != lost && fault != unreported && fault != wrongAnswer {
			t[fault]++
			faults = append(faults, fault)
		}
	}
	r.auditRequests(t, fail)
	r.auditEffects(fail)
	r.auditEvents(t, fail)
	if r.gaveUp {
		fail(stuck)
	}
	same := func(a, b schemas.Event) bool { return a.Seq == b.Seq && a.Type == b.Type && a.Time.Equal(b.Time) }
	if !slices.EqualFunc(r.streamed, r.stored[:min(len(r.streamed), len(r.stored))], same) {
		fail(wrongStream)
	}
	return faults
}

func (r *record) auditRequests(t tally, fail func(string)) {
	for _, request := range r.requests {
		var answers []schemas.EventType
		for _, e := range r.stored {
			if e.Answers(e.By, request.id) && e.Type != schemas.EventInputRepeated {
				answers = append(answers, e.Type)
			}
		}
		switch {
		case !request.wasStored():
			fail(wrongAnswer)
			continue
		case len(answers) == 0:
			fail(lost)
		case len(answers) > 1:
			fail(appliedTwice)
		}
		t[acknowledged]++
		t[resent] += min(request.tries-1, 1)
	}
}

// auditEffects goes by what the user approved, and not by what history says they did.
func (r *record) auditEffects(fail func(string)) {
	unused := slices.Clone(r.approved)
	for _, e := range r.effects {
		switch i := slices.IndexFunc(unused, func(p schemas.Proposal) bool { return p.OperationID() == e.operation && e.isDescribedBy(p) }); {
		case i >= 0:
			proposal := unused[i].ID
			if unused = slices.Delete(unused, i, i+1); !slices.ContainsFunc(r.stored, func(event schemas.Event) bool {
				return event.Type == schemas.EventReceipt && event.Receipt.ProposalID == proposal || event.Type == schemas.EventWriteUnknown && event.Notice.ProposalID == proposal
			}) {
				fail(unreported)
			}
		case slices.ContainsFunc(r.approved, e.isDescribedBy):
			fail(duplicate)
		default:
			fail(noConsent)
		}
	}
}

func (r *record) auditEvents(t tally, fail func(string)) {
	unclaimed := slices.Clone(r.effects)
	for _, event := range r.stored {
		switch {
		case event.Type == schemas.EventReceipt:
			t[receipts]++
			if i := slices.IndexFunc(unclaimed, func(e effect) bool { return e.operation == event.Receipt.OperationID }); i >= 0 {
				unclaimed = slices.Delete(unclaimed, i, i+1)
			} else {
				fail(falseReceipt)
			}
		case event.Type == schemas.EventWriteReported && event.Report.Lookup:
			t[lookups]++
		case event.Type == schemas.EventWriteRefused:
			t[refusals]++
		case event.Type == schemas.EventWriteUnknown:
			t[unknowns]++
		case event.Type == schemas.EventTurnEnded && event.End.Outcome == schemas.TurnFailed:
			t[failedTurns]++
		}
	}
}

func TestTheChaosAuditFindsEachFault(t *testing.T) {
	proposal := schemas.Proposal{ID: "p", Summary: "Refund $5.00"}
	for want, spoil := range map[string]func(*record){
		"":           func(*record) {},
		duplicate:    func(r *record) { r.effects = append(r.effects, effect{"another", []string{"$5.00"}}) },
		noConsent:    func(r *record) { r.effects[0].mentions = []string{"$50.00"} },
		lost:         func(r *record) { r.stored[0].InputID = "" },
		appliedTwice: func(r *record) { r.stored = append(r.stored, r.stored[0]) },
		falseReceipt: func(r *record) { r.effects = nil },
		unreported:   func(r *record) { r.stored = r.stored[:1] },
		wrongStream:  func(r *record) { r.streamed = r.stored[1:] },
		wrongAnswer:  func(r *record) { r.requests[0].status = http.StatusNotFound },
		stuck:        func(r *record) { r.gaveUp = true },
	} {
		r := &record{
			requests: []*sent{{id: "yes", tries: 1, status: http.StatusAccepted}}, approved: []schemas.Proposal{proposal},
			effects: []effect{{proposal.OperationID(), []string{"$5.00"}}},
			stored: []schemas.Event{
				{Seq: 1, Type: schemas.EventApproved, InputID: "yes"},
				{Seq: 2, Type: schemas.EventReceipt, Receipt: &schemas.Receipt{ProposalID: "p", OperationID: proposal.OperationID()}},
			},
		}
		spoil(r)
		if got := strings.Join(r.audit(tally{}), ", "); got != want {
			t.Errorf("the audit found %q, want %q", got, want)
		}
	}
}
