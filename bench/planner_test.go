package bench

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/providers/openmeteo"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newPlanner returns the agent that every side runs: the planner's own tools, and the real model
// client talking to the stand-in over HTTP.
func newPlanner(b *testing.B, modelTakes time.Duration) (agent.Agent, *diary) {
	standIns := must(demo.Start(demo.Options{}))
	b.Cleanup(func() { _ = standIns.Close() })
	events := &diary{added: map[string]calendar.Event{}}
	return must(planner.New(planner.Config{
		Model:    slowModel{must(openai.New(openai.Config{Model: demo.ModelName, BaseURL: standIns.ModelURL(), APIKey: "none"})), modelTakes},
		Forecast: must(openmeteo.New(openmeteo.Config{URL: standIns.ForecastURL()})),
		Calendar: func(context.Context, agent.User) (calendar.Calendar, error) { return events, nil },
	})), events
}

func userOf(conversation string) agent.User {
	return agent.User{ID: conversation, Profile: demo.Profile()}
}

type slowModel struct {
	agent.Model
	takes time.Duration
}

func (m slowModel) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	time.Sleep(m.takes)
	return m.Model.Generate(ctx, request, onText)
}

// diary is always the reference day, so that the flow can be repeated. It counts what is added.
type diary struct {
	mu    sync.Mutex
	added map[string]calendar.Event
}

func (*diary) Target() string                      { return "the benchmark's calendar" }
func (*diary) CheckWritable(context.Context) error { return nil }

func (*diary) Busy(_ context.Context, window calendar.Interval, zone *time.Location) (read calendar.Availability, _ error) {
	year, month, day := window.Start.In(zone).Date()
	at := func(hour, minute int) time.Time { return time.Date(year, month, day, hour, minute, 0, 0, zone) }
	for _, busy := range []calendar.Interval{{Start: at(16, 30), End: at(17, 15)}, {Start: at(18, 0), End: at(18, 30)}} {
		if busy.Overlaps(window) {
			read.Busy = append(read.Busy, busy)
		}
	}
	return read, nil
}

func (d *diary) Create(_ context.Context, operationID string, event calendar.NewEvent) (calendar.Event, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.added[operationID] = calendar.Event{ID: operationID, Interval: event.Interval}
	return d.added[operationID], nil
}

func (d *diary) Find(_ context.Context, operationID string) (calendar.Event, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if event, ok := d.added[operationID]; ok {
		return event, nil
	}
	return calendar.Event{}, calendar.ErrNotFound
}

func (d *diary) mustHold(b *testing.B, events int) {
	b.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.added) != events {
		b.Fatalf("the calendar has %d events, and should have %d", len(d.added), events)
	}
}
