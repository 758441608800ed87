package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/schemas"
)

type createArguments struct {
	Title    string    `json:"title" jsonschema:"What the event is, in a few words on one line, such as Walk" minLength:"1" maxLength:"200"`
	StartsAt time.Time `json:"starts_at" jsonschema:"When it starts: RFC 3339 with the user's UTC offset, such as 2026-07-19T16:00:00+04:00. Copy it from a candidate"`
	EndsAt   time.Time `json:"ends_at" jsonschema:"When it ends, in the same format"`
	Timezone string    `json:"timezone" trusted:"timezone"`
	// ConfirmationToken has been verified by the time that Execute runs.
	ConfirmationToken string `json:"confirmation_token" trusted:"confirmation_token"`
}

func (p *planner) createTool() agent.Tool {
	return agent.Write[createArguments, Created]{
		Name: CreateTool,
		Description: "Call alone, after list_calendar_events has shown that the time is free. Proposes one event for the user's own " +
			`calendar, and adds it if they approve. Invites nobody. Returns the status "created" with the event's id and times; ` +
			"any other result means that you must not say it was added.",
		Version:    "1",
		Propose:    p.propose,
		Execute:    p.execute,
		Lookup:     p.lookup,
		Receipt:    receipt,
		DedupesFor: 24 * time.Hour,
	}
}

func (a createArguments) event() (calendar.NewEvent, error) {
	zone, err := zoneNamed(a.Timezone)
	if err != nil {
		return calendar.NewEvent{}, err
	}
	slot := calendar.Interval{Start: a.StartsAt.In(zone), End: a.EndsAt.In(zone)}
	err = cmp.Or(checkTitle(a.Title), checkTime("starts_at", a.StartsAt, zone), checkTime("ends_at", a.EndsAt, zone), checkLength(slot))
	return calendar.NewEvent{Title: strings.TrimSpace(a.Title), Interval: slot, Zone: zone}, err
}

func (p *planner) propose(ctx context.Context, user agent.User, arguments createArguments) (agent.Draft, error) {
	event, err := arguments.event()
	if err != nil {
		return agent.Draft{}, err
	}
	if now := p.Now().In(event.Zone); event.Start.Before(now) {
		return agent.Draft{}, agent.Refuse(CodeInThePast, "That start has passed: it is now %s. Read the calendar again and propose a later time.", now.Format(time.RFC3339))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	awaitOutlook := p.startOutlook(ctx, user, event.Interval)
	target, err := p.open(ctx, user)
	if err != nil {
		return agent.Draft{}, err
	}
	if err := p.checkCanAdd(ctx, target, event.Interval); err != nil {
		return agent.Draft{}, err
	}
	return agent.Draft{Summary: summary(event, awaitOutlook().during(event.Interval)), Target: target.Target()}, nil
}

// checkCanAdd returns nil only if the calendar is known to be writable and the slot to be free.
func (p *planner) checkCanAdd(ctx context.Context, target calendar.Calendar, slot calendar.Interval) error {
	if err := target.CheckWritable(ctx); err != nil {
		return p.writeError(ctx, "check that the calendar can be written to", err)
	}
	busy, problems, err := p.readBusy(ctx, target, slot)
	switch {
	case err != nil:
		return err
	case len(problems) > 0:
		return agent.Refuse(CodeCalendarIncomplete, "The calendar could not be fully read (%s), so that time is not known to be free. Tell the user, and propose nothing.", strings.Join(problems, "; "))
	case len(busy) > 0:
		return slotTaken()
	}
	return nil
}

func (p *planner) execute(ctx context.Context, operation agent.Operation, arguments createArguments) (Created, error) {
	event, err := arguments.event()
	if err != nil {
		return Created{}, err
	}
	target, err := p.open(ctx, operation.User)
	if err != nil {
		p.log().WarnContext(ctx, "could not add the event", "error", err)
		return Created{}, agent.Refuse(CodeCalendarUnavailable, "The calendar could not be opened, so the event was not added. Tell the user.")
	}
	if target.Target() != operation.Draft.Target {
		return Created{}, agent.Refuse(schemas.CodeChanged, "The user's calendar is not the one that they approved, so the event was not added. Read it and propose again.")
	}
	added, err := target.Create(ctx, operation.ID, event)
	if err != nil {
		return Created{}, p.writeError(ctx, "add the event", err)
	}
	return created(added, event.Zone), nil
}

// lookup never returns a refusal, which would say that the write failed for good.
func (p *planner) lookup(ctx context.Context, operation agent.Operation, arguments createArguments) (Created, error) {
	zone, err := agent.LoadZone(arguments.Timezone)
	if err != nil {
		return Created{}, err
	}
	target, err := p.Calendar(ctx, operation.User)
	if err != nil {
		return Created{}, errors.New("open the user's calendar: " + err.Error()) // Unwrapped, since it may be a refusal.
	}
	if target.Target() != operation.Draft.Target {
		return Created{}, fmt.Errorf("the event was approved for %s, but the user's calendar is now %s: look in the first", operation.Draft.Target, target.Target())
	}
	found, err := target.Find(ctx, operation.ID)
	switch {
	case errors.Is(err, calendar.ErrNotFound):
		return Created{}, agent.ErrAbsent
	case err != nil:
		return Created{}, p.withoutNames(ctx, "look for the event", err)
	}
	return created(found, zone), nil
}

// writeError turns the failures that certainly had no effect into refusals.
func (p *planner) writeError(ctx context.Context, action string, err error) error {
	switch {
	case errors.Is(err, calendar.ErrConflict):
		return slotTaken()
	case errors.Is(err, calendar.ErrForbidden):
		p.log().WarnContext(ctx, "the calendar refuses new events", "error", err)
		return agent.Refuse(schemas.CodeForbidden, "The calendar refuses the event, so it was not added. Tell the user to check that it can be read and written. Once they have, read it again and propose a time.")
	default:
		return p.withoutNames(ctx, action, err)
	}
}

func slotTaken() error {
	return agent.Refuse(CodeSlotTaken, "That time is not free, so the event was not added. Read the calendar again and propose another time.")
}

func created(event calendar.Event, zone *time.Location) Created {
	return Created{OK: true, Status: StatusCreated, EventID: event.ID, Span: spanOf(event.Interval, zone)}
}
