package concierge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// The limits on what one user can hold.
const (
	maxUpcoming  = 20
	maxDaysAhead = 365
)

// change is what a call would do, as the diary stands.
type change struct {
	draft   agent.Draft
	status  Status
	booking Booking
}

func (c change) outcome(operationID string) Outcome {
	c.booking.Confirmation = cmp.Or(c.booking.Confirmation, "APT-"+strings.ToUpper(schemas.Digest(operationID)[:12]))
	return Outcome{OK: true, Status: c.status, Booking: c.booking}
}

// String describes the booking as part of a sentence.
func (b Booking) String() string {
	return fmt.Sprintf("%s at %s on %s", b.Service.InWords(), b.Provider, b.when())
}

func (b Booking) when() string {
	return fmt.Sprintf("%s–%s (%s)", b.StartsAt.Format("Mon 2 Jan 2006, 15:04"), b.EndsAt.Format("15:04"), b.Timezone)
}

func (c concierge) plan(ctx context.Context, p page, arguments BookArguments) (planned change, err error) {
	own, err := p.upcoming(ctx, c.Now())
	if err != nil {
		return planned, err
	}
	old, err := meant(own, arguments)
	if err != nil {
		return planned, err
	}
	if arguments.Action == Cancel {
		return change{agent.Draft{Summary: fmt.Sprintf("Cancel your %s.", old), Target: old.Provider}, Cancelled, old}, nil
	}
	booking, err := c.place(ctx, p, old, arguments)
	planned = change{agent.Draft{Summary: fmt.Sprintf("Book your %s.", booking), Target: booking.Provider}, Booked, booking}
	if arguments.Action == Reschedule {
		planned.status, planned.draft.Summary = Rescheduled, fmt.Sprintf("Move your %s to %s.", old, booking.when())
	}
	if booking.Notes != "" {
		planned.draft.Summary += fmt.Sprintf(" Notes: %q", booking.Notes)
	}
	return planned, err
}

// meant returns the one of the user's bookings that a call changes, or for a new booking none.
func meant(own []Booking, arguments BookArguments) (Booking, error) {
	if arguments.Action == Book && len(own) >= maxUpcoming {
		return Booking{}, agent.Refuse(schemas.CodeForbidden, "One person can hold %d bookings, so one has to be cancelled first.", maxUpcoming)
	} else if arguments.Action == Book {
		return Booking{}, nil
	}
	own = slices.DeleteFunc(own, func(b Booking) bool {
		return b.Service != arguments.Service || b.ProviderID != arguments.ProviderID || b.Confirmation != cmp.Or(arguments.Confirmation, b.Confirmation)
	})
	switch len(own) {
	case 0:
		return Booking{}, agent.Refuse(schemas.CodeNotFound, "There is no such upcoming booking of the user's, for that service and provider.")
	case 1:
		return own[0], nil
	default:
		return Booking{}, agent.Refuse(schemas.CodeInvalidArguments, "Several bookings fit: give the confirmation_number.")
	}
}

// place returns the booking at the time requested. It may overlap old, which it replaces.
func (c concierge) place(ctx context.Context, p page, old Booking, arguments BookArguments) (Booking, error) {
	provider, _ := c.Diary.provider(arguments.ProviderID)
	switch start := arguments.Time; {
	case provider.Minutes[arguments.Service] == 0:
		return old, agent.Refuse(schemas.CodeNotFound, "No provider with the id %s offers that service.", arguments.ProviderID)
	case start.IsZero() || !start.Equal(start.Truncate(time.Minute)):
		return old, agent.Refuse(schemas.CodeInvalidArguments, "Give a requested_time, on a whole minute.")
	}
	slot := provider.slot(arguments.Service, arguments.Time)
	taken, err := p.inTheWay(ctx, provider.ID, slot)
	taken = slices.DeleteFunc(taken, func(b Booking) bool { return b.Confirmation == old.Confirmation })
	return Booking{
		Confirmation: old.Confirmation, Service: arguments.Service, ProviderID: provider.ID, Provider: provider.Name,
		StartsAt: slot.from, EndsAt: slot.until, Timezone: provider.Timezone, CustomerID: arguments.CustomerID, Notes: cmp.Or(arguments.Notes, old.Notes),
	}, cmp.Or(err, c.checkSlot(provider, slot, taken))
}

// checkSlot serves the listing too, so every time on offer can be booked.
func (c concierge) checkSlot(provider provider, slot span, taken []Booking) error {
	switch now := c.Now(); {
	case !slot.from.After(now) || slot.from.After(now.AddDate(0, 0, maxDaysAhead)):
		return agent.Refuse(CodeNotOpen, "A booking must start after now, and within %d days.", maxDaysAhead)
	case !provider.isOpen(slot):
		return agent.Refuse(CodeNotOpen, "%s is not open from %s to %s. Its usual hours are %s (%s).",
			provider.Name, slot.from.Format("Mon 2 Jan 15:04"), slot.until.Format("15:04"), strings.Join(provider.Hours, ", "), provider.Timezone)
	case slices.ContainsFunc(taken, func(b Booking) bool { return b.StartsAt.Before(slot.until) && b.EndsAt.After(slot.from) }):
		return agent.Refuse(CodeSlotTaken, "That time overlaps another appointment.")
	}
	return nil
}
