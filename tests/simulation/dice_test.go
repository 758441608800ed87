package simulation

import (
	"hash/fnv"
	"math/rand/v2"
	"time"
)

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

// roll returns dice that depend on the seed, the label and the virtual time, and not on which
// goroutine came first.
func (w *world) roll(label string) dice { return w.rollAt(label, time.Now()) }

func (w *world) rollAt(label string, at time.Time) dice {
	hash := fnv.New64a()
	hash.Write([]byte(label))
	return dice{rand.New(rand.NewPCG(w.seed*0x9e3779b97f4a7c15^hash.Sum64(), uint64(at.UnixNano())*0xbf58476d1ce4e5b9))}
}

func (d dice) chance(p float64) bool { return d.Float64() < p }

// upTo is exact to the nanosecond, so that two goroutines all but never wake together.
func (d dice) upTo(limit time.Duration) time.Duration {
	return 1 + time.Duration(d.Int64N(int64(limit)))
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
