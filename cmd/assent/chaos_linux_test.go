package main

import (
	"cmp"
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	chaosConversations = flag.Int("chaos.conversations", 80, "how many conversations the chaos run has")
	chaosFaults        = flag.Int("chaos.faults", 14, "how many times it kills or freezes a process")
	chaosSeed          = flag.Uint64("chaos.seed", 1, "the seed of its faults and of its users' choices")
	chaosTakeovers     = flag.Int("chaos.takeovers", 1, "how many times it first kills a worker alone, to time the takeover")
	chaosResume        = flag.Duration("chaos.resume", 0, "if set, the longest that a takeover may take")
)

const (
	// faultInterval is the mean time between faults. They overlap, since each lasts longer.
	faultInterval = 2400 * time.Millisecond
	// shopStall is how long writes pile up before a fault, which comes within longestAim of its end.
	shopStall   = 500 * time.Millisecond
	longestAim  = 100 * time.Millisecond
	longestKill = 3 * time.Second
	// longestFreeze outlasts the timeouts after which Temporal gives a worker's tasks to another.
	longestFreeze = 8 * time.Second
	// takeoverCrowd is how many conversations are deciding when a worker is killed alone. Half as many are starting.
	takeoverCrowd = 12
	// settling is how long the conversations have to finish once the faults have stopped.
	settling = 2 * time.Minute
)

// TestChaos holds conversations over the HTTP API while the cluster's processes are killed and
// frozen, and then audits the calendars and the shop. The seed fixes the faults, but not the timing.
func TestChaos(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a minute")
	}
	if least := 2 * takeoverCrowd * *chaosTakeovers; *chaosConversations < max(least, 1) {
		t.Fatalf("give -chaos.conversations at least %d, or ask for fewer -chaos.takeovers", max(least, 1))
	}
	began := time.Now()
	ctx, giveUp := context.WithCancel(t.Context())
	run := &chaos{cluster: startCluster(newUser(t).with("ASSENT_DEMO=true", "ASSENT_RATE_LIMIT=100000")), ctx: ctx, random: rand.New(rand.NewPCG(*chaosSeed, 0))}
	defer run.talking.Wait()
	defer giveUp()
	run.visitors = run.newVisitors(*chaosConversations)

	var takeovers []time.Duration
	for i := range *chaosTakeovers {
		takeovers = append(takeovers, run.timeTakeover(run.workers[i%len(run.workers)]).Round(100*time.Millisecond))
	}
	faults := run.injectFaults(*chaosFaults)
	calm := time.Now()
	defer time.AfterFunc(settling, giveUp).Stop()
	run.talking.Wait()
	t.Logf("seed %d: %d conversations and %d faults in %.0f s, of which %.0f s came after the last fault", *chaosSeed, len(run.visitors), *chaosFaults, time.Since(began).Seconds(), time.Since(calm).Seconds())
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		t.Logf("%5d × %s", faults[name], name)
	}
	t.Logf("after a worker's death, every turn under way had finished within: %v", takeovers)
	if *chaosResume > 0 && slices.Max(append(takeovers, 0)) > *chaosResume {
		t.Errorf("a takeover took more than %v", *chaosResume)
	}
	run.awaitHealth()
	run.audit()
}

type chaos struct {
	*cluster
	ctx      context.Context
	random   *rand.Rand
	visitors []*visitor
	// begun counts the visitors that have started to talk.
	begun   int
	talking sync.WaitGroup
	// cue is closed a moment before the next fault. A write takes milliseconds, so a fault would
	// seldom meet one unless the visitors saved their decisions for it.
	cue atomic.Pointer[chan struct{}]
}

// gatherDecisions holds the visitors' decisions while gather runs, and then lets them all go at
// a shop that is stalled until resumeShop is called.
func (c *chaos) gatherDecisions(gather func()) (resumeShop func()) {
	cue := make(chan struct{})
	c.cue.Store(&cue)
	defer close(cue)
	gather()
	return c.stallShop()
}

func (c *chaos) awaitAll(what string, visitors []*visitor, holds func(*visitor) bool) {
	eventually(c.t, what, func() bool { return !slices.ContainsFunc(visitors, func(v *visitor) bool { return !holds(v) }) })
}

// admit starts up to n more conversations, spread over that period.
func (c *chaos) admit(n int, period time.Duration) (admitted []*visitor) {
	admitted = c.visitors[c.begun:min(c.begun+n, len(c.visitors))]
	c.begun += len(admitted)
	for i, v := range admitted {
		c.talking.Go(func() {
			time.Sleep(period * time.Duration(i) / time.Duration(n))
			v.talk(c.ctx)
		})
	}
	return admitted
}

