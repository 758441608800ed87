package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
)

const (
	request      = demo.FirstMessage + "\n"
	card         = "┏━ Approve this?"
	receipt      = "┏━ ✔ Done"
	demoCalendar = ".assent/demo/calendar"
)

var createdName = regexp.MustCompile(`^[0-9a-f]{32}\.ics$`)

// created returns the content of each event that the planner has added to a folder.
func (u user) created(folder string) (events []string) {
	u.t.Helper()
	entries, err := os.ReadDir(u.path(folder))
	must(u.t, err)
	for _, entry := range entries {
		if createdName.MatchString(entry.Name()) {
			content, err := os.ReadFile(filepath.Join(u.path(folder), entry.Name()))
			must(u.t, err)
			events = append(events, string(content))
		}
	}
	return events
}

func (u user) hasCreated(count int, folder string) {
	u.t.Helper()
	if got := len(u.created(folder)); got != count {
		u.t.Fatalf("%d events were created, want %d", got, count)
	}
}

// standIns serves the demo's model and forecast behind a handler of the test's.
func standIns(t testing.TB) (proxy http.Handler, forecastURL string) {
	server, err := demo.Start(demo.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	target, err := url.Parse(strings.TrimSuffix(server.ModelURL(), "/v1"))
	must(t, err)
	return httputil.NewSingleHostReverseProxy(target), server.ForecastURL()
}

// withModel points the user at an endpoint that answers its nth request with the nth handler,
// and any further ones with the last.
func (u user) withModel(handlers ...http.HandlerFunc) user {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}))
	u.t.Cleanup(server.Close)
	return u.with("OPENAI_BASE_URL="+server.URL+"/v1", "ASSENT_MODEL=test-model", "ASSENT_FORECAST_URL=http://127.0.0.1:1/v1/forecast")
}

func chunk(w http.ResponseWriter, delta, finish string) {
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: {\"choices\":[{\"index\":0,\"delta\":%s,\"finish_reason\":%s}]}\n\n", delta, finish)
	_ = http.NewResponseController(w).Flush()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return string(quoted)
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		chunk(w, `{"content":`+quote(text)+`}`, `"stop"`)
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}

func calls(tool, arguments string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		chunk(w, fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call","type":"function","function":{"name":%s,"arguments":%s}}]}`, quote(tool), quote(arguments)), `"tool_calls"`)
		_, _ = io.WriteString(w, "data: [DONE]\n\n")
	}
}

// stalls begins an answer, and drops it when the client leaves or release is closed.
func stalls(text string, release <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice the client leaving.
		chunk(w, `{"content":`+quote(text)+`}`, "null")
		select {
		case <-r.Context().Done():
		case <-release:
		}
	}
}

type payment struct {
	To string `json:"to"`
}

// bankAgent is someone else's agent, with no flags and no model. A payment to "nowhere" is
// never answered, and one to "a slow payee" lasts until the process's input ends. One to
// "a stranger" needs a supervisor.
func bankAgent() agent.Agent {
	stuck := agent.Read("stuck", "Never returns.", func(context.Context, agent.User, struct{}) (string, error) { select {} })
	stuck.Timeout = 1
	return agent.Agent{Name: "teller", Offers: func(u agent.User, _ string) bool { return u.ID != "guest" }, Tools: []agent.Tool{
		stuck,
		agent.Read("echo", "Returns the payee.", func(_ context.Context, _ agent.User, p payment) (payment, error) { return p, nil }),
		agent.Write[payment, payment]{
			Name: "pay", Description: "Pays someone.",
			Propose: func(ctx context.Context, _ agent.User, p payment) (agent.Draft, error) {
				agent.Tag(ctx, "payee", p.To)
				draft := agent.Draft{Summary: "Pay " + p.To + ".", Target: "the account of " + p.To}
				if p.To == "a stranger" {
					draft.SecondApprover = "supervisor"
				}
				return draft, nil
			},
			Execute: func(_ context.Context, _ agent.Operation, p payment) (payment, error) {
				switch p.To {
				case "nowhere":
					return p, errors.New("the connection broke")
				case "a slow payee":
					_, err := io.Copy(io.Discard, os.Stdin)
					return p, err
				case "a closed account":
					return p, agent.Refuse("closed", "The account is closed.")
				}
				return p, nil
			},
		},
	}}
}

func newBankUser(t testing.TB) user {
	u := newUser(t)
	u.program = "bank"
	return u
}
