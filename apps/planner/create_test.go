package planner_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
	"github.com/assent/assent/schemas"
)

const operationID = "0123456789abcdef0123456789abcdef"

func event(title, start, end string) string {
	return fmt.Sprintf(`{"title":%s,"starts_at":%q,"ends_at":%q}`, must(json.Marshal(title)), start, end)
}

func walk(start, end string) string { return event("Walk", sunday(start), sunday(end)) }

func (w *world) propose(arguments string) (agent.Draft, error) {
	w.t.Helper()
	handler := handlerOf(w.config, planner.CreateTool)
	bound, err := bind(handler, w.user, arguments)
	if err != nil {
		return agent.Draft{}, err
	}
	draft, err := handler.Propose(w.t.Context(), w.user, bound)
	w.keepsSecret(draft.Summary, err)
	return draft, err
}

// approveWalk proposes the reference walk, and returns the ways to execute it and look it up.
func (w *world) approveWalk() (execute, lookup func() (agent.Done, error)) {
	operation := agent.Operation{ID: operationID, User: w.user, Draft: must(w.propose(walk("16:00", "16:30")))}
	run := func(isLookup bool) (agent.Done, error) {
		handler := handlerOf(w.config, planner.CreateTool)
		step := map[bool]func(context.Context, agent.Operation, json.RawMessage) (agent.Done, error){false: handler.Execute, true: handler.Lookup}[isLookup]
		arguments := must(handler.Parameters.WithToken(must(bind(handler, w.user, walk("16:00", "16:30"))), "token"))
		done, err := step(w.t.Context(), operation, arguments)
		w.keepsSecret(string(done.Result), err)
		return done, err
	}
	return func() (agent.Done, error) { return run(false) }, func() (agent.Done, error) { return run(true) }
}

func countEvents(dir string) int { return len(must(filepath.Glob(filepath.Join(dir, "*.ics")))) }

func TestAnApprovedEventIsCreatedOnce(t *testing.T) {
	w := newWorld(t)
	execute, lookup := w.approveWalk()
	if _, err := lookup(); !errors.Is(err, agent.ErrAbsent) || countEvents(w.dir) != 2 {
		t.Fatalf("before the write: %v, with %d events", err, countEvents(w.dir))
	}
	for _, step := range []func() (agent.Done, error){execute, execute, lookup} {
		done := must(step())
		id := must(w.calendar.Find(t.Context(), operationID)).ID
		result := fmt.Sprintf(`{"ok":true,"status":"created","event_id":%q,"starts_at":%q,"ends_at":%q}`, id, sunday("16:00"), sunday("16:30"))
		receipt := `Added "Walk" on Sunday 19 July 2026, 16:00-16:30 (Asia/Dubai, UTC+04:00).`
		if string(done.Result) != result || done.Receipt != receipt || countEvents(w.dir) != 3 {
			t.Errorf("got %s and %q, with %d events", done.Result, done.Receipt, countEvents(w.dir))
		}
	}
	if got := handlerOf(w.config, planner.CreateTool).DedupesFor; got != 24*time.Hour {
		t.Errorf("DedupesFor is %v", got)
	}
}

