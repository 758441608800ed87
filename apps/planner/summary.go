package planner

import (
	"fmt"
	"strings"

	"github.com/assent/assent/providers/calendar"
)

// caveats hold no figures: the user is asked again whenever the summary changes.
var caveats = map[verdict]string{
	rainy:   " Rain is likely then.",
	unknown: " The forecast could not be checked.",
}

func summary(event calendar.NewEvent, weather verdict) string {
	return fmt.Sprintf("Add %s on %s.%s Nobody is invited.", quoted(event.Title), when(spanOf(event.Interval, event.Zone)), caveats[weather])
}

func receipt(arguments createArguments, result Created) string {
	return fmt.Sprintf("Added %s on %s.", quoted(strings.TrimSpace(arguments.Title)), when(result.Span))
}

// quoted keeps a title from passing for the words around it. Unlike %q, it leaves the joiners
// in Persian text and emoji as they are.
func quoted(title string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(title) + `"`
}

// when gives the UTC offset too, since an hour is repeated when the clocks go back.
func when(span Span) string {
	const dateAndTime, timeOnly, offset = "Monday 2 January 2006, 15:04", "15:04", "UTC-07:00"
	start, end := span.StartsAt, span.EndsAt
	until := "-" + end.Format(timeOnly)
	if !dateOf(start).Equal(dateOf(end)) {
		until = " to " + end.Format(dateAndTime)
	}
	offsets := start.Format(offset)
	if last := end.Format(offset); last != offsets {
		offsets += ", then " + last
	}
	return fmt.Sprintf("%s%s (%s, %s)", start.Format(dateAndTime), until, start.Location(), offsets)
}
