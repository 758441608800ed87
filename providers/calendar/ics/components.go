package ics

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/emersion/go-ical"
)

const propExceptionRule = "EXRULE"

// timing holds the properties that say when something happens.
var timing = setOf(
	ical.PropDateTimeStart, ical.PropDateTimeEnd, ical.PropDuration, ical.PropRecurrenceRule,
	ical.PropRecurrenceDates, ical.PropExceptionDates, propExceptionRule, ical.PropRecurrenceID,
	ical.PropTimezoneOffsetFrom, ical.PropTimezoneOffsetTo,
)

// labels holds the other properties that are kept.
var labels = setOf(ical.PropUID, ical.PropStatus, ical.PropTransparency, ical.PropTimezoneID)

// understood holds the components of a calendar that are read, or that take up no time.
var understood = setOf(ical.CompEvent, ical.CompTimezone, ical.CompToDo, ical.CompJournal)

func setOf(names ...string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}

// component is a BEGIN to END block, with only the lines that bear on busy time.
type component struct {
	name     string
	number   int
	lines    []line
	children []*component
	// stray is the number of a line that is no property, and garbled that of one which may be
	// part of a timing property. Both are zero if there is none.
	stray, garbled int
}

// content is what the calendars in a document hold.
type content struct {
	events, zones []*component
}

// splitter sorts lines into components.
type splitter struct {
	content
	wantAttendees bool
	open          []*component
	sawCalendar   bool
	afterTiming   bool
	values        int
	name          []byte
	unsupported   *fault
}

// split returns the components that precede the first fault in the structure, and that fault.
func split(ctx context.Context, text io.Reader, options Options) (*content, error) {
	s := &splitter{wantAttendees: len(options.OwnerAddresses) > 0}
	err := unfold(text, func(number int, text []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return s.take(number, text)
	})
	if err == nil {
		err = s.finish()
	}
	return &s.content, err
}

func (s *splitter) finish() error {
	switch {
	case len(s.open) > 0:
		return &fault{s.innermost().number, "this BEGIN has no END, so the calendar is cut short; export it again"}
	case !s.sawCalendar:
		return &fault{1, "the calendar is empty; export it again or remove it"}
	case s.unsupported != nil:
		return s.unsupported
	}
	return nil
}

func (s *splitter) innermost() *component { return s.open[len(s.open)-1] }

func (s *splitter) take(number int, text []byte) error {
	var isProperty bool
	s.name, isProperty = leadingName(s.name[:0], text)
	afterTiming := s.afterTiming
	s.afterTiming = timing[string(s.name)]
	switch {
	case isProperty && string(s.name) == "BEGIN":
		return s.begin(number, componentName(text))
	case len(s.open) == 0:
		return outsideCalendar(number)
	case isProperty && string(s.name) == "END":
		return s.end(number, componentName(text))
	case s.afterTiming && len(s.open) == 1:
		return &fault{number, "a time stands outside any event; export the calendar again"}
	case isProperty:
		return s.keep(number, text)
	case afterTiming || s.afterTiming:
		s.innermost().garbled = number
	default:
		s.innermost().stray = number
	}
	return nil
}

func outsideCalendar(number int) error {
	return &fault{number, "expected BEGIN:VCALENDAR; export the calendar in iCalendar format"}
}

func componentName(text []byte) string {
	_, name, _ := bytes.Cut(text, []byte(":"))
	return strings.ToUpper(string(bytes.TrimSpace(name)))
}

func (s *splitter) begin(number int, name string) error {
	depth := len(s.open)
	switch {
	case strings.Contains(name, "\r"):
		return &fault{number, "lines end in a bare carriage return; save the calendar with CRLF or LF line ends"}
	case depth == 0 && name != ical.CompCalendar:
		return outsideCalendar(number)
	case depth > 0 && name == ical.CompCalendar, depth > 1 && name == ical.CompEvent, depth == maxNesting:
		return &fault{number, "an END is missing before this BEGIN; export the calendar again"}
	case depth == 1 && !understood[name] && !strings.HasPrefix(name, "X-"):
		s.unsupported = &fault{number, "this kind of component may hold busy time and is not supported; export events instead"}
	}
	s.sawCalendar = true
	s.open = append(s.open, &component{name: name, number: number})
	return s.count(number, 1)
}

func (s *splitter) end(number int, name string) error {
	closed := s.innermost()
	// A misspelt END of a task or note is harmless, since neither takes up time.
	harmless := (closed.name == ical.CompToDo || closed.name == ical.CompJournal) && !understood[name] && name != ical.CompCalendar
	if name != closed.name && !harmless {
		return &fault{number, "this END does not match its BEGIN; export the calendar again"}
	}
	s.open = s.open[:len(s.open)-1]
	switch {
	case name == ical.CompEvent:
		s.events = append(s.events, closed)
	case name == ical.CompTimezone:
		s.zones = append(s.zones, closed)
	case len(s.open) > 1:
		s.innermost().children = append(s.innermost().children, closed)
	}
	return nil
}

func (s *splitter) keep(number int, text []byte) error {
	if !timing[string(s.name)] && !labels[string(s.name)] && (!s.wantAttendees || string(s.name) != ical.PropAttendee) {
		return nil
	}
	s.innermost().lines = append(s.innermost().lines, line{number, string(s.name), string(text)})
	return s.count(number, 1+bytes.Count(text, []byte(",")))
}

func (s *splitter) count(number, values int) error {
	if s.values += values; s.values > maxValues {
		return &fault{number, "the calendar holds too many events and dates; split it"}
	}
	return nil
}
