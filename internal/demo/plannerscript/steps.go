package plannerscript

import (
	"fmt"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

type listArguments struct {
	planner.Span
	Minutes int `json:"duration_minutes"`
}

type forecastArguments struct {
	Date string `json:"date"`
}

// read asks for the calendar and the forecast in one step.
func (c *conversation) read() agent.Response {
	if c.wish.date.IsZero() {
		return agent.Response{Text: `Which day? You can say "today", "tomorrow", a weekday or a date.`}
	}
	return agent.Response{Calls: []schemas.Call{
		script.Call(planner.ListTool, listArguments{Span: c.window(), Minutes: c.wish.minutes()}),
		script.Call(planner.ForecastTool, forecastArguments{Date: c.wish.date.Format(time.DateOnly)}),
	}}
}

func (c *conversation) window() planner.Span { return c.wish.window(c.waking, c.now.Location()) }

func (c *conversation) readAgain() agent.Response {
	response := c.read()
	response.Text = "That proposal no longer holds, so nothing was added. I will look again. " + response.Text
	return response
}

// choose proposes the earliest candidate, or says why there is none.
func (c *conversation) choose(schedule planner.Schedule, failure *schemas.Error) agent.Response {
	switch {
	case c.whereabouts.asked && c.whereabouts.canSave:
		return agent.Response{Text: askWhere}
	case failure != nil && failure.Code == schemas.CodeProfileMissing:
		return agent.Response{Text: explain(failure)}
	case failure != nil:
		return agent.Response{Text: "I could not read your calendar, so I cannot say when you are free. " + failure.Message}
	case !schedule.RangeComplete:
		return agent.Response{Text: incomplete(schedule)}
	case c.wish.title == "":
		return agent.Response{Text: c.overview(schedule)}
	}
	slots := schedule.Candidates
	if c.wish.rainIsFine {
		slots = slices.Concat(slots, schedule.RainyCandidates)
		slices.SortFunc(slots, func(a, b planner.Span) int { return a.StartsAt.Compare(b.StartsAt) })
	}
	if len(slots) == 0 {
		return agent.Response{Text: c.conflict(schedule)}
	}
	return propose(c.offer(schedule, slots), proposal{Title: c.wish.title, Span: slots[0]})
}

func (c *conversation) proposeAgain() agent.Response {
	text := fmt.Sprintf("That proposal had closed, so here it is again: %s, %s.", dayOf(c.offered.StartsAt), spanText(c.offered.Span))
	return propose(text, *c.offered)
}

func propose(text string, event proposal) agent.Response {
	event.LastStep = true
	return agent.Response{Text: text, Calls: []schemas.Call{script.Call(planner.CreateTool, event)}}
}
