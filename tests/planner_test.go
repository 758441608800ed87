package tests

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/schemas"
)

var dubai = must(time.LoadLocation(demo.Timezone))

// newPlanner returns the planner on the real model and forecast clients, talking to the stand-ins.
func newPlanner(standIns *demo.Server, calendarOf func(agent.User) calendar.Calendar) agent.Agent {
	return must(planner.New(planner.Config{
		Model:    must(openai.New(openai.Config{Model: demo.ModelName, BaseURL: standIns.ModelURL(), APIKey: "none"})),
		Forecast: must(openmeteo.New(openmeteo.Config{URL: standIns.ForecastURL()})),
		Calendar: func(_ context.Context, user agent.User) (calendar.Calendar, error) { return calendarOf(user), nil },
	}))
}

func startStandIns(t testing.TB) *demo.Server {
	standIns := must(demo.Start(demo.Options{}))
	t.Cleanup(func() { _ = standIns.Close() })
	return standIns
}

// diary is a calendar folder that holds the reference day, tomorrow.
type diary struct {
	*icsfolder.Folder
	dir string
}

func newDiary(t testing.TB) diary {
	dir := t.TempDir()
	equal(t, "seeding", demo.SeedCalendar(dir, dubai, time.Now()), nil)
	return diary{must(icsfolder.Open(dir, icsfolder.Options{})), dir}
}

func (d diary) planner(t testing.TB) agent.Agent {
	return newPlanner(startStandIns(t), func(agent.User) calendar.Calendar { return d })
}

func (d diary) walks() (count int) {
	for _, path := range must(filepath.Glob(filepath.Join(d.dir, "*.ics"))) {
		count += strings.Count(string(must(os.ReadFile(path))), "SUMMARY:Walk")
	}
	return count
}

func tomorrowAt(hour, minute int) time.Time {
	now := time.Now().In(dubai)
	return time.Date(now.Year(), now.Month(), now.Day()+1, hour, minute, 0, 0, dubai)
}

// meeting makes a read wait, on its first run, until all the others have begun.
type meeting struct {
	agent.Tool
	arrived *sync.WaitGroup
}

func (m meeting) Handler() (*agent.Handler, error) {
	handler := must(m.Tool.Handler())
	if read := handler.Read; read != nil {
		m.arrived.Add(1)
		arrive := sync.OnceFunc(m.arrived.Done)
		handler.Read = func(ctx context.Context, user agent.User, arguments json.RawMessage) (json.RawMessage, error) {
			arrive()
			m.arrived.Wait()
			return read(ctx, user, arguments)
		}
	}
	return handler, nil
}

type recordingModel struct {
	agent.Model
	seen *assenttest.Model
}

func (m recordingModel) Generate(ctx context.Context, request agent.Request, onText func(string)) (agent.Response, error) {
	must(m.seen.Generate(ctx, request, func(string) {}))
	return m.Model.Generate(ctx, request, onText)
}

