package screen

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/assent/assent/internal/plain"
)

// Clean returns text that a terminal can only display. Newlines stay. Characters that would
// command the terminal or reorder the line are spelled out, as \u001b.
func Clean(text string) string { return plain.Text(layout.Replace(text)) }

// OneLine is [Clean] for text that must not start a line of its own.
func OneLine(text string) string { return strings.ReplaceAll(Clean(text), "\n", `\n`) }

// layout thins the heavy rules, so that only a [Card] is ever drawn with them.
var layout = strings.NewReplacer("\t", "    ", "┏", "┌", "┃", "│", "┗", "└", "━", "─")

// WriteJSON writes a value as one line that is safe for a terminal and decodes to the same value.
func WriteJSON[T any](w io.Writer, value T) error { return writeJSON(w, value, "") }

// WriteIndentedJSON is [WriteJSON] over several lines.
func WriteIndentedJSON[T any](w io.Writer, value T) error { return writeJSON(w, value, "  ") }

func writeJSON[T any](w io.Writer, value T, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, plain.SpellOut(encoded.String()))
	return err
}
