// Package script is what the stand-in model's scripts share: reading a request and making calls.
package script

import (
	"encoding/json"
	"regexp"
	"slices"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// Script plays the model for one agent.
type Script struct {
	// Tools names the tools that the script calls.
	Tools []string
	// Answer depends on the request alone.
	Answer func(agent.Request) agent.Response
}

// Plays reports whether all of the script's tools are advertised.
func (s Script) Plays(advertised []schemas.ToolSpec) bool {
	return !slices.ContainsFunc(s.Tools, func(name string) bool {
		return schemas.Settings{Tools: advertised}.Tool(name).Name == ""
	})
}

// Said is a user's message.
type Said struct {
	// At is when it was sent, in the user's zone or, if they have none, in UTC.
	At time.Time
	// Text is the user's own words.
	Text string
}

// dateLine matches what [agent.NewRequest] puts before the user's words: the date, then any notes.
var dateLine = regexp.MustCompile(`(?m)^\[Sent \w+ (\S+), time zone ([^\]\n]+)\]\n(?:\[.*\]\n)*`)

// ReadSaid reads a message from the user. It reports false for any other, such as a summary.
// Of several that a client has joined into one, it reads the last.
func ReadSaid(message schemas.Message) (Said, bool) {
	lines := dateLine.FindAllStringSubmatchIndex(message.Text, -1)
	if message.Role != schemas.RoleUser || len(lines) == 0 {
		return Said{}, false
	}
	last, text := lines[len(lines)-1], message.Text
	at, err := time.Parse(time.RFC3339, text[last[2]:last[3]])
	zone, zoneErr := agent.LoadZone(text[last[4]:last[5]])
	if zoneErr != nil {
		zone = time.UTC
	}
	return Said{At: at.In(zone), Text: text[last[1]:]}, err == nil
}

// ReadResult decodes a tool message as the tool's output, or returns the error that it holds.
func ReadResult[T any](message schemas.Message) (output T, failure *schemas.Error) {
	var failed struct {
		Error *schemas.Error `json:"error"`
	}
	if json.Unmarshal([]byte(message.Text), &failed) == nil && failed.Error != nil {
		return output, failed.Error
	}
	if err := json.Unmarshal([]byte(message.Text), &output); err != nil {
		return output, schemas.Errorf(schemas.CodeToolFailed, "The result could not be read.")
	}
	return output, nil
}

// Call returns a call to a tool. Arguments that cannot be encoded leave it with none, which
// the application refuses.
func Call[A any](tool string, arguments A) schemas.Call {
	encoded, _ := json.Marshal(arguments)
	return schemas.Call{Tool: tool, Arguments: string(encoded)}
}
