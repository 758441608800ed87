package trace

import (
	"fmt"

	"github.com/assent/assent/cli/internal/screen"
	"github.com/assent/assent/review"
)

var purposes = map[review.Purpose]string{
	review.PurposeAnswer:  "for its answer",
	review.PurposeSummary: "to summarise older messages",
	review.PurposeFailed:  "for an answer, and it gave none (if a summary was due first, the failure was there)",
}

// WriteSent prints all of a model's request.
func WriteSent(out *screen.Screen, sent review.Sent) {
	field := func(label, value string) { out.Field(fmt.Sprintf("%-10s ", label), value) }
	out.Say(screen.Strong, "", fmt.Sprintf("Step %d: the model %s was sent this %s", sent.Seq, sent.Model, purposes[sent.Purpose]))
	out.Space()
	field("system", sent.System)
	for _, tool := range sent.Tools {
		out.Space()
		field("tool", tool.Name+": "+tool.Description)
		field("  takes", string(tool.Parameters))
	}
	for _, message := range sent.Messages {
		out.Space()
		if message.CallID != "" {
			field("result", fmt.Sprintf("%s (%s) %s", message.Tool, message.CallID, message.Text))
			continue
		}
		field(string(message.Role), message.Text)
		for _, call := range message.Calls {
			field("  calls", fmt.Sprintf("%s (%s) %s", call.Tool, call.ID, call.Arguments))
		}
		if len(message.Opaque) > 0 {
			field("  state", fmt.Sprintf("%d bytes of the provider's own, which --json has", len(message.Opaque)))
		}
	}
}
