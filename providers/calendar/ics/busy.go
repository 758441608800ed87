package ics

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assent/assent/providers/calendar"
)

// Busy returns the busy time of the documents within window, in zone. All-day and floating times
// are read in zone too. It fails only on a bad argument or a finished context.
func Busy(ctx context.Context, window calendar.Interval, zone *time.Location, documents ...*Document) (calendar.Availability, error) {
	if err := calendar.CheckWindow(window, zone); err != nil {
		return calendar.Availability{}, err
	}
	r := &reading{
		window: span{window.Start.Unix(), window.End.Add(time.Second - 1).Unix()},
		owner:  location{zone},
		budget: newBudget(),
	}
	for _, doc := range documents {
		if err := r.readDocument(ctx, doc); err != nil {
			return calendar.Availability{}, err
		}
	}
	window = calendar.Interval{Start: window.Start.In(zone), End: window.End.In(zone)}
	return calendar.Availability{Busy: calendar.Clip(window, calendar.Merge(r.busy)), Problems: r.problems}, ctx.Err()
}

// reading gathers the result of one Busy call.
type reading struct {
	window   span
	owner    location
	budget   *budget
	source   string
	busy     []calendar.Interval
	problems []calendar.Problem
}

func (r *reading) readDocument(ctx context.Context, doc *Document) error {
	r.source = doc.source
	for _, spot := range doc.blindSpots {
		if spot.overlaps(r.window) {
			r.report(spot.cause)
		}
	}
	for s := range doc.index.near(r.window) {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.readSeries(s)
	}
	return nil
}

func (r *reading) report(cause string) {
	problem := calendar.Problem{Cause: cause, Source: r.source}
	if len(r.problems) < MaxProblems && !slices.Contains(r.problems, problem) {
		r.problems = append(r.problems, problem)
	}
}

func (r *reading) readSeries(s *series) {
	for _, o := range s.overrides {
		r.occupy(o, o.start, o.lengthIn(r.owner))
	}
	for _, master := range s.masters {
		if s.happensOnce(master) {
			r.occupy(master, master.start, master.lengthIn(r.owner))
			continue
		}
		known := len(r.busy)
		if err := r.readMaster(s, master); err != nil {
			r.busy = r.busy[:known] // A runaway's many pieces would make the answer slow and huge.
			r.report((&fault{master.line, err.Error()}).Error())
		}
	}
}

// occupy records one occurrence of the event.
func (r *reading) occupy(e *event, start moment, lasts length) {
	if e.free {
		return
	}
	taken, doubt := lasts.from(start, r.owner), e.doubt
	if lasts.approximate() < 0 {
		doubt = cmp.Or(doubt, &fault{e.line, "the event ends before it starts; set its times again"})
	}
	if e.zoneUnknown {
		taken = taken.widened(maxOffset)
	}
	if !taken.overlaps(r.window) {
		return
	}
	if doubt != nil {
		r.report(doubt.Error())
	}
	if !e.zoneUnknown {
		r.busy = append(r.busy, taken.interval(r.owner.Location))
	}
}
