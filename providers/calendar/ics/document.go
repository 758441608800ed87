// Package ics turns iCalendar text into busy time, and a new event into iCalendar text.
//
// It touches neither files nor the network, so every provider that stores iCalendar shares it.
// A [Document] keeps times and UIDs only: titles, notes and attendees are dropped while parsing.
package ics

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/assent/assent/providers/calendar"
)

// Options says whose calendar is parsed.
type Options struct {
	// OwnerAddresses are the owner's e-mail addresses. An invitation that the owner declined is
	// free time; with no address, every invitation is busy.
	OwnerAddresses []string
}

// Document is one parsed file or resource. It is safe for concurrent use.
type Document struct {
	source     string
	series     []*series
	index      index
	blindSpots []blindSpot
}

// fault is something that could not be understood. Its reason never quotes the calendar.
type fault struct {
	line   int
	reason string
}

func (f *fault) Error() string { return fmt.Sprintf("line %d: %s", f.line, f.reason) }

// span is a range of Unix times, without its end.
type span struct{ from, to int64 }

// always is all time, with room left for arithmetic.
var always = span{math.MinInt64 / 2, math.MaxInt64 / 2}

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

func (s span) widened(by int64) span { return span{s.from - by, s.to + by} }

// blindSpot is time about which a fault leaves nothing known.
type blindSpot struct {
	cause string
	span
}

// Parse reads iCalendar text. Source becomes the Source of the document's problems.
//
// Only a failing reader or a finished context is an error. Text that cannot be understood becomes
// a problem of each [Busy] call whose window it could touch.
func Parse(ctx context.Context, source string, text io.Reader, options Options) (*Document, error) {
	content, err := split(ctx, text, options)
	var broken *fault
	if err != nil && !errors.As(err, &broken) {
		return nil, err
	}
	doc := &Document{source: source}
	if broken != nil {
		doc.blindSpots = append(doc.blindSpots, blindSpot{broken.Error(), always})
	}
	if err := doc.addEvents(ctx, content, options); err != nil {
		return nil, err
	}
	doc.index = newIndex(doc.series)
	return doc, nil
}

// Unreadable stands in for a file or resource that could not be fetched, so that every read
// reports it. The cause must hold no content and no name.
func Unreadable(source, cause string) *Document {
	return &Document{source: source, blindSpots: []blindSpot{{cause, always}}}
}

// Event returns the event with the given UID as it now stands, busy or not. All-day and floating
// times are read in UTC.
func (d *Document) Event(uid string) (calendar.Event, bool) {
	for _, s := range d.series {
		if s.uid == uid && len(s.masters) > 0 {
			first := s.masters[0]
			taken := first.lengthIn(utc).from(first.start, utc)
			return calendar.Event{ID: uid, Interval: taken.interval(time.UTC)}, true
		}
	}
	return calendar.Event{}, false
}

func (s span) interval(zone *time.Location) calendar.Interval {
	return calendar.Interval{Start: time.Unix(s.from, 0).In(zone), End: time.Unix(s.to, 0).In(zone)}
}

func (d *Document) addEvents(ctx context.Context, content *content, options Options) error {
	zones := newZoneSet(content.zones)
	byUID := map[string]*series{}
	for _, source := range content.events {
		if err := ctx.Err(); err != nil {
			return err
		}
		parsed := parseEvent(source, zones, options)
		if !parsed.free {
			d.blindSpots = append(d.blindSpots, parsed.blindSpots...)
		}
		if parsed.usable() {
			d.seriesOf(parsed.uid, byUID).add(parsed.event)
		}
	}
	for _, s := range d.series {
		d.blindSpots = append(d.blindSpots, s.blindSpots()...)
	}
	return nil
}

func (d *Document) seriesOf(uid string, byUID map[string]*series) *series {
	s, known := byUID[uid]
	if !known || uid == "" {
		s = &series{uid: uid}
		byUID[uid] = s
		d.series = append(d.series, s)
	}
	return s
}
