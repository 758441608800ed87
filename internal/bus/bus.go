// Package bus carries live text and freshly committed events from workers to watchers.
// It is only a short cut: whatever it loses is read from history.
package bus

import (
	"maps"
	"slices"
	"sync"

	"github.com/assent/assent/schemas"
)

// Notice holds either events that are already in history, or live progress.
type Notice struct {
	Events []schemas.Event `json:"events,omitempty"`
	Live   *schemas.Live   `json:"live,omitempty"`
	// Missed says that notices may have been lost.
	Missed bool `json:"-"`
}

// Bus delivers notices within one process, and through a [Bridge] to others. The zero Bus is
// ready for use.
type Bus struct {
	mu          sync.RWMutex
	subscribers map[string][]*subscriber
	// bridge is set before the bus is used, if at all.
	bridge *Bridge
}

type subscriber struct{ receive func(Notice) }

// Subscribe calls receive, which must not block, with each notice about the conversation.
func (b *Bus) Subscribe(conversation string, receive func(Notice)) (unsubscribe func()) {
	added := &subscriber{receive}
	b.edit(conversation, func(all []*subscriber) []*subscriber { return append(all, added) })
	return func() {
		b.edit(conversation, func(all []*subscriber) []*subscriber {
			// deliver may be ranging over the old slice.
			return slices.DeleteFunc(slices.Clone(all), func(s *subscriber) bool { return s == added })
		})
	}
}

func (b *Bus) edit(conversation string, change func([]*subscriber) []*subscriber) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscribers == nil {
		b.subscribers = map[string][]*subscriber{}
	}
	remaining := change(b.subscribers[conversation])
	if b.subscribers[conversation] = remaining; len(remaining) == 0 {
		delete(b.subscribers, conversation)
	}
	if b.bridge != nil {
		b.bridge.want(conversation, len(remaining) > 0)
	}
}

// Publish delivers the notice in this process before it returns. It never waits for the bridge.
func (b *Bus) Publish(conversation string, notice Notice) {
	b.deliver(conversation, notice)
	if b.bridge != nil {
		b.bridge.send(conversation, notice)
	}
}

// Doubt tells every subscriber in this process that it may have missed notices.
func (b *Bus) Doubt() {
	b.mu.RLock()
	conversations := slices.Collect(maps.Keys(b.subscribers))
	b.mu.RUnlock()
	for _, conversation := range conversations {
		b.deliver(conversation, Notice{Missed: true})
	}
}

func (b *Bus) deliver(conversation string, notice Notice) {
	b.mu.RLock()
	subscribers := b.subscribers[conversation]
	b.mu.RUnlock()
	for _, s := range subscribers {
		s.receive(notice)
	}
}
