package embedded_test

import (
	"strconv"
	"testing"
	"time"

	enumspb "go.temporal.io/api/enums/v1"

	"github.com/assent/assent/internal/embedded"
)

func BenchmarkOpen(b *testing.B) {
	measure := func(b *testing.B, dir func() string) {
		for b.Loop() {
			server := open(b, dir())
			b.StopTimer()
			must(b, server.Close())
			b.StartTimer()
		}
	}
	b.Run("new", func(b *testing.B) { measure(b, b.TempDir) })
	b.Run("existing", func(b *testing.B) {
		dir := b.TempDir()
		must(b, open(b, dir).Close())
		measure(b, func() string { return dir })
	})
	b.Run("join", func(b *testing.B) {
		dir := b.TempDir()
		open(b, dir)
		measure(b, func() string { return dir })
	})
}

func BenchmarkCloseWithPollers(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		server := open(b, b.TempDir())
		c := dial(b, server.Address())
		startWorker(b, c)
		run := startGreeting(b, c, "watched", 0)
		go func() { _ = run.Get(b.Context(), nil) }()
		awaitEvent(b, c, "watched", enumspb.EVENT_TYPE_WORKFLOW_TASK_COMPLETED)
		b.StartTimer()
		must(b, server.Close())
	}
}

// BenchmarkWorkflow runs a start, a signal and an activity, alone and with a 50 ms timer.
func BenchmarkWorkflow(b *testing.B) {
	for _, bench := range []struct {
		name  string
		stock bool
		delay time.Duration
	}{
		{name: "tuned"},
		{name: "stock", stock: true},
		{name: "tuned with timer", delay: 50 * time.Millisecond},
		{name: "stock with timer", stock: true, delay: 50 * time.Millisecond},
	} {
		b.Run(bench.name, func(b *testing.B) {
			c := dial(b, openWith(b, b.TempDir(), embedded.Options{Stock: bench.stock}).Address())
			startWorker(b, c)
			for i := 0; b.Loop(); i++ {
				startGreeting(b, c, strconv.Itoa(i), bench.delay)
				finishGreeting(b, c, strconv.Itoa(i))
			}
		})
	}
}

// BenchmarkRecovery times the span from kill -9 until a task that was queued has been done.
func BenchmarkRecovery(b *testing.B) {
	dir := b.TempDir()
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		owner, id := spawn(b, dir), strconv.Itoa(i)
		before := dial(b, owner.opened().Address)
		startGreeting(b, before, id, 0)
		sendName(b, before, id, "Ada")
		owner.kill()
		b.StartTimer()

		server := open(b, dir)
		after := dial(b, server.Address())
		w := startWorker(b, after)
		wantGreeting(b, after, id, "Ada")

		b.StopTimer()
		w.Stop()
		must(b, server.Close())
		b.StartTimer()
	}
}
