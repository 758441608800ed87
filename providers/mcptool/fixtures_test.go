package mcptool_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/mcptool"
)

var (
	user     = agent.User{ID: "u-17"}
	onlyPath = map[string]string{"PATH": "${PATH}"}
)

// program returns the path of one of the protocol's reference servers.
func program(t *testing.T, name string) string {
	path, err := exec.LookPath("mcp-server-" + name)
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must install the MCP servers: ", err)
	} else if err != nil {
		t.Skipf("mcp-server-%s is not on PATH; run `npm install -g @modelcontextprotocol/server-%[1]s`", name)
	}
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type tools map[string]*agent.Handler

func connect(t *testing.T, config mcptool.Config) tools {
	t.Helper()
	server, err := mcptool.Connect(t.Context(), config)
	must(t, err)
	t.Cleanup(server.Close)
	return handlersOf(t, server)
}

func handlersOf(t *testing.T, server *mcptool.Server) tools {
	all := tools{}
	for _, tool := range server.Tools() {
		handler, err := tool.Handler()
		must(t, err)
		all[handler.Spec.Name] = handler
	}
	return all
}

// call runs a read or an approved write, and says how it ended.
func (all tools) call(ctx context.Context, name, arguments string) string {
	handler := all[name]
	bound, invalid := handler.Parameters.Bind(arguments, user)
	if invalid != nil {
		return "invalid: " + invalid.Message
	}
	var done agent.Done
	var err error
	if handler.Read != nil {
		done.Result, err = handler.Read(ctx, user, bound.Arguments)
	} else {
		done, err = handler.Execute(ctx, agent.Operation{User: user}, bound.Arguments)
	}
	if _, refused := errors.AsType[*agent.Refusal](err); refused {
		return "refused: " + err.Error()
	} else if err != nil {
		return "unknown: " + err.Error()
	}
	return fmt.Sprintf("done: %s %s", done.Result, done.Receipt)
}

func (all tools) expect(t *testing.T, name, arguments, start string) string {
	t.Helper()
	got := all.call(t.Context(), name, arguments)
	if !strings.HasPrefix(got, start) {
		t.Errorf("%s %s gave %.300s\nwant %s", name, arguments, got, start)
	}
	return got
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); <-time.After(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until ", what)
		}
	}
}
