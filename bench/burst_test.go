package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/assent/assent/internal/embedded"
)

// BenchmarkBurst begins 1,000 flows at the same moment, with a slow model. Any error fails it.
func BenchmarkBurst(b *testing.B) {
	const atOnce = 1000
	planner, events := newPlanner(b, 3*time.Second)
	burst := &tally{name: "assent", side: startAssent(b, startTemporal(b, nil, embedded.Options{}), "", planner).propose}
	burst.run(b, atOnce, 0)
	events.mustHold(b, atOnce)
	fmt.Printf("\n%s: all %d finished in %.0f s; p50 %.0f s\n", b.Name(), atOnce, slices.Max(burst.flows).Seconds(), medianMilliseconds(burst.flows)/1000)
}
