package openai

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// shortSecret is the length under which a secret is hidden only as a whole word. Local servers
// are given keys such as "x", which would otherwise be cut out of every other word.
const shortSecret = 8

var (
	plainWord = regexp.MustCompile(`^\w+$`)
	// maskedKey is a key as some servers echo it, with stars for its middle.
	maskedKey = regexp.MustCompile(`[\w-]*\*{3,}[\w-]*`)
)

// redactor makes a server's text safe to record and to show.
type redactor struct{ secrets []*regexp.Regexp }

func newRedactor(key string, e endpoint) redactor {
	var forms []string
	for _, secret := range append(e.credentials(), key) {
		forms = append(forms, secret, url.QueryEscape(secret), strings.ReplaceAll(secret, "/", `\/`))
	}
	// The longest goes first, since one secret may start with another.
	slices.SortFunc(forms, func(a, b string) int { return len(b) - len(a) })
	var patterns []*regexp.Regexp
	for _, form := range forms {
		if form != "" {
			patterns = append(patterns, regexp.MustCompile(secretPattern(form)))
		}
	}
	return redactor{secrets: append(patterns, maskedKey)}
}

func secretPattern(secret string) string {
	if len(secret) < shortSecret && plainWord.MatchString(secret) {
		return `\b` + secret + `\b`
	}
	return regexp.QuoteMeta(strings.ToValidUTF8(secret, "\uFFFD"))
}

// credentials lists whatever in the base URL may be one.
func (e *endpoint) credentials() []string {
	var found []string
	if e.user != nil {
		password, _ := e.user.Password()
		found = append(found, e.user.Username(), password, base64.StdEncoding.EncodeToString([]byte(e.user.Username()+":"+password)))
	}
	query, _ := url.ParseQuery(e.query) // The query as a whole covers what cannot be parsed.
	for _, values := range query {
		found = append(found, values...)
	}
	return append(found, e.query)
}

// clean returns text on one line, without secrets or control characters.
func (r redactor) clean(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	for _, secret := range r.secrets {
		text = secret.ReplaceAllString(text, "[redacted]")
	}
	return strings.Join(strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " ")
}
