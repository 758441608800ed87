package openai

import (
	"encoding/json"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

// draft is the text of an answer under way, and the size of the answer with its calls.
type draft struct {
	onText func(string)
	text   strings.Builder
	size   int
}

func (d *draft) write(text string) error {
	if err := d.count(len(text)); err != nil || text == "" {
		return err
	}
	d.text.WriteString(text)
	if d.onText != nil {
		d.onText(text)
	}
	return nil
}

func (d *draft) count(bytes int) error {
	if d.size += bytes; d.size > schemas.MaxAnswerBytes {
		return answerTooLarge()
	}
	return nil
}

// complete gives response its text, and checks its size as it will be stored.
func (d *draft) complete(response agent.Response) (agent.Response, error) {
	response.Text = d.text.String()
	if !fits(response) {
		response.Opaque = nil // An answer is of use without its reasoning.
		if !fits(response) {
			return agent.Response{}, answerTooLarge()
		}
	}
	return response, nil
}

func fits(response agent.Response) bool {
	encoded, err := json.Marshal(response)
	return err == nil && len(encoded) <= schemas.MaxAnswerBytes
}

func answerTooLarge() *failure {
	return tooLarge("an answer", schemas.MaxAnswerBytes, "MaxAnswerBytes")
}

func newCall(tool, arguments string) schemas.Call {
	if strings.TrimSpace(arguments) == "" {
		arguments = emptyArguments
	}
	return schemas.Call{Tool: tool, Arguments: arguments}
}
