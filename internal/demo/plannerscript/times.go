package plannerscript

import (
	"regexp"
	"slices"
	"strings"
)

const (
	hourNames   = `one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve`
	clockPhrase = `((?:\d{1,2}(?:[:.]\d\d)?|` + hourNames + `)(?: ?[ap]m| o'clock)?|noon|midday|midnight)`
)

var (
	betweenTimes = pattern(`between ` + clockPhrase + ` and ` + clockPhrase)
	fromToTimes  = pattern(`(?:from )?` + clockPhrase + `(?: ?- ?| to | until | till )` + clockPhrase)
	afterTime    = pattern(`(?:not before|no earlier than|after|from) ` + clockPhrase)
	beforeTime   = pattern(`(?:not after|no later than|before|until|till|by) ` + clockPhrase)
	atTime       = pattern(`(?:at|make it|make that|how about|what about) ` + clockPhrase)
	bareTime     = pattern(`(\d{1,2}[:.]\d\d(?: ?[ap]m)?|\d{1,2} ?[ap]m|noon|midday)`)
	partOfDay    = pattern(`morning|afternoon|evening|tonight|night|any ?time`)
	clockParts   = regexp.MustCompile(`^(\d+|` + hourNames + `)(?:[:.](\d\d))? ?([ap]m)?`)

	// anyTime lifts earlier limits.
	anyTime    = hours{until: midnight}
	partsOfDay = map[string]hours{
		"morning": before(noon), "afternoon": between(noon, 17*hour), "evening": after(17 * hour),
		"tonight": between(18*hour, 23*hour), "night": between(18*hour, 23*hour),
	}
)

// takeHours returns the part of the day that the message names, and whether it is an exact start.
// The part of the day, or else the earlier wish, settles whether "8" is morning or evening.
func (r *reading) takeHours(earlier hours) (named hours, exact bool) {
	var part hours
	m := r.take(partOfDay)
	if m != nil {
		part = partsOfDay[m[0]]
	}
	context := part
	if m == nil && earlier.from >= noon {
		context = earlier
	}
	named, exact = r.takeTimes(context)
	switch {
	case m != nil && part == hours{} && named == hours{}:
		return anyTime, false
	case named.hasUntil && named.until <= named.from:
		r.fail("the end is not after the start")
	}
	return named.over(part), exact
}

func (r *reading) takeTimes(context hours) (named hours, exact bool) {
	for _, phrase := range []*regexp.Regexp{betweenTimes, fromToTimes} {
		if m := r.take(phrase); m != nil {
			return r.timeRange(m[1], m[2], context), false
		}
	}
	if m := r.take(afterTime); m != nil {
		named = after(likeliest(r.clock(m[1]), context))
	}
	if m := r.take(beforeTime); m != nil {
		readings := r.clock(m[1])
		named.until, named.hasUntil = likeliest(readings, context), true
		if named.until <= named.from {
			named.until = slices.Max(readings)
		}
	}
	for _, phrase := range []*regexp.Regexp{atTime, bareTime} {
		if named != (hours{}) {
			break
		}
		if m := r.take(phrase); m != nil {
			return after(likeliest(r.clock(m[1]), context)), true
		}
	}
	return named, false
}

// timeRange reads the two ends together: an end that is certain settles the other.
func (r *reading) timeRange(fromText, untilText string, context hours) hours {
	starts, ends := r.clock(fromText), r.clock(untilText)
	from := likeliest(starts, context)
	if len(ends) == 1 {
		if from = slices.Max(starts); from >= ends[0] {
			from = starts[0]
		}
	} else if from >= ends[1] {
		from = starts[0]
	}
	if ends[0] > from {
		return between(from, ends[0])
	}
	return between(from, slices.Max(ends))
}

// clock returns what a time may mean: one reading, or the morning's and then the afternoon's.
func (r *reading) clock(text string) []int {
	m := clockParts.FindStringSubmatch(text)
	if m == nil {
		return []int{map[string]int{"noon": noon, "midday": noon, "midnight": midnight}[text]}
	}
	h, minute := max(number(m[1]), slices.Index(strings.Split(hourNames, "|"), m[1])+1), number(m[2])
	morning := h%12*hour + minute
	switch {
	case minute >= hour || h*hour+minute > midnight || m[3] != "" && (h == 0 || h > 12):
		r.fail("%q is not a time of day", text)
		return []int{0}
	case m[3] == "am":
		return []int{morning}
	case m[3] == "pm":
		return []int{morning + noon}
	case h >= 12 || strings.HasPrefix(text, "0"):
		return []int{h*hour + minute}
	default:
		return []int{morning, morning + noon}
	}
}

// likeliest takes 8 to 11 for the morning and 1 to 7 for the afternoon, unless the context says which.
func likeliest(readings []int, context hours) int {
	morning := context.hasUntil && context.until <= noon || context.from < noon && readings[0] >= 8*hour
	if morning {
		return readings[0]
	}
	return slices.Max(readings)
}
