package web

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"unicode"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"markdown": markdown, "statusLabel": statusLabel, "inWords": inWords,
}).ParseFS(templateFiles, "templates/*.html"))

// render makes every piece of HTML that reaches a browser.
func render[T any](name string, data T) (string, error) {
	var html strings.Builder
	if err := templates.ExecuteTemplate(&html, name, data); err != nil {
		return "", err
	}
	return spellOutControls(html.String()), nil
}

func respond[T any](w http.ResponseWriter, status int, name string, data T) error {
	html, err := render(name, data)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, html) // Nothing more can be said to a browser that has left.
	return nil
}

// spellOutControls shows the characters that would hide or reorder text, as \u202e. It drops
// the direction marks that are common in right-to-left prose. Since it works on finished HTML,
// it also catches those that Markdown wrote as entities.
func spellOutControls(html string) string {
	var safe strings.Builder
	safe.Grow(len(html))
	for _, r := range html {
		switch {
		case r == '\n' || r == '\t' || ' ' <= r && r <= '~':
			safe.WriteByte(byte(r))
		case r == '\r' || r == '\u200e' || r == '\u200f' || r == '\u061c':
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&safe, `\u%04x`, r)
		default:
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// inWords turns an identifier such as list_events into "List events".
func inWords(identifier string) string {
	words := []rune(strings.ReplaceAll(identifier, "_", " "))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}
