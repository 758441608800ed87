package booking

import (
	"context"
	"sync"
)

// writers belongs to the process, since a caller may build a new calendar value for every call.
var writers = queues{byKey: map[string]*queue{}}

// queues is a lock for each key, kept only while it is held or awaited.
type queues struct {
	mu    sync.Mutex
	byKey map[string]*queue
}

type queue struct {
	turn    chan struct{}
	members int
}

func (q *queues) wait(ctx context.Context, key string) (release func(), err error) {
	turn := q.join(key)
	select {
	case turn <- struct{}{}:
		return func() { <-turn; q.leave(key) }, nil
	case <-ctx.Done():
		q.leave(key)
		return nil, ctx.Err()
	}
}

func (q *queues) join(key string) chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byKey[key] == nil {
		q.byKey[key] = &queue{turn: make(chan struct{}, 1)}
	}
	q.byKey[key].members++
	return q.byKey[key].turn
}

func (q *queues) leave(key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byKey[key].members--; q.byKey[key].members == 0 {
		delete(q.byKey, key)
	}
}
