package httptool_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/httptool"
)

var (
	customer  = agent.User{ID: "c-17"}
	operation = agent.Operation{ID: "0123456789abcdef0123456789abcdef", User: customer, Draft: agent.Draft{Summary: "Do it."}}
)

type received struct {
	*http.Request
	body string
}

// server records the requests that it answers.
type server struct {
	*httptest.Server
	mu  sync.Mutex
	log []received
}

func serve(t testing.TB, answer http.HandlerFunc) *server {
	s := new(server)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.log = append(s.log, received{r, string(body)})
		s.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.log)
}

func answers(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// taking returns a schema whose properties are optional, and of any type.
func taking(names ...string) json.RawMessage {
	return json.RawMessage(`{"properties": {"` + strings.Join(names, `": {}, "`) + `": {}}}`)
}

func compile(t testing.TB, tool httptool.Tool) *agent.Handler {
	t.Helper()
	tool.Name, tool.Description = "tool", "Does it."
	handler, err := tool.Handler()
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

func bind(t testing.TB, handler *agent.Handler, arguments string) json.RawMessage {
	t.Helper()
	bound, invalid := handler.Parameters.Bind(arguments, customer)
	if invalid != nil {
		t.Fatal(invalid)
	}
	return bound.Arguments
}

// outcome names an error as the runtime would.
func outcome(err error) string {
	if pending, ok := errors.AsType[*agent.PendingError](err); ok {
		return strings.TrimSpace("pending " + pending.ProviderID)
	}
	switch _, refused := errors.AsType[*agent.Refusal](err); {
	case err == nil:
		return "done"
	case refused:
		return "refused"
	case errors.Is(err, agent.ErrAbsent):
		return "absent"
	}
	return "unknown"
}
