package bench

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/internal/pgtest"
)

var (
	rounds    = flag.Int("rounds", 2, "how often the sides take turns")
	roundTime = flag.Duration("round", 5*time.Second, "how long a side starts new flows in its turn")
	settle    = flag.Duration("settle", time.Second, "the pause after a turn, for the server's deferred work")
)

// tally is what one side achieved.
type tally struct {
	name string
	side side

	mu               sync.Mutex
	flows, approvals []time.Duration
	elapsed          time.Duration
}

// BenchmarkFlows runs the reference flow, each in a new conversation, on every side in turn.
func BenchmarkFlows(b *testing.B) {
	for _, store := range []string{"sqlite", "postgres"} {
		for _, modelTakes := range []time.Duration{0, time.Second} {
			b.Run(fmt.Sprintf("%s/model=%s", store, modelTakes), func(b *testing.B) {
				var postgres *pgtest.Server
				if store == "postgres" {
					postgres = pgtest.New(b, "max_connections=300", "fsync=on", "synchronous_commit=on")
				}
				compare(b, postgres, modelTakes)
			})
		}
	}
}

func compare(b *testing.B, postgres *pgtest.Server, modelTakes time.Duration) {
	planner, events := newPlanner(b, modelTakes)
	tuned, stock := startTemporal(b, postgres, embedded.Options{}), startTemporal(b, postgres, embedded.Options{Stock: true})
	sides := []*tally{
		{name: "assent", side: startAssent(b, tuned, "", planner).propose},
		{name: "usual, tuned server", side: startUsual(b, tuned, planner).propose},
		{name: "usual, stock server", side: startUsual(b, stock, planner).propose},
	}
	if postgres != nil {
		sides = append(sides, &tally{name: "DBOS", side: startDBOS(b, postgres.NewDatabase(b), planner)})
	}
	finished := 0
	for _, atOnce := range []int{1, 32} {
		for round := range *rounds + 1 {
			for _, t := range sides {
				if round == 0 { // One flow each, to warm up.
					t.run(b, atOnce, 0)
					finished += len(t.flows)
					t.flows, t.approvals, t.elapsed = nil, nil, 0
					continue
				}
				t.run(b, atOnce, *roundTime)
				time.Sleep(*settle)
			}
		}
		report(fmt.Sprintf("%s, %d at a time", b.Name(), atOnce), sides)
	}
	for _, t := range sides {
		finished += len(t.flows)
	}
	events.mustHold(b, finished)
}

func (t *tally) run(b *testing.B, atOnce int, length time.Duration) {
	group, ctx := errgroup.WithContext(b.Context())
	started := time.Now()
	for range atOnce {
		group.Go(func() error {
			for {
				if err := t.flow(ctx, uuid.NewString()); err != nil || time.Since(started) >= length {
					return err
				}
			}
		})
	}
	if err := group.Wait(); err != nil {
		b.Fatalf("%s: %v", t.name, err)
	}
	t.elapsed += time.Since(started)
}

func (t *tally) flow(ctx context.Context, conversation string) error {
	started := time.Now()
	approve, err := t.side(ctx, conversation)
	if err != nil {
		return err
	}
	proposed := time.Now()
	err = approve()
	whole, approval := time.Since(started), time.Since(proposed)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.flows, t.approvals = append(t.flows, whole), append(t.approvals, approval)
	return err
}

func (t *tally) perSecond() float64 { return float64(len(t.flows)) / t.elapsed.Seconds() }

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}

// report gives each figure with how many times better the first side's is.
func report(title string, sides []*tally) {
	fmt.Printf("\n%s\n%-20s %16s %18s %18s\n", title, "", "flows/s", "p50 ms", "approval p50 ms")
	ours := sides[0]
	for _, t := range sides {
		flow, approval := medianMilliseconds(t.flows), medianMilliseconds(t.approvals)
		fmt.Printf("%-20s %7.1f (%5.2fx) %9.0f (%5.2fx) %9.0f (%5.2fx)\n", t.name, t.perSecond(), ours.perSecond()/t.perSecond(),
			flow, flow/medianMilliseconds(ours.flows), approval, approval/medianMilliseconds(ours.approvals))
	}
}
