// Package sse writes server-sent events.
package sse

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// keepAliveEvery is under the idle timeout of common proxies.
	keepAliveEvery = 25 * time.Second
	// writeTimeout drops a reader that has stopped reading. It can resume by Last-Event-ID.
	writeTimeout = 30 * time.Second
)

// Stream is one response. Close it before the handler returns.
type Stream struct {
	mu        sync.Mutex
	w         http.ResponseWriter
	keepAlive *time.Timer
	closed    bool
}

// Open sends the headers, and then a comment whenever the stream has been quiet for a while.
func Open(w http.ResponseWriter) (*Stream, error) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	s := &Stream{w: w}
	s.mu.Lock()
	// A failed write ends the request's context, which the handler sees.
	s.keepAlive = time.AfterFunc(keepAliveEvery, func() { _ = s.write(":\n\n") })
	s.mu.Unlock()
	if err := s.write("retry: 1000\n\n"); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Send writes one event, with data as one line of JSON. An id of zero is left out, so that
// the reader's Last-Event-ID stays as it is.
func (s *Stream) Send(id int64, name string, data any) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	if id == 0 {
		return s.write("event: %s\ndata: %s\n\n", name, encoded)
	}
	return s.write("id: %d\nevent: %s\ndata: %s\n\n", id, name, encoded)
}

func (s *Stream) write(format string, args ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	control := http.NewResponseController(s.w)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(s.w, format, args...); err != nil {
		return err
	}
	s.keepAlive.Reset(keepAliveEvery)
	return control.Flush()
}

// Close stops the comments.
func (s *Stream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.keepAlive.Stop()
}
