package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
)

var apiTokens = must(auth.NewTokens([]string{testKey}))

// caller is a client of the HTTP API.
type caller struct {
	r          *rig
	url, token string
}

// serve starts the API on the rig's client, and returns the rig's user as its caller.
func (r *rig) serve(adjust ...func(*server.Config)) caller {
	config := server.Config{Client: r.client, Auth: apiTokens, Agents: []string{"support"}, Logger: r.config.Logger}
	for _, change := range adjust {
		change(&config)
	}
	running := httptest.NewServer(must(server.New(config)))
	r.t.Cleanup(func() {
		running.CloseClientConnections()
		running.Close()
	})
	return caller{r: r, url: running.URL}.as(auth.Principal{Tenant: r.user.Tenant, ID: r.user.ID, Role: auth.User})
}

func (c caller) as(principal auth.Principal) caller {
	if principal.ExpiresAt.IsZero() {
		principal.ExpiresAt = time.Now().Add(time.Hour)
	}
	c.token = must(apiTokens.Issue(principal))
	return c
}

// in returns a caller of the same tenant who is not the rig's user.
func (c caller) in(role auth.Role) caller {
	return c.as(auth.Principal{Tenant: c.r.user.Tenant, ID: "the-" + string(role), Role: role})
}

// ownTenant moves the rig's user to a tenant that no other test shares.
func (r *rig) ownTenant(id string) *rig {
	r.user.Tenant, r.user.ID = r.user.ID, id
	r.Chat = r.client.Chat(r.user, "main")
	return r
}

// reply holds the fields of every kind of answer.
type reply struct {
	server.Outcome
	Code          schemas.Code
	Detail        string
	Conversations []server.Conversation
	Next, Earlier string
	Events        []schemas.Event
	Deleted       int
	Turns         []server.TraceTurn

	// Status hides the outcome's, which a problem gives as a number.
	Status json.RawMessage `json:"status"`
	HTTP   int             `json:"-"`
	Header http.Header     `json:"-"`
	Body   string          `json:"-"`
}

// open sends a request such as "GET /main" under /v1/conversations. Headers come in pairs.
func (c caller) open(ctx context.Context, line, body string, headers ...string) *http.Response {
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(ctx, method, c.url+"/v1/conversations"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return must(http.DefaultClient.Do(request))
}

func (c caller) do(line, body string, headers ...string) reply {
	response := c.open(c.r.ctx, line, body, headers...)
	defer response.Body.Close()
	got := reply{HTTP: response.StatusCode, Header: response.Header, Body: string(must(io.ReadAll(response.Body)))}
	if got.Body != "" {
		equal(c.r.t, "decoding "+got.Body, json.Unmarshal([]byte(got.Body), &got), nil)
	}
	return got
}

func (c caller) expect(status int, line, body string, headers ...string) reply {
	c.r.t.Helper()
	got := c.do(line, body, headers...)
	if got.HTTP != status {
		c.r.t.Fatalf("%s gave %d, want %d: %s", line, got.HTTP, status, got.Body)
	}
	if kind := got.Header.Get("Content-Type"); status >= 400 && kind != "application/problem+json" {
		c.r.t.Errorf("%s gave an error as %s", line, kind)
	}
	return got
}

// sent is one server-sent event.
type sent struct {
	id         int64
	name, data string
}

type eventStream struct {
	io.Closer
	lines *bufio.Reader
}

func (c caller) stream(key string, lastEventID int64) eventStream {
	c.r.t.Helper()
	response := c.open(c.r.ctx, "GET /"+key+"/events", "", "Last-Event-ID", strconv.FormatInt(lastEventID, 10)) //nolint:bodyclose // The stream closes it.
	if response.StatusCode != http.StatusOK {
		c.r.t.Fatalf("the stream gave %d", response.StatusCode)
	}
	return eventStream{response.Body, bufio.NewReaderSize(response.Body, 512)}
}

// next returns the zero event at the end of the stream.
func (s eventStream) next() (event sent) {
	for {
		line, err := s.lines.ReadString('\n')
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		switch {
		case err != nil:
			return sent{}
		case field == "id":
			event.id = must(strconv.ParseInt(value, 10, 64))
		case field == "event":
			event.name = value
		case field == "data":
			event.data = value
			return event
		}
	}
}

func (s eventStream) until(name string) (event sent) {
	for event = s.next(); event.name != name && event.name != ""; {
		event = s.next()
	}
	return event
}
