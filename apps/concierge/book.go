package concierge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// BookArguments are those of book_appointment.
type BookArguments struct {
	Action       Action    `json:"action" jsonschema:"What to do" enum:"book,reschedule,cancel"`
	Service      Service   `json:"service_type" jsonschema:"The kind of appointment" enum:"haircut,massage,dental_cleaning,auto_repair,consultation"`
	ProviderID   string    `json:"provider_id" jsonschema:"The provider's id, from list_appointments" pattern:"^[a-z0-9][a-z0-9_-]{0,39}$"`
	Time         time.Time `json:"requested_time,omitzero" jsonschema:"The start, within the provider's hours, in RFC 3339 such as 2026-07-19T15:00:00+04:00. Needed to book or reschedule"`
	Confirmation string    `json:"confirmation_number,omitempty" jsonschema:"The booking to reschedule or cancel, such as APT-1F0C9A77B2E4" pattern:"^APT-[0-9A-F]{12}$"`
	Notes        string    `json:"notes,omitempty" jsonschema:"What the user wants the provider to know" maxLength:"500"`
	CustomerID   string    `json:"customer_id,omitempty" trusted:"user_id"`
}

// Action is what book_appointment is asked to do.
type Action string

// The actions.
const (
	Book       Action = "book"
	Reschedule Action = "reschedule"
	Cancel     Action = "cancel"
)

// Status is what book_appointment has done.
type Status string

// The statuses.
const (
	Booked      Status = "booked"
	Rescheduled Status = "rescheduled"
	Cancelled   Status = "cancelled"
)

// Outcome is the result of book_appointment.
type Outcome struct {
	OK      bool    `json:"ok"`
	Status  Status  `json:"status"`
	Booking Booking `json:"booking"`
}

func (c concierge) bookTool() agent.Tool {
	return agent.Write[BookArguments, Outcome]{
		Name: BookTool,
		Description: "Call alone, after list_appointments, to book, reschedule or cancel one appointment. " +
			"Returns the status and the booking with its confirmation number; after any other result, do not say that it was done.",
		Propose:    c.propose,
		Execute:    c.execute,
		Lookup:     c.lookup,
		Receipt:    receipt,
		DedupesFor: 24 * time.Hour,
	}
}

func (c concierge) propose(ctx context.Context, user agent.User, arguments BookArguments) (agent.Draft, error) {
	return inDiary(ctx, c.Diary, user, func(p page) (agent.Draft, error) {
		planned, err := c.plan(ctx, p, arguments)
		return planned.draft, err
	})
}

func (c concierge) execute(ctx context.Context, operation agent.Operation, arguments BookArguments) (Outcome, error) {
	return inDiary(ctx, c.Diary, operation.User, func(p page) (Outcome, error) {
		if earlier, err := p.outcome(ctx, operation.ID); !errors.Is(err, agent.ErrAbsent) {
			return earlier, err
		}
		planned, err := c.plan(ctx, p, arguments)
		if err != nil {
			return Outcome{}, err
		} else if planned.draft != operation.Draft {
			return Outcome{}, agent.Refuse(schemas.CodeChanged, "The booking has changed since this was approved. Nothing was done.")
		}
		outcome := planned.outcome(operation.ID)
		return outcome, p.record(ctx, operation.ID, outcome)
	})
}

func (c concierge) lookup(ctx context.Context, operation agent.Operation, _ BookArguments) (Outcome, error) {
	return inDiary(ctx, c.Diary, operation.User, func(p page) (Outcome, error) { return p.outcome(ctx, operation.ID) })
}

func receipt(_ BookArguments, outcome Outcome) string {
	return fmt.Sprintf("Your %s is %s. Confirmation number: %s", outcome.Booking, outcome.Status, outcome.Booking.Confirmation)
}
