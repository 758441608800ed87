package ics

import (
	"time"

	"github.com/teambition/rrule-go"
)

// gregorianCycle is the 400 years after which dates and weekdays repeat.
const (
	gregorianCycle      wall = 146_097 * day
	gregorianCycleYears      = 400
)

// between visits the occurrences after the rule's start that lie from one wall time to another.
// It applies UNTIL only roughly, since that needs a zone: see endsBefore.
func (r *rule) between(from, to wall, b *budget, visit func(wall)) error {
	if r.until != nil {
		to = min(to, r.until.wall+2*day)
	}
	if r.count > 0 && max(from, r.start) <= to {
		last, err := r.lastCounted(b)
		if err != nil {
			return err
		}
		to = min(to, last)
	}
	return r.walk(from, to, b, func(w wall) bool {
		visit(w)
		return true
	})
}

// lastCounted returns the occurrence at which COUNT runs out. The start counts as the first.
func (r *rule) lastCounted(b *budget) (wall, error) {
	if known := r.last.Load(); known != nil {
		return *known, nil
	}
	horizon, left := startOfYear(lastYear+2), wall(r.count-1)
	if r.stride > 0 {
		return r.start + r.stride*min(left, (horizon-r.start)/r.stride), nil
	}
	last := r.start
	err := r.walk(r.start, horizon, b, func(w wall) bool {
		if left > 0 {
			last, left = w, left-1
		}
		return left > 0
	})
	if err == nil {
		r.last.Store(&last)
	}
	return last, err
}

// walk visits occurrences in order while visit returns true, ignoring COUNT and UNTIL.
func (r *rule) walk(from, to wall, b *budget, visit func(wall) bool) error {
	from = max(from, r.start+1)
	if from > to {
		return nil
	}
	if r.stride > 0 {
		return r.walkEvenly(from, to, b, visit)
	}
	if err := b.spend(r.perDay()); err != nil {
		return err
	}
	searched := r.periodAt(from)
	next, err := r.candidates(searched, to)
	if err != nil {
		return err
	}
	for searched <= to {
		w := next()
		days := int((w - searched) / day)
		if err := b.spend(1 + days*(1+len(r.pattern.Bysetpos))/daysPerStep); err != nil {
			return err
		}
		onStep := (w.floor(r.unit)-r.start.floor(r.unit))%r.step == 0
		if onStep && from <= w && w <= to && !visit(w) {
			break
		}
		searched = w
	}
	return nil
}

func (r *rule) walkEvenly(from, to wall, b *budget, visit func(wall) bool) error {
	first := r.start + (from - r.start + r.stride - 1).floor(r.stride)
	for w := first; w <= to && visit(w); w += r.stride {
		if err := b.spend(1); err != nil {
			return err
		}
	}
	return nil
}

// candidates returns a function that yields the pattern's times in order, and after the last of
// them a time beyond to.
//
// rrule-go searches as far as the year 9999 for a date that never comes, such as 30 February.
// Moving the pattern by whole Gregorian cycles to just before that year cuts the search short.
func (r *rule) candidates(period, to wall) (func() wall, error) {
	shift := wall((rrule.MAXYEAR-1-to.time().Year())/gregorianCycleYears) * gregorianCycle
	end := startOfYear(rrule.MAXYEAR + 1)
	pattern := r.pattern
	pattern.Dtstart, pattern.Until = (period + shift).time(), end.time()
	built, err := rrule.NewRRule(pattern)
	if err != nil {
		return nil, errBadRule
	}
	next := built.Iterator()
	return func() wall {
		if t, more := next(); more {
			return wallOf(t) - shift
		}
		return end - shift
	}, nil
}

// periodAt returns the beginning of the last year, month, week or day of the pattern that does
// not begin after w. Starting there makes an old series as cheap as a new one.
func (r *rule) periodAt(w wall) wall {
	start, then, interval := r.start.time(), w.time(), r.pattern.Interval
	switch r.pattern.Freq {
	case rrule.YEARLY:
		return startOfYear(then.Year() - (then.Year()-start.Year())%interval)
	case rrule.MONTHLY:
		months := 12*(then.Year()-start.Year()) + int(then.Month()-start.Month())
		return wallOf(time.Date(then.Year(), then.Month()-time.Month(months%interval), 1, 0, 0, 0, 0, time.UTC))
	}
	first := r.start.floor(day)
	if r.pattern.Freq == rrule.WEEKLY {
		sinceMonday := int(start.Weekday()) + 6
		first -= wall((sinceMonday-r.pattern.Wkst.Day())%7) * day
	}
	return first + (w - first).floor(fixedUnits[r.pattern.Freq]*wall(interval))
}
