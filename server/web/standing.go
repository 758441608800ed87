package web

import (
	"slices"

	"github.com/assent/assent/schemas"
)

// standing is what a page shows of where a conversation stands, apart from its transcript.
type standing struct {
	Entry entry
	Begun bool
	// Activity says what the conversation is busy with, if anything.
	Activity string
	Queued   []message
	// Unknown holds the writes that await an operator.
	Unknown []schemas.Proposal
}

func (s *site) standingOf(r *room) standing {
	found := standing{Entry: s.entryOf(r.now), Begun: r.now.Seq > 0 || len(r.now.Queued) > 0, Unknown: r.now.Unknown}
	found.Entry.Current = true
	if found.Entry.Status == schemas.StatusWorking {
		found.Activity = activityOf(r.now.State)
	}
	for _, input := range r.now.Queued {
		if input.Kind == schemas.InputMessage && !r.now.Closed {
			found.Queued = append(found.Queued, message{InputID: input.ID, Text: input.Text})
		}
	}
	return found
}

func activityOf(state schemas.State) string {
	switch {
	case state.Write.InDoubt:
		return "Checking whether the change was made"
	case state.Write.Active():
		return "Making the change"
	case state.Turn.Cancelled:
		return "Stopping"
	case !state.Turn.Active() || state.Pending != nil:
		return "Waiting for the agent"
	default:
		return "Working"
	}
}

// advance folds in an event that is newer than the room's state.
func (r *room) advance(e schemas.Event) {
	r.now.Apply(e)
	r.now.Queued = slices.DeleteFunc(r.now.Queued, func(input schemas.Input) bool { return e.Mentions(input.By, input.ID) })
	if e.Type == schemas.EventQueued {
		r.now.Queued = append(r.now.Queued, schemas.Input{ID: e.InputID, Kind: schemas.InputMessage, By: e.By, Text: e.Message.Text})
	}
}
