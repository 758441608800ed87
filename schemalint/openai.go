package schemalint

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/assent/assent/schemas"
)

const layout = `a JSON array of tools, each with a name, a description and parameters, alone or under "function"`

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Anthropic and MCP have their own names for the parameters.
	InputSchema    json.RawMessage `json:"input_schema"`
	MCPInputSchema json.RawMessage `json:"inputSchema"`
	Function       *function       `json:"function"`
}

// ParseTools reads a JSON array of tools as OpenAI's APIs take them. An error starts with
// the number of its line.
func ParseTools(content []byte) ([]schemas.ToolSpec, error) {
	var functions []function
	err := json.Unmarshal(content, &functions)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%d: %w: the file must be %s", lineAt(content, syntax.Offset), err, layout)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%d: %s cannot be a JSON %s: the file must be %s", lineAt(content, misfit.Offset), cmp.Or(misfit.Field, "this"), misfit.Value, layout)
	}
	if len(functions) == 0 {
		return nil, fmt.Errorf("1: there are no tools: the file must be %s", layout)
	}
	tools := make([]schemas.ToolSpec, len(functions))
	for i, given := range functions {
		f := cmp.Or(given.Function, &given)
		tools[i] = schemas.ToolSpec{Name: f.Name, Description: f.Description}
		for _, schema := range []json.RawMessage{f.MCPInputSchema, f.InputSchema, f.Parameters} {
			if len(schema) > 0 && string(schema) != "null" {
				tools[i].Parameters = schema
			}
		}
	}
	return tools, nil
}

func lineAt(content []byte, offset int64) int {
	return 1 + bytes.Count(content[:max(offset-1, 0)], []byte("\n"))
}
