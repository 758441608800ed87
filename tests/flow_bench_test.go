package tests

import (
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/providers/calendar"
)

// BenchmarkReferenceFlow times a new conversation from its message to its receipt, with the
// default settings, an instant model behind HTTP, and a real calendar folder.
func BenchmarkReferenceFlow(b *testing.B) {
	var diaries sync.Map
	r := newRig(b, newPlanner(startStandIns(b), func(user agent.User) calendar.Calendar {
		d, _ := diaries.Load(user.ID)
		return d.(diary)
	}))
	var flows, approvals []time.Duration
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		user := agent.User{ID: r.user.ID + strconv.Itoa(i), Profile: demo.Profile()}
		diaries.Store(user.ID, newDiary(b))
		r.Chat = r.client.Chat(user, "main")
		b.StartTimer()
		started := time.Now()
		proposal := r.send(demo.FirstMessage).Proposal
		proposed := time.Now()
		equal(b, "receipts", len(r.ok(r.Reply(r.ctx, proposal, "Yes, add it.")).Receipts), 1)
		flows, approvals = append(flows, time.Since(started)), append(approvals, time.Since(proposed))
	}
	b.ReportMetric(medianMilliseconds(flows), "flow-p50-ms")
	b.ReportMetric(medianMilliseconds(approvals), "receipt-p50-ms")
	b.ReportMetric(float64(proto.Size(r.history(""))), "history-bytes")
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
