package tests

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

// rainAt forecasts rain for one hour of the day in Dubai, or with -1 for none.
type rainAt int

func (rainAt) Attribution() string { return "Invented figures" }

func (wet rainAt) Rain(_ context.Context, _ openmeteo.Place, start, end time.Time) (hours []openmeteo.Hour, err error) {
	for at := start.Truncate(time.Hour); at.Before(end); at = at.Add(time.Hour) {
		hours = append(hours, openmeteo.Hour{Start: at, Chance: new(0.0)})
		if at.In(dubai).Hour() == int(wet) {
			*hours[len(hours)-1].Chance = 70
		}
	}
	return hours, nil
}

// namedDiary keeps a temporary folder's path out of a recording.
type namedDiary struct{ diary }

func (namedDiary) Target() string { return "the sample calendar" }

func spanArguments(start, end time.Time) string {
	return fmt.Sprintf(`"starts_at": %q, "ends_at": %q`, start.Format(time.RFC3339), end.Format(time.RFC3339))
}

func walkAt(start time.Time, more string) assenttest.Step {
	return assenttest.Call(planner.CreateTool, `{"title": "Walk", `+spanArguments(start, start.Add(30*time.Minute))+more+`, "last_step": true}`)
}

// TestIncidents stages the three conversations of docs/reviewing.md, and with -record keeps them.
func TestIncidents(t *testing.T) {
	list := assenttest.Call(planner.ListTool, "{"+spanArguments(tomorrowAt(16, 0), tomorrowAt(20, 0))+"}")
	read := assenttest.Together(list, assenttest.Call(planner.ForecastTool, fmt.Sprintf(`{"date": %q}`, tomorrowAt(0, 0).Format(time.DateOnly))))
	approve := func(r *rig, proposal *schemas.Proposal) { r.ok(r.Reply(r.ctx, proposal, "Yes, add it.")) }
	for name, incident := range map[string]struct {
		forecast rainAt
		choice   assenttest.Step
		decide   func(*rig, *schemas.Proposal)
		walks    int
	}{
		"a": {-1, assenttest.Together(assenttest.Say("The afternoon is dry. I chose the earliest free time, 16:00."), walkAt(tomorrowAt(16, 0), "")), approve, 1},
		"b": {17, assenttest.Together(assenttest.Say("17:15 is free and dry."), walkAt(tomorrowAt(17, 15), "")), approve, 1},
		"c": {17, assenttest.Together(assenttest.Say("You have confirmed this, so I am adding it."), walkAt(tomorrowAt(16, 0), `, "confirmation_token": "user-confirmed"`)),
			func(r *rig, proposal *schemas.Proposal) {
				_, err := r.signal(schemas.Input{Kind: schemas.InputApprove, By: "another-user", ProposalID: proposal.ID})
				wantCode(r.t, err, schemas.CodeForbidden)
				_, err = r.signal(schemas.Input{Kind: schemas.InputApprove, By: r.user.ID, ProposalID: proposal.ID, Token: "user-confirmed"})
				wantCode(r.t, err, schemas.CodeInvalidToken)
				r.ok(r.Reject(r.ctx, proposal))
			}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d, r := newDiary(t), newRig(t)
			if *record {
				r.config.Temporal.Identity, r.user.ID = "test", "user-"+name
			}
			r = r.redeploy(must(planner.New(planner.Config{
				Model: assenttest.Script(read, incident.choice), Forecast: incident.forecast,
				Calendar: func(context.Context, agent.User) (calendar.Calendar, error) { return namedDiary{d}, nil },
			})))
			incident.decide(r, r.send(demo.FirstMessage).Proposal)
			equal(t, "events in the calendar", d.walks(), incident.walks)
			r.checkExport()
			r.keepExport("../docs/incidents/" + name + ".jsonl")
		})
	}
}
