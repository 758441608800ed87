package activities

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/assent/assent/agent"
)

const (
	defaultModelCalls = 1024
	defaultToolCalls  = 256
)

// slots turns overload into a queue, first come first served, for each model and tool.
type slots struct {
	mu     sync.Mutex
	queues map[slotName]*semaphore.Weighted
}

type slotName struct{ agent, model, tool string }

// forModel waits for a free place, until ctx ends.
func (s *slots) forModel(ctx context.Context, config *agent.Compiled, model string) (release func(), err error) {
	return s.take(ctx, slotName{agent: config.Name, model: model}, cmp.Or(config.Concurrency.Model, defaultModelCalls))
}

// forTool waits for a free place, until ctx ends.
func (s *slots) forTool(ctx context.Context, t tool) (release func(), err error) {
	limits := t.agent.Concurrency
	return s.take(ctx, slotName{agent: t.agent.Name, tool: t.Spec.Name}, cmp.Or(limits.Tools[t.Spec.Name], limits.Tool, defaultToolCalls))
}

func (s *slots) take(ctx context.Context, name slotName, limit int) (release func(), err error) {
	s.mu.Lock()
	if s.queues == nil {
		s.queues = map[slotName]*semaphore.Weighted{}
	}
	if s.queues[name] == nil {
		s.queues[name] = semaphore.NewWeighted(int64(limit))
	}
	queue := s.queues[name]
	s.mu.Unlock()
	if queue.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { queue.Release(1) }, nil
}
