package ics

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/teambition/rrule-go"
)

var (
	errBadRule         = errors.New("the repeat rule is not valid; set the event's repetition again")
	errUnsupportedRule = errors.New("the repeat rule combines parts that are not supported; simplify it")
)

// rule is an RRULE, in wall time.
type rule struct {
	text  string
	start wall
	until *moment
	count int
	// pattern is daily or slower and spells out every default, so it can begin at any period.
	pattern rrule.ROption
	// A rule that is faster than daily becomes a daily pattern of every hour, minute or second,
	// thinned to the units that are a multiple of step from the start. rrule-go's own loops for
	// such rules may never return.
	unit, step wall
	// stride is the distance between occurrences, if that never varies.
	stride wall
	// last remembers where count ends the rule.
	last atomic.Pointer[wall]
}

var fixedUnits = map[rrule.Frequency]wall{
	rrule.WEEKLY: week, rrule.DAILY: day, rrule.HOURLY: hour, rrule.MINUTELY: minute, rrule.SECONDLY: 1,
}

var longestPeriodDays = map[rrule.Frequency]int{rrule.YEARLY: 366, rrule.MONTHLY: 31, rrule.WEEKLY: 7, rrule.DAILY: 1}

// parseRule returns a rule even with an error, so that its until can bound the damage.
func parseRule(text string, start wall) (*rule, error) {
	r := &rule{text: text, start: start}
	if len(text) > maxRuleBytes {
		return r, errUnsupportedRule
	}
	rest, ok := r.takeUntil(text)
	option, err := rrule.StrToROption(rest)
	if !ok || err != nil {
		return r, errBadRule
	}
	if !supported(option) {
		return r, errUnsupportedRule
	}
	if max(len(option.Byhour), 1)*max(len(option.Byminute), 1)*max(len(option.Bysecond), 1) > maxPerPeriod {
		return r, errRunaway
	}
	option.Dtstart = (start + gregorianCycle).time() // rrule-go takes the year 1 for "now".
	checked, err := rrule.NewRRule(*option)
	if err != nil {
		return r, errBadRule
	}
	r.count = checked.Options.Count
	if !strings.Contains(text, "BY") {
		r.stride = fixedUnits[option.Freq] * wall(checked.Options.Interval)
	}
	return r, r.setPattern(checked.Options)
}

// takeUntil keeps UNTIL from rrule-go, which forgets whether it was a date, local or in UTC.
func (r *rule) takeUntil(text string) (rest string, ok bool) {
	var others []string
	for part := range strings.SplitSeq(text, ";") {
		if value, isUntil := strings.CutPrefix(part, "UNTIL="); isUntil {
			until, ok := parseMoment(value)
			if !ok || r.until != nil {
				r.until = nil
				return "", false
			}
			r.until = &until
		} else if part != "" {
			others = append(others, part)
		}
	}
	return strings.Join(others, ";"), true
}

// supported leaves out what rrule-go gets wrong, panics on or adds to the standard.
func supported(o *rrule.ROption) bool {
	const maxWeeksInMonth = 5
	var plain, numbered, beyondMonth bool
	for _, weekday := range o.Byweekday {
		n := weekday.N()
		plain, numbered = plain || n == 0, numbered || n != 0
		beyondMonth = beyondMonth || max(n, -n) > maxWeeksInMonth
	}
	switch {
	case plain && numbered, beyondMonth && (o.Freq == rrule.MONTHLY || len(o.Bymonth) > 0):
		return false
	case len(o.Bysetpos) > 0 && o.Freq > rrule.DAILY:
		return false
	}
	return o.Dtstart.IsZero() && len(o.Byeaster) == 0 && len(o.Bysetpos) <= maxSetPositions && o.Interval <= maxInterval
}

func (r *rule) setPattern(o rrule.ROption) error {
	h, m, s := r.start.time().Clock()
	o.Byhour = clockValues(o.Byhour, o.Freq >= rrule.HOURLY, h, 24)
	o.Byminute = clockValues(o.Byminute, o.Freq >= rrule.MINUTELY, m, 60)
	o.Bysecond = clockValues(o.Bysecond, o.Freq >= rrule.SECONDLY, s, 60)
	r.unit, r.step = 1, 1
	if o.Freq > rrule.DAILY {
		r.unit = fixedUnits[o.Freq]
		r.step = r.unit * wall(o.Interval)
		o.Freq, o.Interval = rrule.DAILY, 1
	}
	o.Count = 0
	r.pattern = o
	if r.perDay()*longestPeriodDays[o.Freq] > maxPerPeriod {
		return errRunaway
	}
	return nil
}

func (r *rule) perDay() int {
	return len(r.pattern.Byhour) * len(r.pattern.Byminute) * len(r.pattern.Bysecond)
}

// clockValues returns the hours, minutes or seconds that a rule lists or implies.
func clockValues(listed []int, every bool, atStart, size int) []int {
	if len(listed) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(listed)))
	}
	if !every {
		return []int{atStart}
	}
	all := make([]int, size)
	for i := range all {
		all[i] = i
	}
	return all
}

// endsBefore reports whether the occurrence lies beyond UNTIL.
func (r *rule) endsBefore(occurrence moment, floating zone) bool {
	switch {
	case r.until == nil:
		return false
	case occurrence.isDate || r.until.isDate:
		return occurrence.wall.floor(day) > r.until.dateMeant(floating)
	case r.until.zone == nil:
		return occurrence.wall > r.until.wall
	}
	return occurrence.instant(floating) > r.until.instant(floating)
}
