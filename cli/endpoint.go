package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

const (
	healthPath = "/healthz"

	readTimeout = 30 * time.Second
	idleTimeout = 2 * time.Minute
	// requestGrace is how long requests under way may go on once the listener has closed. After it
	// they are cancelled, which turns a wait into a 202, and have answerGrace to say so.
	requestGrace = 10 * time.Second
	answerGrace  = 2 * time.Second
)

// endpoint is where a command serves HTTP.
type endpoint struct {
	address    listenAddress
	drainDelay duration
}

func (e *endpoint) register(flags *pflag.FlagSet, usage string) {
	flags.Var(&e.address, "listen", usage)
	flags.Var(&e.drainDelay, "drain-delay", "when stopping, first fail /healthz for this `TIME`, such as 5s, so that a load balancer notices")
}

func (e endpoint) listen(ctx context.Context, s *settings) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", string(e.address))
	if err != nil {
		return nil, s.invalid(fmt.Errorf("%w: give --listen another address, or port 0 for any free port", err), "listen")
	}
	return listener, nil
}

// serve answers until ctx ends, and then drains: /healthz fails, the listener closes, streams end,
// and other requests finish.
func (e endpoint) serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	requests, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()
	streams, endStreams := context.WithCancel(requests)
	defer endStreams()
	server := &http.Server{
		Handler: unreadyAfter(ctx, streamsUntil(streams, handler)), BaseContext: func(net.Listener) context.Context { return requests },
		ReadTimeout: readTimeout, IdleTimeout: idleTimeout,
	}
	defer server.Close()
	server.RegisterOnShutdown(endStreams)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	slog.Info("stopping: requests and writes under way will finish")
	time.Sleep(time.Duration(e.drainDelay))
	defer time.AfterFunc(requestGrace, cancelRequests).Stop()
	patience, stop := context.WithTimeout(context.WithoutCancel(ctx), requestGrace+answerGrace)
	defer stop()
	if err := server.Shutdown(patience); err != nil {
		slog.Warn("some connections were cut off", "error", err)
	}
	return stopCause(ctx)
}

func unreadyAfter(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil && r.URL.Path == healthPath {
			answerHealth(w, http.StatusServiceUnavailable, "stopping")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// streamPath matches the event streams of the API and of the pages.
var streamPath = regexp.MustCompile(`^/v1/conversations/[^/]+/events$|^/c/[^/]+/stream$`)

// streamsUntil ends event streams with ctx, since they would never finish.
func streamsUntil(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if streamPath.MatchString(r.URL.EscapedPath()) {
			stream, end := context.WithCancel(r.Context())
			defer end()
			defer context.AfterFunc(ctx, end)()
			r = r.WithContext(stream)
		}
		next.ServeHTTP(w, r)
	})
}

// reachableURL is one that a browser on this machine can open.
func reachableURL(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String()) // A TCP address has both.
	if net.ParseIP(host).IsUnspecified() {
		slog.Warn("listening on every interface, without TLS: put a proxy that has it in front", "port", port)
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// listenAddress is HOST:PORT.
type listenAddress string

// Set takes a port alone to be on loopback.
func (a *listenAddress) Set(text string) error {
	if text = strings.TrimSpace(text); !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	_, port, err := net.SplitHostPort(text)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return errors.New("give HOST:PORT or a port from 0 to 65535, such as 127.0.0.1:8080, or :8080 for every interface")
	}
	*a = listenAddress(text)
	return nil
}

func (a *listenAddress) String() string { return string(*a) }
func (*listenAddress) Type() string     { return "address" }
