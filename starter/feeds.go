package starter

import (
	"errors"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/assent/assent/internal/link"
)

// idleFeeds is how many conversations stay current after their last use, which saves their next
// request a read of history.
const idleFeeds = 4096

// feeds holds a client's one feed for each conversation.
type feeds struct {
	link *link.Link

	mu   sync.Mutex
	all  map[string]*feed
	idle *simplelru.LRU[string, *feed]
}

func newFeeds(l *link.Link) *feeds {
	s := &feeds{link: l, all: map[string]*feed{}}
	s.idle, _ = simplelru.NewLRU(idleFeeds, s.forget) // Only a size below 1 fails.
	return s
}

func (s *feeds) acquire(id string) *feed {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.all[id]
	if f == nil {
		f = &feed{id: id, link: s.link, changed: make(chan struct{})}
		f.unsubscribe = s.link.Bus.Subscribe(id, f.hear)
		s.all[id] = f
	}
	f.users++
	s.idle.Remove(id)
	return f
}

func (s *feeds) release(f *feed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.users--; f.users == 0 {
		s.idle.Add(f.id, f)
	}
}

// forget runs, under mu, for each feed that leaves the idle list.
func (s *feeds) forget(id string, f *feed) {
	if f.users == 0 {
		f.unsubscribe()
		delete(s.all, id)
	}
}

// close ends every watch.
func (s *feeds) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.all {
		f.update(func() { f.failure = errors.New("the client was closed") })
	}
}
