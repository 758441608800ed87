package tests

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/assenttest"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
	"github.com/assent/assent/server/web"
)

// webSite is the API and the pages on loopback. The rig's conversation is at /c/main.
type webSite struct {
	*rig
	agents  []agent.Agent
	views   []schemas.View
	tokens  *auth.Tokens
	address string
	http    *http.Server
}

func newWebSite(t *testing.T, agents ...agent.Agent) *webSite {
	return serveWeb(newRig(t, agents...), agents, planner.DayView)
}

func serveWeb(r *rig, agents []agent.Agent, views ...schemas.View) *webSite {
	s := &webSite{rig: r, agents: agents, views: views, tokens: must(auth.NewTokens(r.config.Keys)), address: "127.0.0.1:0"}
	s.listen()
	return s
}

func (s *webSite) listen() {
	pages := web.Config{Client: s.client, Auth: s.tokens, Demo: true, Logger: slog.New(slog.DiscardHandler)}
	api := server.Config{Client: s.client, Auth: s.tokens, Profile: func(auth.Principal) agent.Profile { return s.user.Profile }}
	for _, a := range s.agents {
		suggestion := map[string]string{planner.Name: demo.FirstMessage, orderbot.Name: demo.LateOrderMessage}[a.Name]
		pages.Agents, api.Agents = append(pages.Agents, web.Agent{Name: a.Name, Suggestion: suggestion, Views: s.views}), append(api.Agents, a.Name)
	}
	api.Pages = must(web.New(pages))
	listener := must(new(net.ListenConfig).Listen(s.ctx, "tcp", s.address))
	running := &http.Server{Handler: must(server.New(api))}
	s.address, s.http = listener.Addr().String(), running
	go func() { _ = running.Serve(listener) }()
	s.t.Cleanup(func() { _ = running.Close() })
}

func (s *webSite) stop() { equal(s.t, "stopping the server", s.http.Close(), nil) }

// restart comes back at the same address with a new client and worker.
func (s *webSite) restart() {
	s.rig = s.redeploy(s.agents...)
	s.listen()
}

func (s *webSite) url(path string) string { return "http://" + s.address + path }

func (s *webSite) tokenOf(id string, role auth.Role) string {
	return must(s.tokens.Issue(auth.Principal{Tenant: s.user.Tenant, ID: id, Role: role, ExpiresAt: time.Now().Add(time.Hour)}))
}

func (s *webSite) token() string { return s.tokenOf(s.user.ID, auth.User) }

// webReply is a whole response.
type webReply struct {
	status int
	header http.Header
	body   string
}

// request builds a request with the token as its cookie. Headers are names and values in turn.
func (s *webSite) request(method, path, token, body string, headers ...string) *http.Request {
	request := must(http.NewRequestWithContext(s.ctx, method, s.url(path), strings.NewReader(body)))
	if token != "" {
		request.AddCookie(&http.Cookie{Name: auth.CookieName, Value: token})
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

func (s *webSite) fetch(method, path, token, body string, headers ...string) webReply {
	response, err := http.DefaultClient.Do(s.request(method, path, token, body, headers...))
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return webReply{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (s *webSite) get(path, token string) webReply { return s.fetch(http.MethodGet, path, token, "") }

// sayInTwo streams its first words, and the rest once the gate is closed.
func sayInTwo(first, rest string, gate <-chan struct{}) assenttest.Step {
	return func(ctx context.Context, _ agent.Request, onText func(string)) (agent.Response, error) {
		onText(first)
		select {
		case <-gate:
			onText(rest)
			return agent.Response{Text: first + rest}, nil
		case <-ctx.Done():
			return agent.Response{}, ctx.Err()
		}
	}
}
