package googlecalendar

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	callbackReadTimeout = 10 * time.Second
	// callbackGrace lets the browser get its page before the listener closes.
	callbackGrace = time.Second
)

// callback is the listener that the browser is sent back to.
type callback struct {
	url, state string
	server     *http.Server
	answers    chan url.Values
}

func listenForCallback(ctx context.Context) (*callback, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on 127.0.0.1 for the browser; allow local connections: %w", err)
	}
	c := &callback{url: "http://" + listener.Addr().String() + "/", state: rand.Text(), answers: make(chan url.Values, 1)}
	c.server = &http.Server{Handler: c, ReadTimeout: callbackReadTimeout}
	go func() { _ = c.server.Serve(listener) }()
	return c, nil
}

// ServeHTTP turns away a request without the state, which neither ends nor spoils the sign-in.
func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := r.URL.Query()
	if subtle.ConstantTimeCompare([]byte(answer.Get("state")), []byte(c.state)) != 1 {
		http.Error(w, "This is not the sign-in that is under way. Use the latest link from the terminal.", http.StatusBadRequest)
		return
	}
	select {
	case c.answers <- answer:
	default:
	}
	_, _ = io.WriteString(w, "You can close this tab. The terminal shows the result.\n")
}

func (c *callback) awaitCode(ctx context.Context) (string, error) {
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case answer := <-c.answers:
		if answer.Get("code") == "" {
			return "", fmt.Errorf("Google did not grant access (%s); sign in again and allow it, "+
				"with an account that the OAuth client lists as a test user", code(answer.Get("error")))
		}
		return answer.Get("code"), nil
	}
}

func (c *callback) close() {
	ctx, cancel := context.WithTimeout(context.Background(), callbackGrace)
	defer cancel()
	_ = c.server.Shutdown(ctx)
	_ = c.server.Close()
}
