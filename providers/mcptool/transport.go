package mcptool

import (
	"io"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assent/assent/internal/remote"
)

const (
	// MaxMessageBytes limits one message from a server.
	MaxMessageBytes = 4 << 20
	// stopGrace is how long a program has to exit after its input closes, and again after SIGTERM.
	stopGrace = 2 * time.Second
	// tailBytes is how much of a program's standard error is kept.
	tailBytes = 2 << 10
)

func (e endpoint) transport(stderr io.Writer, timeout time.Duration) mcp.Transport {
	if e.url != nil {
		client := remote.Client(&http.Client{Transport: roundTripper{e.headers}, Timeout: timeout})
		return &mcp.StreamableClientTransport{Endpoint: e.url.String(), HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: 1, MaxEventSize: MaxMessageBytes}
	}
	cmd := exec.Command(e.command[0], e.command[1:]...) //nolint:noctx // The transport stops it, gracefully.
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = e.dir, e.env, stderr, stopGrace, ownGroup()
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: stopGrace, MaxLineLength: MaxMessageBytes}
}

// roundTripper adds the configured headers and bounds the reply.
type roundTripper struct{ headers http.Header }

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.GetBody = nil // With it, Go's transport may send the request a second time.
	maps.Copy(request.Header, r.headers)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, MaxMessageBytes)
	}
	return response, err
}

// tail keeps the last lines written to it. It drops lines whole, so that it never holds the half
// of a secret that would not be recognised.
type tail struct {
	mu   sync.Mutex
	text string
	// midLine means that text starts inside a line.
	midLine bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text += string(p); len(t.text) > tailBytes {
		t.text, t.midLine = t.text[len(t.text)-tailBytes:], true
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.midLine {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}
