package mcptool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/toolspec"
	"github.com/assent/assent/schemas"
)

const (
	// CodeToolError is the code of an error that the server's tool reported.
	CodeToolError schemas.Code = "tool_error"
	// maxExcerptBytes limits how much of a server's text a receipt quotes.
	maxExcerptBytes = 500
)

// caller calls one of a server's tools.
type caller struct {
	server  *Server
	tool    string
	tag     func(context.Context, toolspec.Values)
	wording toolspec.Wording
}

// toolError is the text of a result that the server marked as an error.
type toolError string

func (e toolError) Error() string { return "the tool reported an error: " + string(e) }

func (c caller) read(ctx context.Context, _ agent.User, arguments toolspec.Values) (any, error) {
	live, err := c.server.live(ctx)
	if err != nil {
		return nil, err
	}
	result, err := c.call(ctx, live, arguments)
	if reported, ok := errors.AsType[toolError](err); ok {
		return nil, agent.Refuse(CodeToolError, "%s", string(reported))
	}
	if err == nil {
		c.tag(ctx, arguments)
	}
	return result, err
}

func (c caller) propose(ctx context.Context, _ agent.User, arguments toolspec.Values) (agent.Draft, error) {
	c.tag(ctx, arguments)
	return c.wording.Draft(c.server.config.Name, arguments, nil)
}

func (c caller) execute(ctx context.Context, _ agent.Operation, arguments toolspec.Values) (any, error) {
	live, err := c.server.live(ctx)
	if err != nil {
		return nil, agent.Refuse(toolspec.CodeUnreachable, "Nothing was sent: %v", err)
	}
	result, err := c.call(ctx, live, arguments)
	// A tool can fail halfway, so an error alone does not show that nothing changed.
	if reported, ok := errors.AsType[toolError](err); ok &&
		slices.ContainsFunc(c.server.config.Refusals, func(start string) bool { return strings.HasPrefix(string(reported), start) }) {
		return nil, agent.Refuse(CodeToolError, "%s", string(reported))
	}
	return result, err
}

func (c caller) receipt(arguments toolspec.Values, result any) string {
	return cmp.Or(c.wording.Receipt(arguments, result),
		fmt.Sprintf("%s ran %s, and answered: %s", c.server.config.Name, c.tool, toolspec.Display(schemas.Clip(gist(result), maxExcerptBytes))))
}

// gist unwraps a result that is one named text.
func gist(result any) string {
	if fields, ok := result.(map[string]any); ok && len(fields) == 1 {
		for _, only := range fields {
			if text, ok := only.(string); ok {
				return text
			}
		}
	}
	return toolspec.Text(result)
}

// call sends the call once. It returns the structured result if there is one, and else the text.
func (c caller) call(ctx context.Context, live *connection, arguments toolspec.Values) (any, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.server.lifetime, cancel)()
	result, err := live.session.CallTool(ctx, &mcp.CallToolParams{Name: c.tool, Arguments: toolspec.Encode(arguments)})
	secrets := &c.server.secrets
	switch {
	case err != nil:
		if errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, io.EOF) {
			live.end()
		}
		return nil, c.server.failure(live, err)
	case result.NeedsInput():
		return nil, errors.New("the server asked for more input, which is not supported")
	case result.IsError:
		return nil, toolError(secrets.Hide(textOf(result)))
	case result.StructuredContent != nil:
		return secrets.HideIn(result.StructuredContent), nil
	}
	return secrets.Hide(textOf(result)), nil
}

func textOf(result *mcp.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		part := "[An image, sound or other binary content was left out.]"
		switch content := content.(type) {
		case *mcp.TextContent:
			part = content.Text
		case *mcp.ResourceLink:
			part = content.Name + ": " + content.URI
		case *mcp.EmbeddedResource:
			if content.Resource != nil && len(content.Resource.Blob) == 0 {
				part = content.Resource.Text
			}
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "\n")
}