func TestTheReferenceFlow(t *testing.T) {
	d, seen, arrived := newDiary(t), assenttest.Always(assenttest.Say("")), &sync.WaitGroup{}
	a := d.planner(t)
	a.Model = recordingModel{a.Model, seen}
	for i, tool := range a.Tools {
		a.Tools[i] = meeting{tool, arrived}
	}
	r := newRig(t, a)

	turn := r.send(demo.FirstMessage)
	reads := only(turn.Events, schemas.EventToolResult)
	first, second := reads[0].Result, reads[1].Result
	equal(t, "reads", []string{first.Tool, second.Tool}, []string{planner.ListTool, planner.ForecastTool})
	if first.StartedAt.Add(first.Took).Before(second.StartedAt) || second.StartedAt.Add(second.Took).Before(first.StartedAt) {
		t.Errorf("the reads did not overlap: %v for %v, and %v for %v", first.StartedAt, first.Took, second.StartedAt, second.Took)
	}
	var listed struct {
		Candidates []struct {
			StartsAt time.Time `json:"starts_at"`
		}
	}
	equal(t, "decoding", json.Unmarshal(first.Output, &listed), nil)
	var starts []string
	for _, candidate := range listed.Candidates {
		starts = append(starts, candidate.StartsAt.Format("15:04"))
	}
	equal(t, "candidates", starts, []string{"16:00", "18:30", "19:00", "19:30"})
	equal(t, "summary", turn.Proposal.Summary, `Add "Walk" on `+tomorrowAt(16, 0).Format("Monday 2 January 2006")+", 16:00-16:30 (Asia/Dubai, UTC+04:00). Nobody is invited.")
	equal(t, "events before approval", d.walks(), 0)

	done := r.ok(r.Reply(r.ctx, turn.Proposal, "Yes, add it."))
	equal(t, "receipts, events and model calls", []int{len(done.Receipts), d.walks(), len(seen.Requests())}, []int{1, 1, 2})

	exposed := string(must(json.Marshal(seen.Requests()))) + r.decryptedHistory()
	if !strings.Contains(exposed, "Nobody is invited") {
		t.Fatal("history was not decrypted")
	}
	for _, title := range []string{"Physiotherapy", "mortgage"} {
		if strings.Contains(exposed, title) {
			t.Errorf("the title %q left the calendar", title)
		}
	}
}

func TestTwoConversationsCannotBookOneSlot(t *testing.T) {
	d := newDiary(t)
	r := newRig(t, d.planner(t))
	other := r.client.Chat(r.user, "other")
	mine, theirs := r.send(demo.FirstMessage).Proposal, r.ok(other.Send(r.ctx, demo.FirstMessage)).Proposal
	r.approve(mine)
	turn := r.ok(other.Approve(r.ctx, theirs))
	equal(t, "refusal and events", []any{turn.Refused[0].Reason.Code, d.walks()}, []any{"slot_taken", 1})
	if turn.Proposal == nil || !strings.Contains(turn.Proposal.Summary, "18:30-19:00") {
		t.Errorf("the next proposal is %+v", turn.Proposal)
	}
}

func TestYesButAtSevenGetsANewProposal(t *testing.T) {
	d := newDiary(t)
	r := newRig(t, d.planner(t))
	second := r.ok(r.Reply(r.ctx, r.send(demo.FirstMessage).Proposal, "yes, but at 7")).Proposal
	if second == nil || !strings.Contains(second.Summary, "19:00-19:30") {
		t.Fatalf("the new proposal is %+v", second)
	}
	equal(t, "proposal after a no", r.ok(r.Reply(r.ctx, second, "No")).Proposal, nil)
	equal(t, "events", d.walks(), 0)
}

func TestThePlannersWriteHappensOnceUnderFaults(t *testing.T) {
	stall, land := assenttest.Stall()
	for name, c := range map[string]struct {
		fault assenttest.Fault
		after func() error
	}{
		"lost request": {fault: assenttest.LoseRequest()}, "lost reply": {fault: assenttest.LoseReply()}, "stalled request": {stall, land},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDiary(t)
			a := d.planner(t)
			a.Tools[2] = assenttest.WithFaults(a.Tools[2], c.fault)
			r := newRig(t, a)
			equal(t, "receipts", len(r.approve(r.send(demo.FirstMessage).Proposal).Receipts), 1)
			if c.after != nil {
				equal(t, "the late request's error", c.after(), nil)
			}
			equal(t, "events", d.walks(), 1)
		})
	}
}

func TestThePlannersWriteConforms(t *testing.T) {
	d := newDiary(t)
	arguments := must(json.Marshal(map[string]string{"title": "Walk", "starts_at": tomorrowAt(16, 0).Format(time.RFC3339), "ends_at": tomorrowAt(16, 30).Format(time.RFC3339)}))
	equal(t, "findings", assenttest.CheckWrite(t.Context(), assenttest.WriteCase{
		Tool: d.planner(t).Tools[2], User: agent.User{ID: uuid.NewString(), Profile: demo.Profile()}, Arguments: string(arguments), Effects: d.walks,
	}), nil)
}
