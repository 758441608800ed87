package review

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/assent/assent/schemas"
)

func (e *Entry) say(label string, tone Tone, format string, args ...any) {
	e.Label, e.Tone, e.Text = label, tone, fmt.Sprintf(format, args...)
}

// detail adds a fact, if there is a value.
func (e *Entry) detail(label, value string) {
	if value != "" {
		e.Details = append(e.Details, Detail{Label: label, Value: value})
	}
}

// data adds JSON on one line, with spaces at which it can wrap.
func (e *Entry) data(label string, value json.RawMessage) {
	if indented, err := json.MarshalIndent(value, "", ""); len(value) > 0 && err == nil {
		e.Details = append(e.Details, Detail{Label: label, Value: joinLines.Replace(string(indented)), Data: true})
	}
}

var joinLines = strings.NewReplacer(",\n", ", ", "\n", "")

func (e *Entry) notDone(format string, args ...any) {
	e.NotDone = append(e.NotDone, fmt.Sprintf(format, args...))
}

// ignored reports the trusted fields that the model tried to set.
func (e *Entry) ignored(fields []string) {
	if len(fields) > 0 {
		e.Tone = ToneWarning
		e.detail("ignored", "The model tried to set "+strings.Join(fields, ", ")+". Only the application fills trusted fields.")
		e.notDone("The model's %s was not used.", strings.Join(fields, " and "))
	}
}

func (e *Entry) tags(tags []schemas.Tag) {
	for _, tag := range tags {
		e.detail("tag", tag.Name+"="+tag.Value)
	}
}

// sender names who is behind an event.
func sender(e schemas.Event) string {
	if e.Via != "" {
		return e.By + " via " + e.Via
	}
	return e.By
}

func reason(e *schemas.Error) string {
	if e == nil {
		return ""
	}
	return fmt.Sprintf("[%s] %s", e.Code, e.Message)
}

func tokens(used schemas.Usage) string {
	if used == (schemas.Usage{}) {
		return "no tokens reported"
	}
	text := fmt.Sprintf("tokens: %d in", used.Input)
	if used.Cached > 0 {
		text += fmt.Sprintf(" (%d cached)", used.Cached)
	}
	text += fmt.Sprintf(", %d out", used.Output)
	if used.Cost > 0 {
		text += fmt.Sprintf(", cost %.4f", used.Cost)
	}
	return text
}

// withheld passes on what a read says that it kept from the model.
func (e *Entry) withheld(tool string, output json.RawMessage) {
	var result struct {
		Withheld string `json:"withheld"`
	}
	if json.Unmarshal(output, &result) == nil && result.Withheld != "" {
		e.notDone("%s withheld %s.", tool, result.Withheld)
	}
}
