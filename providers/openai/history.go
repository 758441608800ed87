package openai

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"math/big"
	"regexp"
	"strings"

	"github.com/assent/assent/schemas"
)

const (
	// Mistral takes exactly nine letters and digits, and so does every other server.
	wireIDLength    = 9
	maxToolName     = 64
	unnamedTool     = "unnamed_tool"
	emptyArguments  = "{}"
	missingResponse = "(No reply.)"
)

var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// orderly returns messages in an order that the server takes. What it does with a message depends
// only on those before it, so a longer transcript keeps the prefix.
func (d dialect) orderly(messages []schemas.Message) []schemas.Message {
	var ordered []schemas.Message
	for _, message := range messages {
		if message.Role == schemas.RoleAssistant && len(message.Calls) == 0 && strings.TrimSpace(message.Text) == "" {
			continue
		}
		unanswered := len(ordered) > 0 && ordered[len(ordered)-1].Role != schemas.RoleAssistant
		if message.Role == schemas.RoleUser && unanswered && !d.anyOrder {
			ordered = append(ordered, schemas.Message{Role: schemas.RoleAssistant, Text: missingResponse})
		}
		ordered = append(ordered, message)
	}
	return ordered
}

// wireID maps one of assent's call ids to 53 bits of its hash.
func wireID(id string) string {
	sum := sha256.Sum256([]byte(id))
	digits := new(big.Int).SetBytes(sum[:]).Text(big.MaxBase)
	return digits[len(digits)-wireIDLength:]
}

// wireName makes a legal name of whatever a model once called.
func wireName(name string) string {
	name = notInToolName.ReplaceAllString(name, "_")
	return cmp.Or(name[:min(len(name), maxToolName)], unnamedTool)
}

// wireArguments makes a JSON object of whatever a model once wrote, since servers that render
// a chat template parse it. Broken text stays visible, so that the model can correct it.
func wireArguments(arguments string) string {
	if strings.TrimSpace(arguments) == "" {
		return emptyArguments
	}
	var object map[string]any
	if err := json.Unmarshal([]byte(arguments), &object); err == nil && object != nil {
		return arguments
	}
	quoted, _ := json.Marshal(arguments) // A string always marshals.
	return `{"invalid_arguments":` + string(quoted) + `}`
}
