package review

import (
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/schemas"
)

// writeTrace is what the entries of a write need to know of the earlier ones.
type writeTrace struct {
	// open is true from the proposal to the outcome.
	open   bool
	callID string
	// reason is why the write ended without a receipt.
	reason schemas.Error
	// since is when the wait, attempt or lookup under way began, if that is known.
	since time.Time
}

func (w *writeTrace) resume(state schemas.State) {
	switch {
	case state.Pending != nil:
		w.open, w.callID = true, state.Pending.CallID
	case state.Write.Active():
		w.open, w.callID = true, state.Write.Proposal.CallID
	}
}

// answeredBy reports whether the event hands the write's outcome to the model.
func (w *writeTrace) answeredBy(e schemas.Event) bool {
	return e.Result != nil && w.callID != "" && e.Result.CallID == w.callID && (e.Result.Error == nil || *e.Result.Error == w.reason)
}

// lap gives the entry the time since the write's last one.
func (w *writeTrace) lap(entry *Entry, wait bool) {
	if !w.since.IsZero() {
		entry.Span.Start, entry.Wait = w.since, wait
	}
	w.since = entry.Event.Time
}

// explainWrite explains the events of a write, from its proposal to its outcome.
func (t *Tracer) explainWrite(entry *Entry) {
	switch e := entry.Event; e.Type {
	case schemas.EventProposed:
		t.proposed(entry, *e.Proposal)
	case schemas.EventEscalated:
		t.approved(entry, *e.Approval)
		t.escalated(entry)
	case schemas.EventApproved:
		t.approved(entry, *e.Approval)
	case schemas.EventProposalClosed:
		t.write.lap(entry, true)
		t.abandoned(entry, *e.Notice)
	case schemas.EventWriteStarted:
		entry.say("attempt", "", "number %d, operation %s, deadline %s", e.Attempt.Number, e.Attempt.OperationID, t.turn.Clock(e.Attempt.Deadline))
		t.write.since = e.Time
	case schemas.EventWriteHeld:
		entry.say("held", ToneWarning, "%s", reason(e.Notice.Reason))
		entry.notDone("%s was held back before the provider was asked (%s).", e.Notice.Tool, e.Notice.Reason.Code)
		entry.Shown, t.write.since = e.Notice.Reason.Message, e.Time
	case schemas.EventWriteResumed:
		entry.say("resumed", "", "at %s", t.turn.Clock(e.Time))
		t.write.lap(entry, true)
	case schemas.EventWriteReported:
		t.reported(entry, *e.Report)
	case schemas.EventReceipt:
		entry.say("receipt", ToneDone, "%s", e.Receipt.Text)
		entry.Shown, t.write.open = e.Receipt.Text, false
	case schemas.EventWriteRefused:
		t.abandoned(entry, *e.Notice)
	case schemas.EventWriteUnknown:
		entry.say("unknown", ToneFault, "%s", reason(e.Notice.Reason))
		entry.notDone("%s was not tried again, since it may have happened.", e.Notice.Tool)
		entry.Shown, t.write.open, t.write.reason = e.Notice.Reason.Message, false, *e.Notice.Reason
	case schemas.EventWriteResolved:
		entry.say("resolved", "", "as %s, by %s at %s: %s", e.Resolution.Verdict(), sender(e), t.turn.Clock(e.Time), e.Resolution.Reason)
		entry.detail("proposal", e.Resolution.ProposalID)
	default:
		entry.say("event", "", "%s, which this version of assent cannot explain", e.Type)
	}
}

func (t *Tracer) proposed(entry *Entry, p schemas.Proposal) {
	t.write = writeTrace{open: true, callID: p.CallID, since: entry.Event.Time}
	entry.say("proposal", "", "%s", p.Summary)
	entry.detail("id", p.ID)
	entry.detail("tool", p.Tool)
	entry.data("frozen", p.Arguments)
	entry.ignored(p.Ignored)
	entry.detail("version", p.Version)
	entry.detail("target", p.Target)
	entry.detail("warning", p.Warning)
	entry.detail("needs", p.SecondApprover)
	entry.tags(p.Tags)
	entry.detail("expires", t.turn.Clock(p.ExpiresAt))
	if p.Policy == "" {
		entry.Shown = strings.Join(slices.DeleteFunc([]string{p.Summary, p.Target, p.Warning}, func(line string) bool { return line == "" }), "\n")
	}
}

func (t *Tracer) approved(entry *Entry, a schemas.Approval) {
	by, at := sender(entry.Event), t.turn.Clock(entry.Event.Time)
	switch {
	case a.Second != nil:
		entry.say("approved", ToneDone, "by %s, as %s, at %s", by, a.Second.Role, at)
		entry.detail("reason", a.Second.Reason)
		entry.detail("token id", a.Second.TokenID)
		t.write.lap(entry, true)
	case a.Policy != "":
		entry.say("approved", ToneDone, "by the policy %q, without asking", a.Policy)
		entry.notDone("The user was not asked, under the policy %q.", a.Policy)
	default:
		entry.say("approved", ToneDone, "by %s at %s", by, at)
		entry.detail("typed", a.Text)
		entry.detail("token id", a.TokenID)
		t.write.lap(entry, true)
	}
	entry.detail("binds", a.Fingerprint)
	if a.AfterReset {
		entry.detail("replayed", "A run that a reset discarded may already have executed this.")
	}
}

// escalated adds to the first of two approvals that it is not enough.
func (t *Tracer) escalated(entry *Entry) {
	entry.Label, entry.Text, t.write.open = "escalated", "approved "+entry.Text, true
	if proposal := entry.Event.Proposal; proposal != nil {
		entry.Text += "; waits for a " + proposal.SecondApprover
	}
}

// abandoned explains a write that certainly did not happen.
func (t *Tracer) abandoned(entry *Entry, notice schemas.Notice) {
	entry.say("not done", ToneWarning, "%s", reason(notice.Reason))
	entry.detail("by", sender(entry.Event))
	entry.notDone("The proposed %s was not done (%s).", notice.Tool, notice.Reason.Code)
	entry.Shown, t.write.open, t.write.reason = notice.Reason.Message, false, *notice.Reason
}

func (t *Tracer) reported(entry *Entry, r schemas.Report) {
	label := "provider"
	if r.Lookup {
		label = "lookup"
	}
	tones := map[schemas.Outcome]Tone{schemas.OutcomeRefused: ToneWarning, schemas.OutcomeUnknown: ToneFault}
	entry.say(label, tones[r.Outcome], "%s, at %s", r.Outcome, t.turn.Clock(entry.Event.Time))
	t.write.lap(entry, false)
	entry.data("result", r.Result)
	entry.detail("its id", r.ProviderID)
	entry.detail("because", reason(r.Reason))
	entry.detail("fault", r.Fault)
	if r.Lookup && r.Outcome == schemas.OutcomeDone {
		entry.notDone("The write was not repeated: a lookup found it done.")
	}
}
