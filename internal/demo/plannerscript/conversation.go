// Package plannerscript is the stand-in model's script for the planner.
//
// It reads a small part of English by pattern. A message with words that it cannot account for
// is not understood, and it says so.
package plannerscript

import (
	"encoding/json"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

// Script returns the planner's script.
func Script() script.Script {
	return script.Script{Tools: []string{planner.ListTool, planner.ForecastTool, planner.CreateTool}, Answer: answer}
}

// maxProposals bounds the proposals in one turn, so that a refusal cannot start a loop.
const maxProposals = 3

// conversation is what the script has gathered from the messages so far.
type conversation struct {
	waking hours
	// now is when the user last wrote.
	now  time.Time
	wish wish
	// offered is the last proposal, as long as a plain "yes" would mean it.
	offered *proposal
	// proposals counts those of this turn, and noLocation is true if its forecast lacked one.
	proposals   int
	noLocation  bool
	whereabouts whereabouts
	// next makes the answer if the conversation ends here.
	next func() agent.Response
}

// proposal is the arguments of create_calendar_event.
type proposal struct {
	Title string `json:"title"`
	planner.Span
	LastStep bool `json:"last_step"`
}

// answer replays the whole conversation, since the stand-in remembers nothing.
func answer(request agent.Request) agent.Response {
	c := &conversation{waking: wakingHoursIn(request.System), next: saying(help)}
	c.whereabouts.canSave = script.Script{Tools: []string{planner.FindPlaceTool, planner.SaveProfileTool}}.Plays(request.Tools)
	for _, message := range request.Messages {
		if said, ok := script.ReadSaid(message); ok {
			c.hear(said)
		}
		for _, call := range message.Calls {
			c.noteCall(call)
		}
		if message.Role == schemas.RoleTool {
			c.noteResult(message)
		}
	}
	return c.next()
}

func saying(text string) func() agent.Response {
	return func() agent.Response { return agent.Response{Text: text} }
}

func (c *conversation) hear(said script.Said) {
	c.now, c.proposals, c.noLocation = said.At, 0, false
	if c.hearWhereabouts(said) {
		return
	}
	heard, err := understand(said, c.wish)
	switch {
	case err != nil:
		c.next = saying(notUnderstood(err))
	case heard.wish != c.wish || heard.asks:
		c.wish, c.offered, c.next = heard.wish, nil, c.read
	case heard.no:
		c.next = saying("All right, I will leave it. Tell me if you would like another time.")
	case heard.yes && c.offered != nil:
		c.next = c.proposeAgain
	case heard.yes:
		c.next = saying("There is no proposal to say yes to. " + example)
	case heard.thanks:
		c.next = saying("You are welcome.")
	default:
		c.next = saying(help)
	}
}

func (c *conversation) noteCall(call schemas.Call) {
	var offered proposal
	if call.Tool == planner.CreateTool && json.Unmarshal([]byte(call.Arguments), &offered) == nil {
		c.offered = &offered
		c.proposals++
	}
}

func (c *conversation) noteResult(message schemas.Message) {
	switch message.Tool {
	case planner.ListTool:
		schedule, failure := script.ReadResult[planner.Schedule](message)
		c.whereabouts.asked = failure != nil && failure.Code == schemas.CodeProfileMissing
		c.next = func() agent.Response { return c.choose(schedule, failure) }
	case planner.FindPlaceTool:
		c.notePlaces(script.ReadResult[planner.Places](message))
	case planner.SaveProfileTool:
		c.noteSaved(script.ReadResult[planner.Saved](message))
	case planner.ForecastTool:
		// The calendar's result already holds the rain that matters.
		_, failure := script.ReadResult[planner.DayForecast](message)
		c.noLocation = failure != nil && failure.Code == schemas.CodeProfileMissing
	case planner.CreateTool:
		c.noteOutcome(script.ReadResult[planner.Created](message))
	}
}

func (c *conversation) noteOutcome(created planner.Created, failure *schemas.Error) {
	if failure == nil && created.Status == planner.StatusCreated {
		c.wish, c.offered = wish{}, nil
		c.next = saying("It was added to your calendar: " + dayOf(created.StartsAt) + ", " + spanText(created.Span) + ".")
		return
	}
	if failure == nil {
		failure = schemas.Errorf(schemas.CodeOutcomeUnknown, "The result does not say that the event was created.")
	}
	c.next = saying(explain(failure))
	switch failure.Code {
	case schemas.CodeWithdrawn, schemas.CodeExpired, schemas.CodeRejected, schemas.CodeCancelled:
	case planner.CodeSlotTaken, planner.CodeInThePast, schemas.CodeChanged:
		c.offered, c.wish.exact = nil, false
		if c.proposals < maxProposals {
			c.next = c.readAgain
		}
	default:
		c.offered = nil
	}
}
