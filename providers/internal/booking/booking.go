// Package booking holds the rules for adding an event that every calendar provider shares.
package booking

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/assent/assent/providers/calendar"
)

var operationIDPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

// CheckOperationID keeps the id, which becomes part of a path or URL, from naming anything else.
func CheckOperationID(id string) error {
	if !operationIDPattern.MatchString(id) {
		return errors.New("the operation id is not valid; use 32 lower-case hexadecimal characters")
	}
	return nil
}

// Refusal marks a failure that certainly added nothing, and that trying again does not cure.
func Refusal(err error) error { return fmt.Errorf("%w: %w", calendar.ErrForbidden, err) }

// Prepare returns the event as a calendar keeps it, in UTC and whole seconds, or a refusal.
func Prepare(event calendar.NewEvent) (calendar.NewEvent, error) {
	if event.Zone == nil {
		return event, Refusal(errors.New("the event has no time zone; set Zone to the owner's"))
	}
	if err := event.CheckTimes(); err != nil {
		return event, Refusal(err)
	}
	event.Start, event.End = event.Start.Truncate(time.Second).UTC(), event.End.Truncate(time.Second).UTC()
	return event, nil
}

// CheckFree takes the result of reading an event's time, and returns nil only if it shows that
// time to be free.
func CheckFree(found calendar.Availability, err error) error {
	switch {
	case err != nil:
		return err
	case len(found.Busy) > 0:
		return calendar.ErrConflict
	case !found.Complete():
		return Refusal(fmt.Errorf("that time cannot be shown to be free: %s", found.Problems[0].Cause))
	}
	return nil
}