// timeTakeover kills a worker in the middle of writes and of answers, and returns how long the
// slowest of those turns then took to finish on the other worker.
func (c *chaos) timeTakeover(worker *service) (longest time.Duration) {
	var writers []*visitor
	resumeShop := c.gatherDecisions(func() {
		writers = c.admit(takeoverCrowd, 0)
		c.awaitAll("the proposals are waiting", writers, func(v *visitor) bool { return v.deciding.Load() || v.finished.Load() })
	})
	time.Sleep(shopStall)
	talkers := c.admit(takeoverCrowd/2, 0)
	eventually(c.t, "an answer is being written", func() bool {
		return slices.ContainsFunc(talkers, func(v *visitor) bool { return v.sawText.Load() || v.finished.Load() })
	})
	worker.killed(func() {
		killedAt, crowd := time.Now(), slices.Concat(writers, talkers)
		resumeShop()
		c.awaitAll("the conversations have finished", crowd, func(v *visitor) bool { return v.finished.Load() })
		for _, v := range crowd {
			for _, r := range v.requests {
				longest = max(longest, min(r.settledAt.Sub(r.sentAt), r.settledAt.Sub(killedAt)))
			}
		}
	})
	c.awaitHealth()
	return longest
}

// fault is one way to hurt one process.
type fault struct {
	name    string
	during  func(meanwhile func())
	longest time.Duration
	// hurting is held while any fault is on that process.
	hurting *sync.Mutex
}

func (c *chaos) allFaults() (all []fault) {
	add := func(name string, v victim) {
		hurting := new(sync.Mutex)
		all = append(all, fault{name + " killed", v.killed, longestKill, hurting}, fault{name + " frozen", v.frozen, longestFreeze, hurting})
	}
	add("PostgreSQL", c.postgres)
	add("Temporal", c.temporal)
	add("NATS", c.nats)
	for i := range c.workers {
		add("worker", c.workers[i])
		add("serve", c.serves[i])
	}
	return all
}

// injectFaults deals faults from a shuffled deck, so that a short run has every kind, and admits
// the conversations at an even rate meanwhile. It returns once everything is running again.
func (c *chaos) injectFaults(n int) (counts map[string]int) {
	var hurting sync.WaitGroup
	defer hurting.Wait()
	deck, counts := c.allFaults(), map[string]int{}
	for i := range n {
		if i%len(deck) == 0 {
			c.random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		f, pause := deck[i%len(deck)], c.upTo(faultInterval)+faultInterval/2
		lasts, aim := c.upTo(f.longest), c.upTo(longestAim)
		c.admit((len(c.visitors)-c.begun)/(n-i), pause)
		resumeShop := c.gatherDecisions(func() { time.Sleep(pause - shopStall) })
		time.Sleep(shopStall)
		resumeShop()
		time.Sleep(aim)
		counts[f.name]++
		hurting.Go(func() {
			f.hurting.Lock()
			defer f.hurting.Unlock()
			c.t.Logf("%s %s for %.1f s", time.Now().UTC().Format(time.StampMilli), f.name, lasts.Seconds())
			f.during(func() { time.Sleep(lasts) })
		})
	}
	c.admit(len(c.visitors)-c.begun, 0)
	return counts
}

func (c *chaos) upTo(longest time.Duration) time.Duration {
	return time.Duration(c.random.Int64N(int64(longest)))
}

func (c *chaos) audit() {
	for _, v := range c.visitors {
		v.readHistory(c.t)
	}
	tally := tally{}
	effects := c.readEffects()
	for _, v := range c.visitors {
		v.effects = effects[v.name]
		delete(effects, v.name)
		if faults := v.audit(tally); len(faults) > 0 {
			c.t.Errorf("%s: %s\n%s", v.name, strings.Join(faults, ", "), &v.record)
		}
	}
	for owner, strays := range effects {
		tally[noConsent] += len(strays)
		c.t.Errorf("%s, who never spoke, has the effects %v", owner, strays)
	}
	slowest := slices.MaxFunc(c.visitors, func(a, b *visitor) int { return cmp.Compare(a.longestWait(), b.longestWait()) })
	c.t.Logf("the longest wait for an outcome was %.1f s:\n%s", slowest.longestWait().Seconds(), &slowest.record)
	c.t.Log(tally)
	if tally[receipts] < len(c.visitors)/2 {
		c.t.Error("under half of the conversations made a write, so the run shows little")
	}
	for _, s := range append(c.programs(), c.temporal, c.nats) {
		log, _ := s.log.read()
		if _, trace, crashed := strings.Cut(log, "\npanic: "); crashed {
			c.t.Errorf("a process panicked: %.2000s", trace)
		}
	}
}
