package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Clean returns text that a terminal can only display. Newlines stay. Characters that would
// command the terminal or reorder the line are spelled out, as \u001b.
func Clean(text string) string { return spellOut(layout.Replace(text)) }

// OneLine is [Clean] for text that must not start a line of its own.
func OneLine(text string) string { return strings.ReplaceAll(Clean(text), "\n", `\n`) }

// layout drops carriage returns and the direction marks that are common in right-to-left prose.
// It also thins the heavy rules, so that only a [Card] is ever drawn with them.
var layout = strings.NewReplacer(
	"\r", "", "\t", "    ", "\u200e", "", "\u200f", "", "\u061c", "",
	"┏", "┌", "┃", "│", "┗", "└", "━", "─",
)

func spellOut(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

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
	_, err := io.WriteString(w, spellOut(encoded.String()))
	return err
}
