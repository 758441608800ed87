package plannerscript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/schemas"
)

const (
	example = `Try: "Find 45 minutes for a run on Friday between 9 and noon."`
	help    = "I am the demo's stand-in model. I can find a free, dry time on one day and propose it for your calendar. " + example
	// maxListed is how many times a sentence names before it counts the rest.
	maxListed = 8
)

func notUnderstood(cause error) string {
	return fmt.Sprintf("I did not understand that: %v. I am a scripted stand-in, not a language model. %s", cause, example)
}

// explain says why a call did not succeed.
func explain(failure *schemas.Error) string {
	switch failure.Code {
	case schemas.CodeRejected, schemas.CodeWithdrawn, schemas.CodeCancelled:
		return "All right, nothing was added. Tell me if you would like another time."
	case schemas.CodeExpired:
		return `The proposal expired, so nothing was added. Say "yes" to see it again.`
	case schemas.CodeProfileMissing:
		return "Your profile has no valid time zone, and I will not guess one. Set it (--timezone, such as Europe/Lisbon) and ask again."
	case schemas.CodeOutcomeUnknown:
		return "I cannot tell whether the event is in your calendar. I will not try again, since that could make two: an operator has to check."
	case schemas.CodeToolBlocked:
		return "I cannot add events until an operator has resolved an earlier one whose outcome is unknown."
	case schemas.CodeForbidden:
		return "Your calendar does not allow new events, so nothing was added. Ask again once it does."
	case planner.CodeCalendarIncomplete:
		return "I could not read all of your calendar, so I cannot tell whether that time is free. Nothing was added."
	case planner.CodeSlotTaken, planner.CodeInThePast, schemas.CodeChanged:
		return "That time is no longer available, so nothing was added. Tell me if I should look again."
	default:
		return fmt.Sprintf("That did not work (%s): %s", string(failure.Code), failure.Message)
	}
}

func incomplete(schedule planner.Schedule) string {
	return fmt.Sprintf("I could not read all of your calendar (%s), so I cannot say that any time is free, and I will not propose one.", strings.Join(schedule.Problems, "; "))
}

// offer names the slots and the tie-break.
func (c *conversation) offer(schedule planner.Schedule, slots []planner.Span) string {
	condition := "you are free and it is dry"
	if c.wish.rainIsFine || !schedule.ForecastChecked {
		condition = "you are free"
	}
	choice := "That is the only candidate."
	if len(slots) > 1 {
		choice = fmt.Sprintf("I chose the earliest, %s; name another if you prefer it.", spanText(slots[0]))
	}
	starts := listOf(slots, func(s planner.Span) string { return clockText(s.StartsAt) })
	return sentences(
		fmt.Sprintf("On %s %s for %d minutes from %s.", dayOf(slots[0].StartsAt), condition, c.wish.minutes(), starts),
		c.weather(schedule), choice)
}

// conflict says what stands in the way, and asks which requirement to relax.
func (c *conversation) conflict(schedule planner.Schedule) string {
	switch {
	case c.passed():
		return c.searched() + " is in the past. Which other day or time would suit you?"
	case len(schedule.RainyCandidates) > 0:
		return sentences(c.searched()+" has no slot that is both free and dry.", c.weather(schedule),
			`Which should I relax: the day, the time, the length or the weather? You can say "rain is fine".`)
	default:
		return sentences(fmt.Sprintf("%s has no free slot of %d minutes left.", c.searched(), c.wish.minutes()), busy(schedule),
			"Which should I relax: the day, the time or the length?")
	}
}

// overview answers when there is nothing yet to add.
func (c *conversation) overview(schedule planner.Schedule) string {
	if c.passed() {
		return sentences(c.searched()+" is in the past.", busy(schedule))
	}
	free := "you have no free time left"
	if len(schedule.FreeWindows) > 0 {
		free = "you are free " + listOf(schedule.FreeWindows, spanText)
	}
	weather := c.weather(schedule)
	if weather == "" {
		weather = "It looks dry."
	}
	return sentences(fmt.Sprintf("%s: %s.", c.searched(), free), weather, `To add something, tell me what, such as "a walk".`)
}

func (c *conversation) weather(schedule planner.Schedule) string {
	var rain, gap string
	if wet := rainySpans(schedule.Rain); len(wet) > 0 {
		rain = "Rain is likely " + listOf(wet, spanText) + "."
	}
	if !schedule.ForecastChecked {
		gap = fmt.Sprintf("The forecast could not be checked (%s), so this rests on your calendar alone.", schedule.ForecastProblem)
	}
	if c.noLocation && c.whereabouts.canSave {
		gap = sentences(gap, `To have it checked, tell me where you are, such as "I am in Lisbon".`)
	} else if c.noLocation {
		gap = sentences(gap, "Set your location (--location LAT,LON) to have it checked.")
	}
	return sentences(rain, gap)
}

// rainySpans joins consecutive hours of rain, leaving out those that are unknown.
func rainySpans(notDry []planner.Hour) []planner.Span {
	var spans []planner.Span
	for _, hour := range notDry {
		switch last := len(spans) - 1; {
		case hour.RainChance == nil:
		case last >= 0 && spans[last].EndsAt.Equal(hour.StartsAt):
			spans[last].EndsAt = hour.EndsAt
		default:
			spans = append(spans, hour.Span)
		}
	}
	return spans
}

func busy(schedule planner.Schedule) string {
	if len(schedule.Events) == 0 {
		return ""
	}
	return "Your calendar is busy " + listOf(schedule.Events, func(e planner.BusyTime) string { return spanText(e.Span) }) + "."
}

func (c *conversation) passed() bool { return !c.window().EndsAt.After(c.now) }

func (c *conversation) searched() string {
	window := c.window()
	return dayOf(window.StartsAt) + ", " + spanText(window)
}

func dayOf(t time.Time) string       { return t.Format("Monday 2 January") }
func clockText(t time.Time) string   { return t.Format("15:04") }
func spanText(s planner.Span) string { return clockText(s.StartsAt) + "-" + clockText(s.EndsAt) }

// listOf writes a list that is not empty as "a, b and c".
func listOf[T any](items []T, text func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, text(item))
	}
	if len(words) > maxListed+1 {
		words = append(words[:maxListed], fmt.Sprintf("%d later times", len(words)-maxListed))
	}
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

func sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
