package link

import (
	"context"
	"time"

	"go.temporal.io/api/enums/v1"
)

// censusInterval is how long a worker in another process can go unnoticed, without NATS.
const censusInterval = 5 * time.Second

// Informed reports whether Bus should bring every conversation's events: NATS is connected or,
// with none configured, no other process runs a worker. Subscribers are told of a change.
func (l *Link) Informed() bool {
	if l.bridge != nil {
		return l.bridge.Up()
	}
	return l.Workers.Load() > 0 && !l.hasPeers.Load()
}

// countPeers keeps hasPeers current, until ctx ends.
func (l *Link) countPeers(ctx context.Context) {
	for tick := time.Tick(censusInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		if l.Workers.Load() == 0 {
			continue
		}
		queue, err := l.Client.DescribeTaskQueue(ctx, l.TaskQueue, enums.TASK_QUEUE_TYPE_ACTIVITY)
		if found := len(queue.GetPollers()) > 1; err == nil && l.hasPeers.Swap(found) != found {
			l.Bus.Doubt()
		}
	}
}
