package planner

import (
	"strings"
	"time"
	"unicode"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/schemas"
)

const maxEventDays = 14

func zoneNamed(name string) (*time.Location, error) {
	zone, err := agent.LoadZone(name)
	if err != nil {
		return nil, agent.Refuse(schemas.CodeProfileMissing, "The user's profile has no valid timezone: %v. Ask the user to set it, and never guess it.", err)
	}
	return zone, nil
}

func checkOrder(interval calendar.Interval) error {
	if !interval.End.After(interval.Start) {
		return agent.Refuse(schemas.CodeInvalidArguments, "ends_at must be after starts_at.")
	}
	return nil
}

func checkLength(event calendar.Interval) error {
	if event.End.Sub(event.Start) > maxEventDays*day {
		return agent.Refuse(schemas.CodeInvalidArguments, "An event may last at most %d days. Check the dates.", maxEventDays)
	}
	return checkOrder(event)
}

// checkTitle refuses whatever could make the proposal look different from what is written.
func checkTitle(title string) error {
	disguises := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) }
	visible := func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.S) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	}
	switch {
	case strings.ContainsFunc(title, disguises):
		return agent.Refuse(schemas.CodeInvalidArguments, "The title holds a line break, or a control or text-direction character. Use plain text on one line.")
	case !strings.ContainsFunc(title, visible):
		return agent.Refuse(schemas.CodeInvalidArguments, `The title is blank. Give a short one, such as "Walk".`)
	}
	return nil
}

// checkTime refuses a time that the proposal could not show exactly, and one with an offset
// that is not the zone's. There either the clock time or the offset is wrong, and only the model
// knows which, so it is offered both readings.
func checkTime(field string, t time.Time, zone *time.Location) error {
	_, given := t.Zone()
	_, actual := t.In(zone).Zone()
	switch {
	case given != actual:
		return agent.Refuse(schemas.CodeInvalidArguments,
			"%s is %s, but that is not the UTC offset of %s at that time. For %s on the user's clock, send %s; for the same instant, send %s.",
			field, t.Format(time.RFC3339), zone, clockOf(t), clockOf(t).on(dateOf(t), zone).Format(time.RFC3339), t.In(zone).Format(time.RFC3339))
	case !t.Equal(t.Truncate(time.Minute)):
		return agent.Refuse(schemas.CodeInvalidArguments, "%s must be a whole minute, with 00 seconds.", field)
	}
	return nil
}
