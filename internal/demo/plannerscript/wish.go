package plannerscript

import (
	"cmp"
	"regexp"
	"time"

	"github.com/assent/assent/apps/planner"
)

// Times of day are in minutes after 00:00.
const (
	hour     = 60
	noon     = 12 * hour
	midnight = 24 * hour

	defaultMinutes = 30
)

// wish is what the user has asked for, over one or more messages.
type wish struct {
	title string
	// date is midnight UTC of the day meant, or zero.
	date time.Time
	hours
	// exact means at the start of the hours, and no later.
	exact      bool
	length     int
	rainIsFine bool
}

// hours is a part of a day. An end that the user did not name is left to waking hours.
type hours struct {
	from, until       int
	hasFrom, hasUntil bool
}

func between(from, until int) hours {
	return hours{from: from, until: until, hasFrom: true, hasUntil: true}
}

func after(from int) hours   { return hours{from: from, hasFrom: true} }
func before(until int) hours { return hours{until: until, hasUntil: true} }

// over returns h with the ends that it lacks taken from wider, where they leave some time.
func (h hours) over(wider hours) hours {
	if !h.hasFrom && wider.hasFrom && (!h.hasUntil || wider.from < h.until) {
		h.from, h.hasFrom = wider.from, true
	}
	if !h.hasUntil && wider.hasUntil && wider.until > h.from {
		h.until, h.hasUntil = wider.until, true
	}
	return h
}

func (w wish) minutes() int { return cmp.Or(w.length, defaultMinutes) }

// window closes the open ends with waking hours. For someone who asks about the night it goes
// on to midnight, or starts two hours early.
func (w wish) window(waking hours, zone *time.Location) planner.Span {
	at := func(minutes int) time.Time {
		return time.Date(w.date.Year(), w.date.Month(), w.date.Day(), 0, minutes, 0, 0, zone)
	}
	if w.exact {
		return planner.Span{StartsAt: at(w.from), EndsAt: at(w.from).Add(time.Duration(w.minutes()) * time.Minute)}
	}
	closed := w.over(waking)
	switch tooShort := !closed.hasFrom || !closed.hasUntil || closed.until-closed.from < w.minutes(); {
	case tooShort && w.hasFrom && !w.hasUntil:
		closed.until = max(midnight, w.from+w.minutes())
	case tooShort && w.hasUntil && !w.hasFrom:
		closed.from = max(0, w.until-max(2*hour, w.minutes()))
	}
	return planner.Span{StartsAt: at(closed.from), EndsAt: at(closed.until)}
}

var wakingSentence = regexp.MustCompile(`Waking hours are (\d\d):(\d\d) to (\d\d):(\d\d)`)

// wakingHoursIn reads them from the prompt, as a real model would. Failing that it takes
// the whole day, which the calendar tool narrows.
func wakingHoursIn(prompt string) hours {
	m := wakingSentence.FindStringSubmatch(prompt)
	if m == nil {
		return between(0, midnight)
	}
	return between(number(m[1])*hour+number(m[2]), number(m[3])*hour+number(m[4]))
}
