package screen

import (
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/plain"
	"github.com/assent/assent/schemas"
)

// Transcript draws a conversation's events as they happen.
type Transcript struct {
	*Screen
	// Zone is the one in which times are given.
	Zone *time.Location
	// HowToAnswer is the last line of a proposal's card.
	HowToAnswer string
	// ResolveCommand returns the command that resolves an unknown write, without its finding.
	ResolveCommand func(proposalID string) string
	// CancelCommand cancels the turn.
	CancelCommand string

	answer answer
	// own is the id of the last input that was sent from here, and so needs no echo.
	own string
	// followed is the last proposal.
	followed schemas.Proposal
	credits  credits
}

// Sent notes an input of this client's, which the user has already seen.
func (t *Transcript) Sent(inputID string) { t.own = inputID }

// Said shows the user's words.
func (t *Transcript) Said(text string) {
	t.Space()
	t.Say(Strong, "> ", text)
}

// Note writes a quiet line.
func (t *Transcript) Note(text string) { t.Say(Quiet, "· ", text) }

// Problem writes a line about something that went wrong.
func (t *Transcript) Problem(text string) { t.Say(Bad, "! ", text) }

// Event draws one event.
func (t *Transcript) Event(e schemas.Event) {
	switch e.Type {
	case schemas.EventMessage:
		if e.InputID != t.own {
			t.Said(e.Message.Text)
		}
	case schemas.EventQueued:
		t.Note("Queued until this turn ends: " + e.Message.Text)
	case schemas.EventAnswer:
		t.finishAnswer(*e.Answer)
	case schemas.EventConfigured:
		if zone, err := agent.LoadZone(e.Settings.Timezone); err == nil {
			t.Zone = zone // The user may have set it in this conversation.
		}
	case schemas.EventFellBack:
		t.Say(Warning, "· ", "The fallback model has the rest of this turn. "+e.Failure.Message)
	case schemas.EventCompacted:
		t.Note("Older messages were summarised to fit the model's context. The trace keeps them all.")
	case schemas.EventToolResult:
		t.result(*e.Result)
	case schemas.EventInputRefused:
		t.Problem(fmt.Sprintf("Refused (%s): %s", e.Refusal.Kind, e.Refusal.Reason.Message))
	case schemas.EventTurnEnded:
		t.end(*e.End)
	case schemas.EventRunReset:
		t.Note("An operator rewound this conversation.")
	case schemas.EventClosed:
		t.Note("The conversation is closed.")
	default:
		t.writeEvent(e)
	}
}

// Resume draws the recent events, and then what the conversation is waiting for from the user.
func (t *Transcript) Resume(state schemas.State, recent []schemas.Event) {
	if len(recent) > 0 {
		t.Note("Resuming from " + Moment(state.UpdatedAt, t.Zone) + ".")
	}
	t.recap(recent)
	for _, proposal := range state.Unknown {
		t.Unknown(*proposal.Notice(nil))
	}
	switch pause := Pause(recent...); {
	case pause != nil:
		t.held(*pause)
	case state.Consent != nil:
		t.Escalated(*state.Pending)
	case state.Pending != nil:
		t.Proposal(*state.Pending)
	}
}

// recap draws past events briefly: what was said and what was changed.
func (t *Transcript) recap(events []schemas.Event) {
	for _, e := range events {
		switch e.Type {
		case schemas.EventProposed:
			t.Follow(*e.Proposal)
			t.showCredits()
			if slices.ContainsFunc(events, func(later schemas.Event) bool { return decides(later, e.Proposal.ID) }) {
				t.Note("Proposed: " + e.Proposal.Summary)
			}
		case schemas.EventToolResult:
			t.credits.note(e.Result.Output)
		case schemas.EventConfigured: // Its zone may be out of date.
		case schemas.EventQueued, schemas.EventWriteHeld, schemas.EventWriteResumed: // The wait may be over.
		case schemas.EventEscalated:
			t.approval(e)
		case schemas.EventWriteUnknown:
			t.Note("The outcome was unknown.")
		default:
			t.Event(e)
		}
	}
}

func decides(e schemas.Event, proposalID string) bool {
	return (e.Type == schemas.EventApproved || e.Type == schemas.EventEscalated) && e.Approval.ProposalID == proposalID ||
		e.Type == schemas.EventProposalClosed && e.Notice.ProposalID == proposalID
}

// result shows reads and mistakes. What became of a proposal is told by the write's own events.
func (t *Transcript) result(result schemas.ToolResult) {
	switch {
	case result.Error == nil && !result.StartedAt.IsZero():
		t.Note(fmt.Sprintf("%s (%s)", result.Tool, plain.Took(result.Took)))
		t.credits.note(result.Output)
	case result.Error != nil && result.CallID != t.followed.CallID && result.Error.Code != schemas.CodeCancelled:
		t.Say(Warning, "· ", result.Tool+": "+result.Error.Message)
	}
}

var endings = map[schemas.Code]string{
	schemas.CodeRejected:  "Proposal rejected. ",
	schemas.CodeWithdrawn: "Proposal withdrawn. ",
	schemas.CodeExpired:   "The proposal expired. ",
	schemas.CodeCancelled: "Cancelled. ",
}

func (t *Transcript) end(end schemas.TurnEnd) {
	t.showCredits()
	t.answer, t.credits = answer{}, credits{}
	var ending string
	if end.Error != nil {
		ending = endings[end.Error.Code]
	}
	if end.Outcome == schemas.TurnFailed {
		t.Problem("The turn failed. " + end.Error.Message)
	}
	switch {
	case end.Outcome == schemas.TurnUnknown:
	case t.followed.SecondApprover != "" && end.Error != nil && end.Error.Code == schemas.CodeRejected:
		t.Say(Warning, "· ", end.Error.Message) // It says which of the two rejected, and why.
		if len(end.Writes) > 0 {
			t.Note("What has a receipt above was done.")
		}
	case len(end.Writes) == 0:
		t.Note(ending + "Nothing was changed.")
	case end.Outcome != schemas.TurnCompleted:
		t.Note(ending + "What has a receipt above was done.")
	}
}

// Progress shows, until the next output, what the conversation is waiting on.
func (t *Transcript) Progress(state schemas.State) {
	switch calls := state.Turn.Calls; {
	case state.Write.Held:
		t.Status("… waiting to run " + state.Write.Proposal.Tool)
	case state.Write.InDoubt:
		t.Status("… checking what became of " + state.Write.Proposal.Tool)
	case state.Turn.Cancelled:
		t.Status("… cancelling")
	case len(calls) == 1:
		t.Status("… running " + calls[0].Tool)
	case len(calls) > 1:
		t.Status(fmt.Sprintf("… running %s and %d more", calls[0].Tool, len(calls)-1))
	default:
		t.Status("… thinking")
	}
}
