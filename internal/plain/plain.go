// Package plain holds what the terminal and the web pages show in the same way.
package plain

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Text returns text that can only be displayed. It drops carriage returns and the direction marks
// that are common in right-to-left prose, and spells out the rest as [SpellOut] does.
func Text(text string) string { return SpellOut(harmless.Replace(text)) }

var harmless = strings.NewReplacer("\r", "", "\u200e", "", "\u200f", "", "\u061c", "")

// SpellOut writes each character that would command a terminal, or hide or reorder text, as its
// code, such as \u202e. Newlines and tabs stay. JSON decodes to the same value afterwards.
func SpellOut(text string) string {
	var safe strings.Builder
	safe.Grow(len(text))
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || ' ' <= r && r <= '~':
			safe.WriteByte(byte(r))
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Attribution returns the credit that a tool's output carries for its data, if any.
func Attribution(output json.RawMessage) string {
	var result struct {
		Attribution string `json:"attribution"`
	}
	_ = json.Unmarshal(output, &result) // An output of another shape credits nobody.
	return result.Attribution
}

// Took gives a duration as precisely as a person cares about it.
func Took(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
