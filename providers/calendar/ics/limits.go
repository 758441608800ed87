package ics

import (
	"errors"

	"github.com/assent/assent/providers/calendar"
)

const (
	// MaxBytes is the size of the largest document that is read.
	MaxBytes = 256 << 20
	// MaxProblems is the number of problems that one read lists.
	MaxProblems = 100

	// maxValues bounds the memory of one document: it counts kept lines and the dates listed on them.
	maxValues = 4_000_000
	// maxNesting bounds components within components. Calendar programs use up to four levels.
	maxNesting = 16
	// maxParameterBytes bounds what precedes a value, on which go-ical takes quadratic time.
	maxParameterBytes = 1024
	// maxZoneChanges bounds the memory of a VTIMEZONE. Two changes a year come to 600.
	maxZoneChanges = 5_000

	// The limits on one rule bound what rrule-go does between two occurrences, where it cannot
	// be interrupted.
	maxRuleBytes    = 1024
	maxInterval     = 1_000_000
	maxSetPositions = 31
	maxPerPeriod    = 100_000

	// A step is one listed date, one candidate occurrence, or daysPerStep days searched for one.
	daysPerStep    = 16
	maxSeriesSteps = 250_000
	maxReadSteps   = 3_000_000

	// Rules and time zones are followed from the start of firstYear to the end of lastYear.
	firstYear = calendar.FirstYear
	lastYear  = calendar.LastYear
)

var (
	errRunaway = errors.New("the event repeats too often to follow; simplify or end its rule")
	errSpent   = errors.New("the calendar's events together repeat too often to follow; read a shorter window")
)

// budget counts the steps left to one read, and to the series at hand.
type budget struct{ read, series int }

func newBudget() *budget { return &budget{read: maxReadSteps} }

func (b *budget) startSeries() { b.series = maxSeriesSteps }

func (b *budget) spend(steps int) error {
	b.read -= steps
	b.series -= steps
	switch {
	case b.series < 0:
		return errRunaway
	case b.read < 0:
		return errSpent
	}
	return nil
}
