// Package calendar is the contract that every calendar provider keeps.
//
// A provider reports when its owner is busy and nothing more: titles, attendees and notes
// never cross this interface.
package calendar

import (
	"context"
	"errors"
	"time"
)

// Calendar is one person's calendar. Its methods are safe for concurrent use.
type Calendar interface {
	// Target says where Create writes, for the person who approves it. It is the same on every
	// call and holds no credential.
	Target() string

	// Busy returns the busy time that overlaps window. All-day and floating times are read in zone.
	// Whatever cannot be understood becomes a Problem, never free time.
	Busy(ctx context.Context, window Interval, zone *time.Location) (Availability, error)

	// CheckWritable returns an error wrapping ErrForbidden if the calendar would refuse a new event.
	CheckWritable(ctx context.Context) error

	// Create adds the event at most once per operation id; a repeat returns the first event.
	// An error wrapping ErrConflict or ErrForbidden means that this call certainly added nothing.
	// After any other error the event may or may not exist.
	Create(ctx context.Context, operationID string, event NewEvent) (Event, error)

	// Find returns the event that Create added under the operation id, or ErrNotFound.
	Find(ctx context.Context, operationID string) (Event, error)
}

// The failures that a caller acts on.
var (
	ErrConflict  = errors.New("that time is no longer free")
	ErrForbidden = errors.New("the calendar cannot be written to")
	ErrNotFound  = errors.New("no event has that operation id")
)

// Interval is the time from Start up to, but not including, End.
type Interval struct {
	Start, End time.Time
}

// Overlaps reports whether the two intervals share any time.
func (i Interval) Overlaps(other Interval) bool {
	return i.Start.Before(other.End) && other.Start.Before(i.End)
}

// Availability is the result of reading a window.
type Availability struct {
	// Busy is sorted, merged and clipped to the window.
	Busy []Interval
	// Problems lists what could not be read. With any, time outside Busy may not be free.
	Problems []Problem
}

// Complete reports whether all time outside Busy is known to be free.
func (a Availability) Complete() bool { return len(a.Problems) == 0 }

// Problem is one reason why a read is incomplete.
type Problem struct {
	// Cause holds nothing from the calendar's content, so a model may see it.
	Cause string
	// Source names the file or resource. Files are often named after their event, so it is
	// for the owner's log only.
	Source string
}

// NewEvent is an event to add. It invites nobody.
type NewEvent struct {
	Title string
	Interval
	// Zone is the owner's time zone.
	Zone *time.Location
}

// Event is the provider's record of an event that Create added.
type Event struct {
	ID string
	Interval
}