func TestSummaries(t *testing.T) {
	const dubai = " (Asia/Dubai, UTC+04:00)."
	for arguments, want := range map[string]string{
		walk("16:00", "16:30"): `Add "Walk" on Sunday 19 July 2026, 16:00-16:30` + dubai,
		walk("17:30", "18:00"): `Add "Walk" on Sunday 19 July 2026, 17:30-18:00` + dubai + " Rain is likely then.",
		event(` A" on Monday `, sunday("23:30"), "2026-07-20T00:30:00+04:00"): `Add "A\" on Monday" on Sunday 19 July 2026, 23:30 to Monday 20 July 2026, 00:30` + dubai,
		event("پیاده\u200cروی", sunday("16:00"), sunday("16:30")):             "Add \"پیاده\u200cروی\" on Sunday 19 July 2026, 16:00-16:30" + dubai,
	} {
		w := newWorld(t)
		if got := must(w.propose(arguments)); got.Summary != want+" Nobody is invited." || got.Target != w.calendar.Target() {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestTheSummaryTellsARepeatedHourApart(t *testing.T) {
	w := newWorld(t)
	w.user.Profile["timezone"] = "America/New_York"
	got := must(w.propose(event("Walk", "2026-11-01T01:30:00-04:00", "2026-11-01T01:00:00-05:00"))).Summary
	if !strings.Contains(got, "01:30-01:00 (America/New_York, UTC-04:00, then UTC-05:00)") {
		t.Errorf("got %s", got)
	}
}

func TestTheSummaryOutlastsASmallChangeInTheForecast(t *testing.T) {
	w := newWorld(t)
	first := must(w.propose(walk("17:30", "18:00")))
	w.now = w.now.Add(time.Hour)
	w.setChances(new(85), nil)
	if second := must(w.propose(walk("17:30", "18:00"))); second != first || w.requests.Load() != 2 {
		t.Errorf("%+v became %+v, in %d requests", first, second, w.requests.Load())
	}
}

func TestBadEvents(t *testing.T) {
	titled := func(title string) string { return event(title, sunday("16:00"), sunday("16:30")) }
	w := newWorld(t)
	for arguments, phrase := range map[string]string{
		titled(""):                       "title",
		titled(" \u200b\u3164"):          "blank",
		titled(strings.Repeat("a", 201)): "title",
		titled("Walk\nATTENDEE:x"):       "line break",
		titled("Walk\x1b[2K"):            "control",
		titled("Walk\u202e00:61"):        "text-direction",
		titled("Walk\u2028"):             "line break",
		walk("16:30", "16:00"):           "after starts_at",
		event("Walk", sunday("20:00"), "2027-07-19T20:30:00+04:00"):   "at most 14 days",
		event("Walk", "2026-07-19T16:00:30+04:00", sunday("16:30")):   "whole minute",
		event("Walk", "2026-07-19T16:00:00Z", "2026-07-19T16:30:00Z"): "send 2026-07-19T16:00:00+04:00; for the same instant, send 2026-07-19T20:00:00+04:00",
		event("Walk", sunday("16:00"), "2026-07-19T15:30:00+03:00"):   "ends_at is",
	} {
		_, err := w.propose(arguments)
		wantRefusal(t, err, schemas.CodeInvalidArguments, phrase)
	}
}

func TestProposeFailsClosed(t *testing.T) {
	broken := errors.New("cannot reach " + secret)
	for name, c := range map[string]struct {
		change func(*world)
		code   schemas.Code // None means a fault.
	}{
		"busy":          {func(w *world) { w.addEvent(sunday("16:29"), sunday("16:30")) }, planner.CodeSlotTaken},
		"started":       {func(w *world) { w.now = instant(sunday("16:01")) }, planner.CodeInThePast},
		"incomplete":    {(*world).breakCalendar, planner.CodeCalendarIncomplete},
		"read-only":     {func(w *world) { w.calendar = faulty{Calendar: w.calendar, writable: calendar.ErrForbidden} }, schemas.CodeForbidden},
		"check failure": {func(w *world) { w.calendar = faulty{Calendar: w.calendar, writable: broken} }, ""},
		"read failure":  {func(w *world) { w.calendar = faulty{Calendar: w.calendar, busy: broken} }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.change(w)
			if _, err := w.propose(walk("16:00", "16:30")); c.code == "" {
				wantFault(t, err)
			} else {
				wantRefusal(t, err, c.code, "propose")
			}
		})
	}
}

func TestExecuteRefusesOnlyWhatCertainlyFailed(t *testing.T) {
	w := newWorld(t)
	execute, lookup := w.approveWalk()
	w.addEvent(sunday("16:00"), sunday("16:10"))
	_, err := execute()
	wantRefusal(t, err, planner.CodeSlotTaken, "Read the calendar again")

	folder := w.calendar
	w.calendar = faulty{Calendar: folder, create: fmt.Errorf("%s: %w", secret, calendar.ErrForbidden)}
	_, err = execute()
	wantRefusal(t, err, schemas.CodeForbidden, "not added")

	lost := fmt.Errorf("%s: %w", secret, context.DeadlineExceeded)
	w.calendar = faulty{Calendar: folder, create: lost, find: lost}
	_, err = execute()
	wantFault(t, err)
	_, err = lookup()
	wantFault(t, err)
}

func TestAnotherCalendarIsNeitherWrittenNorProofOfAbsence(t *testing.T) {
	w := newWorld(t)
	execute, lookup := w.approveWalk()
	other := t.TempDir()
	w.calendar = must(icsfolder.Open(other, icsfolder.Options{}))
	_, err := execute()
	wantRefusal(t, err, schemas.CodeChanged, "not the one")
	_, err = lookup()
	wantFault(t, err)
	if got := countEvents(other); got != 0 {
		t.Errorf("the other calendar has %d events", got)
	}
}

func TestACalendarThatCannotBeOpenedIsNoProofOfAbsence(t *testing.T) {
	w := newWorld(t)
	execute, lookup := w.approveWalk()
	w.config.Calendar = func(context.Context, agent.User) (calendar.Calendar, error) {
		return nil, agent.Refuse(schemas.CodeForbidden, "Sign in again.")
	}
	_, err := execute()
	wantRefusal(t, err, planner.CodeCalendarUnavailable, "not added")
	_, err = lookup()
	wantFault(t, err)
}
