// Package bus carries live text and freshly committed events from workers to watchers.
// It is only a short cut: whatever it loses is read from history.
package bus

import (
	"slices"
	"sync"

	"github.com/assent/assent/schemas"
)

// Notice holds either events that are already in history, or live progress.
type Notice struct {
	Events []schemas.Event
	Live   *schemas.Live
}

// Bus delivers notices within one process. The zero Bus is ready for use.
type Bus struct {
	mu          sync.RWMutex
	subscribers map[string][]*subscriber
}

type subscriber struct{ receive func(Notice) }

// Subscribe calls receive, which must not block, with each notice about the conversation.
func (b *Bus) Subscribe(conversation string, receive func(Notice)) (unsubscribe func()) {
	added := &subscriber{receive}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscribers == nil {
		b.subscribers = map[string][]*subscriber{}
	}
	b.subscribers[conversation] = append(b.subscribers[conversation], added)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		// Publish may be ranging over the old slice.
		b.subscribers[conversation] = slices.DeleteFunc(slices.Clone(b.subscribers[conversation]), func(s *subscriber) bool { return s == added })
		if len(b.subscribers[conversation]) == 0 {
			delete(b.subscribers, conversation)
		}
	}
}

// Publish delivers the notice before it returns.
func (b *Bus) Publish(conversation string, notice Notice) {
	b.mu.RLock()
	subscribers := b.subscribers[conversation]
	b.mu.RUnlock()
	for _, s := range subscribers {
		s.receive(notice)
	}
}
