package tests

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/providers/calendar"
	"github.com/assent/assent/providers/icsfolder"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
	"github.com/assent/assent/worker"
)

// victimVariable makes the test binary a process to be killed: a Temporal server and a worker
// that hold the reference conversation. Its arguments are the store and the calendar folder.
const victimVariable = "ASSENT_TEST_VICTIM"

var victimUser = agent.User{ID: "victim", Profile: demo.Profile()}

// remote sends Create to the parent, which plays the provider, and never hears back.
type remote struct{ calendar.Calendar }

func (remote) Create(ctx context.Context, operationID string, _ calendar.NewEvent) (calendar.Event, error) {
	fmt.Println(operationID)
	<-ctx.Done()
	return calendar.Event{}, ctx.Err()
}

func runVictim() error {
	ctx := context.Background()
	folder := must(icsfolder.Open(os.Args[2], icsfolder.Options{}))
	server := must(embedded.Open(ctx, os.Args[1], embedded.Options{}))
	client := must(starter.Connect(ctx, configFor(server.Address(), "crash")))
	must(worker.Start(client, newPlanner(must(demo.Start(demo.Options{})), func(agent.User) calendar.Calendar { return remote{folder} })))
	chat := client.Chat(victimUser, "main")
	must(chat.Submit(ctx, starter.Request{Kind: schemas.InputApprove, ProposalID: must(chat.Send(ctx, demo.FirstMessage)).Proposal.ID}))
	_, err := io.Copy(io.Discard, os.Stdin) // Ends if the parent dies first.
	return errors.Join(errors.New("nobody killed the victim"), err)
}

// landing lets a request that was under way commit just after the first lookup has missed it.
type landing struct {
	diary
	land    func()
	lookups *atomic.Int32
}

func (l landing) Find(ctx context.Context, operationID string) (calendar.Event, error) {
	event, err := l.diary.Find(ctx, operationID)
	if l.lookups.Add(1) == 1 {
		l.land()
	}
	return event, err
}

func TestKillNineAroundTheCommitLeavesOneEvent(t *testing.T) {
	for when, want := range map[string][]string{
		"before": {"execute unknown", "lookup absent", "execute done"},
		"during": {"execute unknown", "lookup absent", "execute refused", "lookup done"},
		"after":  {"execute unknown", "lookup done"},
	} {
		t.Run(when, func(t *testing.T) {
			t.Parallel()
			d, store := newDiary(t), filepath.Join(t.TempDir(), "store")
			victim := exec.CommandContext(t.Context(), os.Args[0], store, d.dir)
			victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"=1"), os.Stderr
			defer must(victim.StdinPipe()).Close()
			requests := bufio.NewScanner(must(victim.StdoutPipe()))
			equal(t, "starting the victim", victim.Start(), nil)
			if !requests.Scan() {
				t.Fatal("the victim never reached the provider")
			}
			commitIf := func(moment string) {
				if when == moment {
					must(d.Create(t.Context(), requests.Text(), calendar.NewEvent{Title: "Walk", Zone: dubai, Interval: calendar.Interval{Start: tomorrowAt(16, 0), End: tomorrowAt(16, 30)}}))
				}
			}
			commitIf("after")
			equal(t, "killing the victim", victim.Process.Kill(), nil)
			_ = victim.Wait() // Its error is the kill.

			server := must(embedded.Open(t.Context(), store, embedded.Options{}))
			t.Cleanup(func() { _ = server.Close() })
			provider := landing{d, func() { commitIf("during") }, new(atomic.Int32)}
			r := connect(t, configFor(server.Address(), "crash"), victimUser, newPlanner(startStandIns(t), func(agent.User) calendar.Calendar { return provider }))
			r.waitFor(schemas.EventTurnEnded, 0)
			events := r.events()
			equal(t, "reports", reports(events), want)
			equal(t, "receipts, events and model answers", []int{len(only(events, schemas.EventReceipt)), d.walks(), len(only(events, schemas.EventAnswer))}, []int{1, 1, 2})
		})
	}
}
