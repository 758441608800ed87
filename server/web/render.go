package web

import (
	"embed"
	"html/template"
	"io"
	"net/http"
	"strings"
	"unicode"

	"github.com/assent/assent/internal/plain"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"markdown": markdown, "statusLabel": statusLabel, "inWords": inWords, "withArticle": withArticle,
	"arguments": argumentsOf, "took": plain.Took, "indented": indented,
}).ParseFS(templateFiles, "templates/*.html"))

// render makes every piece of HTML that reaches a browser.
func render[T any](name string, data T) (string, error) {
	var html strings.Builder
	if err := templates.ExecuteTemplate(&html, name, data); err != nil {
		return "", err
	}
	// On finished HTML, this also catches the characters that Markdown wrote as entities.
	return plain.Text(html.String()), nil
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

// inWords turns an identifier such as list_events into "List events".
func inWords(identifier string) string {
	words := []rune(strings.ReplaceAll(identifier, "_", " "))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}

// withArticle turns a role such as operator into "an operator".
func withArticle(role string) string {
	if strings.IndexAny(role, "aeiou") == 0 {
		return "an " + role
	}
	return "a " + role
}
