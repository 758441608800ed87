package demo

import (
	"fmt"
	"strings"

	"github.com/assent/assent/internal/demo/script"
	"github.com/assent/assent/schemas"
)

const (
	digestMessages  = 5
	digestLineBytes = 160
)

// digest stands in for a summary: it counts the messages and quotes the start of the user's latest.
func digest(messages []schemas.Message) string {
	var quotes []string
	for _, message := range messages {
		if message.Role != schemas.RoleUser {
			continue
		}
		text := message.Text
		if said, ok := script.ReadSaid(message); ok {
			text = said.Text
		}
		quotes = append(quotes, "\n- "+schemas.Clip(strings.Join(strings.Fields(text), " "), digestLineBytes))
	}
	latest := strings.Join(quotes[max(0, len(quotes)-digestMessages):], "")
	return fmt.Sprintf("A mechanical digest by the stand-in model. Messages: %d. The user's latest:%s", len(messages), latest)
}
