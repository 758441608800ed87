package simulation

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed to simulate")
	seeds     = flag.Uint64("seeds", 200, "how many seeds to simulate")
	showLog   = flag.Bool("log", false, "print what people did and what was recorded")
	only      = flag.String("only", "", `skip the seeds whose setup does not match this pattern, such as "Resets:true"`)
	keepGoing = flag.Bool("keep-going", false, "go on after a seed that fails")
)

// Seeds run one at a time, since the SDK keeps every worker's workflows in one cache.
func TestSimulation(t *testing.T) {
	wanted, err := regexp.Compile(*only)
	check(t, err)
	reached := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds && (*keepGoing || !t.Failed()); seed++ {
		if !wanted.MatchString(newSetup(newDice(seed)).String()) {
			continue
		}
		result := simulate(t, seed)
		if *showLog {
			t.Logf("seed %d\n%s", seed, result.log())
		}
		if len(result.violations) > 0 {
			t.Errorf("seed %d: %s\nSee it with: go test ./tests/simulation -run TestSimulation -seed %[1]d -seeds 1 -log", seed, strings.Join(result.violations, "\n"))
		}
		reached["payments"] += result.payments
		for _, e := range result.events {
			reached[string(e.Type)]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%8d %s", reached[name], name)
	}
	// A simulation that never gets this far shows nothing.
	for _, kind := range []schemas.EventType{
		schemas.EventReceipt, schemas.EventWriteUnknown, schemas.EventWriteRefused, schemas.EventWriteHeld, schemas.EventEscalated,
		schemas.EventRunReset, schemas.EventInputRepeated, schemas.EventCompacted, schemas.EventCancelled,
	} {
		if reached[string(kind)] == 0 && *seeds >= 200 && *only == "" && !t.Failed() {
			t.Errorf("no seed led to the event %s", kind)
		}
	}
}

func TestASeedGivesTheSameLogEveryTime(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+max(1, *seeds/10); seed++ {
		first, second := strings.Split(simulate(t, seed).log(), "\n"), strings.Split(simulate(t, seed).log(), "\n")
		for i := range min(len(first), len(second)) {
			if first[i] != second[i] {
				t.Errorf("seed %d, line %d:\n%s\nand then\n%s", seed, i+1, first[i], second[i])
				break
			}
		}
	}
}

func simulate(t *testing.T, seed uint64) (r result) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, seed)
		defer w.close()
		w.storm()
		w.settle()
		events, err := w.chat.Events(w.ctx, 0)
		w.must(err)
		w.background.Wait()
		w.ledger.audit(events)
		r = result{setup: w.setup, diary: w.diary, events: events, payments: w.ledger.payments, violations: w.ledger.violations}
		if err := w.server.Err(); err != nil {
			r.violations = append(r.violations, err.Error())
		}
	})
	return r
}

// storm is the time of faults.
func (w *world) storm() {
	w.ask()
	for range w.setup.Actions {
		time.Sleep(w.dice.upTo(pick(w.dice, time.Millisecond, 60*time.Millisecond, 2*time.Second, 4*time.Second, 8*time.Second)))
		w.look()
		w.act()
	}
}

// settle stops the faults. What was under way must then end, and a new write must go through.
func (w *world) settle() {
	w.calm.Store(true)
	w.note("the faults stop")
	if w.resume(); w.kill == nil {
		w.startWorker()
	}
	if !w.tidy() {
		return
	}
	paid := w.ledger.count()
	w.say(plainAmount, starter.Request{})
	if w.tidy() {
		w.expect(w.ledger.count() > paid, "a refund with no faults was not paid")
		w.submit(owner, starter.Request{Kind: schemas.InputClose})
		w.sleep(time.Minute)
		w.look()
		w.expect(w.seen.Closed, "the conversation did not close")
	}
}

// tidy approves what waits and resolves what is unknown, and reports whether all came to rest.
func (w *world) tidy() bool {
	for range 40 {
		time.Sleep(2 * time.Minute)
		switch w.look(); {
		case w.seen.Status() == schemas.StatusIdle:
			return true
		case w.seen.Status() == schemas.StatusWorking:
		case w.seen.Pending == nil:
			w.resolve()
		case w.seen.Consent == nil:
			w.approve(w.seen.Pending, owner)
		default:
			w.approve(w.seen.Pending, supervisor)
		}
	}
	w.expect(false, fmt.Sprintf("the conversation is still %s, long after the last fault", w.seen.Status()))
	return false
}

func (w *world) expect(holds bool, otherwise string) {
	w.ledger.enter(func() { w.ledger.require(holds, progress, "%s", otherwise) })
}
