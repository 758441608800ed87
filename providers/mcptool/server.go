package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/providers/toolspec"
)

const (
	// startTimeout leaves a package runner the time to fetch its server.
	startTimeout = time.Minute
	pingTimeout  = 10 * time.Second
)

// Server is a connection to an MCP server. If the server dies or stops answering, the next call
// starts it again, or opens a new session.
type Server struct {
	config   Config
	endpoint endpoint
	secrets  toolspec.Secrets
	tools    []agent.Tool

	lifetime context.Context
	end      context.CancelFunc
	running  sync.WaitGroup

	mu      sync.Mutex
	current *connection
}

// connection is one run of the program, or one session.
type connection struct {
	// ready is closed once session or err is set.
	ready   chan struct{}
	session *mcp.ClientSession
	err     error
	stderr  tail

	lifetime context.Context
	end      context.CancelFunc
}

// Connect starts or reaches the server, and lists its tools once: those it adds later are not
// offered. An error in one field of the config is a [*toolspec.Mistake].
func Connect(ctx context.Context, config Config) (_ *Server, err error) {
	config.Name, config.Timeout = cmp.Or(config.Name, "MCP server"), cmp.Or(config.Timeout, remote.Timeout)
	s := &Server{config: config}
	if s.endpoint, err = config.endpoint(&s.secrets); err != nil {
		return nil, err
	}
	s.lifetime, s.end = context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.listTools(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Tools returns the server's tools, for [agent.Agent].
func (s *Server) Tools() []agent.Tool { return s.tools }

// Close ends any call under way, and stops the program or ends the session.
func (s *Server) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.running.Wait()
}

// live returns a connection that has just answered, so that a write is not lost on one that
// died while idle.
func (s *Server) live(ctx context.Context) (*connection, error) {
	for {
		c, fresh := s.connection()
		select {
		case <-c.ready:
		case <-ctx.Done():
			return nil, fmt.Errorf("%s did not start in time", s.config.Name)
		}
		err := c.ping(ctx, min(pingTimeout, s.config.Timeout/2))
		if err == nil {
			return c, nil
		}
		if ctx.Err() == nil {
			c.end()
		}
		if fresh || c.err != nil || ctx.Err() != nil {
			return nil, s.failure(c, err)
		}
	}
}

// connection returns the current one, or starts another. A start outlasts the call that caused
// it, which may have less time than the start takes.
func (s *Server) connection() (_ *connection, fresh bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.lifetime.Err() == nil {
		return s.current, false
	}
	c := &connection{ready: make(chan struct{})}
	c.lifetime, c.end = context.WithCancel(s.lifetime)
	if s.current = c; s.lifetime.Err() != nil {
		c.err = errors.New("the connection has been closed")
		close(c.ready)
	} else {
		s.running.Go(func() { s.run(c) })
	}
	return c, true
}

func (s *Server) run(c *connection) {
	defer c.end()
	// The server is offered no roots, sampling or prompts to the user, and cannot have a call repeated.
	client := mcp.NewClient(&mcp.Implementation{Name: "assent", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	ctx, cancel := context.WithTimeout(c.lifetime, startTimeout)
	defer cancel()
	c.session, c.err = client.Connect(ctx, s.endpoint.transport(&c.stderr, s.config.Timeout), nil)
	close(c.ready)
	if c.err == nil {
		context.AfterFunc(c.lifetime, func() { _ = c.session.Close() }) // It lets the calls under way finish.
		_ = c.session.Wait()                                            // They report why it ended.
	}
}

func (c *connection) ping(ctx context.Context, patience time.Duration) error {
	if c.err != nil {
		return c.err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := c.session.Ping(ctx, nil)
	if answer, ok := errors.AsType[*jsonrpc.Error](err); ok && answer.Code == jsonrpc.CodeMethodNotFound {
		return nil // The protocol's newest version has no ping, and no session to lose.
	}
	return err
}

// failure adds what the program last said, and holds no secret.
func (s *Server) failure(c *connection, err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%w; install it, or give its path, and make each word of the command an item of the list", err)
	}
	if said := c.stderr.String(); said != "" {
		err = fmt.Errorf("%w; its last output was:\n%s", err, said)
	}
	return s.secrets.HideError(fmt.Errorf("%s failed: %w", s.config.Name, err))
}
