package mcptool_test

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assent/assent/providers/mcptool"
)

// startEverything serves on a socket file, since given a port it would listen on every interface.
func startEverything(t *testing.T, socket string) (stop func()) {
	cmd := exec.CommandContext(t.Context(), program(t, "everything"), "streamableHttp")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PORT=" + socket}
	must(t, cmd.Start())
	stop = func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), os.Remove(socket) }
	t.Cleanup(stop)
	eventually(t, "the server listens", func() bool { _, err := os.Stat(socket); return err == nil })
	return stop
}

func isCall(r *http.Request) bool {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte(`"tools/call"`))
}

func TestTheEverythingServerOverHTTP(t *testing.T) {
	t.Parallel()
	dir, err := os.MkdirTemp("", "mcp") // A socket's path must be short.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "socket")
	stop := startEverything(t, socket)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	calls := make(chan struct{}, 10)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer s3cr3t-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if isCall(r) {
			calls <- struct{}{}
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	all := connect(t, mcptool.Config{URL: front.URL + "/mcp", Headers: map[string]string{"Authorization": "Bearer s3cr3t-token"}, Reads: []string{"echo"}})
	all.expect(t, "echo", `{"message": "s3cr3t-token"}`, `done: "Echo: [redacted]"`)
	<-calls

	ended := make(chan string, 1)
	go func() { ended <- all.call(t.Context(), "trigger-long-running-operation", `{"duration": 600}`) }()
	<-calls
	stop()
	if got := <-ended; !strings.HasPrefix(got, "unknown") {
		t.Errorf("the write gave %s", got)
	}
	all.expect(t, "get-sum", `{"a": 1, "b": 2}`, "refused: Nothing was sent")
	stop = startEverything(t, socket)
	all.expect(t, "get-sum", `{"a": 1, "b": 2}`, "done")
	stop()
	startEverything(t, socket) // It has forgotten the session.
	all.expect(t, "get-sum", `{"a": 1, "b": 2}`, "done")
	if len(calls) != 2 {
		t.Errorf("two calls were sent %d times", len(calls))
	}
}

// goServer speaks the protocol's newest version. intercept may answer a call in its place.
func goServer(t *testing.T, intercept func(http.ResponseWriter, *http.Request)) string {
	type order struct {
		Size int `json:"size"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "shop.pay"}, func(_ context.Context, _ *mcp.CallToolRequest, o order) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat("x", o.Size)}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept != nil && isCall(r) {
			intercept(w, r)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func TestRepliesAreBounded(t *testing.T) {
	all := connect(t, mcptool.Config{URL: goServer(t, nil)})
	all.expect(t, "shop_pay", `{"size": 5000000}`, "unknown")
	all.expect(t, "shop_pay", `{"size": 2}`, `done: "xx"`)
}

func TestAWriteIsNeitherReplayedNorRedirected(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"dropped": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"redirected": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/again", http.StatusTemporaryRedirect)
		},
	} {
		var calls atomic.Int32
		address := goServer(t, func(w http.ResponseWriter, r *http.Request) { calls.Add(1); answer(w, r) })
		connect(t, mcptool.Config{URL: address, Headers: map[string]string{"Idempotency-Key": "k"}}).expect(t, "shop_pay", `{"size": 1}`, "unknown")
		if calls.Load() != 1 {
			t.Errorf("a %s write was sent %d times", name, calls.Load())
		}
	}
}

func TestAMisspeltNameIsAMistake(t *testing.T) {
	address := goServer(t, nil)
	for want, config := range map[string]mcptool.Config{
		`reads: there is no tool "pay": choose from shop.pay`: {Reads: []string{"pay"}},
		"is listed as a read too":                             {Reads: []string{"shop.pay"}, Writes: []string{"shop.pay"}},
		`tools: there is no tool "pay"`:                       {Tools: map[string]mcptool.Options{"pay": {}}},
		`trusted.sise: "sise" is not known here`:              {Tools: map[string]mcptool.Options{"shop.pay": {Trusted: map[string]string{"sise": "user_id"}}}},
		"would match every error":                             {Refusals: []string{""}},
	} {
		config.URL = address
		if _, err := mcptool.Connect(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
