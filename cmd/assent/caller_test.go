package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
)

// caller uses the API of a running serve.
type caller struct {
	t          testing.TB
	url, token string
}

// serve starts the command on a free port, and returns a caller with the token of the default user.
func (u user) serve(flags ...string) (*process, caller) {
	u.t.Helper()
	p := u.start(append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	return p, caller{t: u.t, url: p.restOfLine("Listening on "), token: u.token()}
}

func (u user) token(flags ...string) string {
	u.t.Helper()
	return strings.TrimSpace(u.run("", append([]string{"token"}, flags...)...).succeeds().stdout)
}

func (c caller) as(token string) caller {
	c.token = token
	return c
}

func (c caller) request(method, path, body string) *http.Request {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	must(c.t, err)
	request.Header.Set("Authorization", "Bearer "+c.token)
	return request
}

func (c caller) open(request *http.Request) *http.Response {
	c.t.Helper()
	response, err := (&http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}).Do(request)
	must(c.t, err)
	return response
}

func (c caller) try(method, path, body string) (status int, answer string) {
	c.t.Helper()
	response := c.open(c.request(method, path, body))
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(c.t, err)
	return response.StatusCode, string(content)
}

func (c caller) do(want int, method, path, body string) string {
	c.t.Helper()
	status, answer := c.try(method, path, body)
	if status != want {
		c.t.Fatalf("%s %s answered %d, want %d: %s", method, path, status, want, answer)
	}
	return answer
}

func (c caller) await(path, body string) (outcome server.Outcome) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(c.do(http.StatusOK, http.MethodPost, "/v1/conversations/"+path+"?wait=true", body)), &outcome))
	return outcome
}

func message(text string) string { return `{"text":` + quote(text) + `}` }

// propose sends a message that must lead to a proposal.
func (c caller) propose(key, text string) *server.Pending {
	c.t.Helper()
	outcome := c.await(key+"/messages", message(text))
	if outcome.Pending == nil {
		c.t.Fatalf("nothing was proposed: %+v", outcome)
	}
	return outcome.Pending
}

// approve requires one receipt.
func (c caller) approve(key string, pending *server.Pending) {
	c.t.Helper()
	if outcome := c.await(key+"/proposals/"+pending.ID+"/approve", ""); len(outcome.Receipts) != 1 {
		c.t.Fatalf("want one receipt: %+v", outcome)
	}
}

type stream struct {
	t     testing.TB
	lines *bufio.Scanner
	// last is the id of the last event that was read.
	last int64
}

func (c caller) stream(key string, last int64) *stream {
	c.t.Helper()
	request := c.request(http.MethodGet, "/v1/conversations/"+key+"/events", "")
	request.Header.Set("Last-Event-ID", strconv.FormatInt(last, 10))
	response := c.open(request)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	return &stream{t: c.t, lines: bufio.NewScanner(response.Body), last: last}
}

// until reads to the end of the next event of that type, and fails on a gap or a repeat.
func (s *stream) until(kind schemas.EventType) {
	s.t.Helper()
	for found := false; s.lines.Scan(); {
		line := s.lines.Text()
		if id, numbered := strings.CutPrefix(line, "id: "); numbered {
			if s.last++; id != strconv.FormatInt(s.last, 10) {
				s.t.Fatalf("event %s came in place of %d", id, s.last)
			}
		}
		if found = found || line == "event: "+string(kind); found && line == "" {
			return
		}
	}
	s.t.Fatalf("the stream ended before %s: %v", kind, s.lines.Err())
}

// ends requires that the server ends the stream in good order.
func (s *stream) ends() {
	s.t.Helper()
	for s.lines.Scan() {
	}
	must(s.t, s.lines.Err())
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}
