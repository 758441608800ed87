package httptool

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/assent/assent/providers/toolspec"
)

// address is a URL without its query. Its origin is fixed before any argument is seen.
type address struct {
	origin url.URL
	path   toolspec.Template
}

func (p *parser) url(text string, plainHTTP bool) (a address, query fields, err error) {
	if text == "" {
		return a, nil, errors.New("it is missing: give one such as https://api.example.com/orders/{order_id}")
	}
	base, rawQuery, _ := strings.Cut(text, "?")
	if a.path, err = p.template("", base); err != nil {
		return a, nil, err
	}
	_, afterScheme, _ := strings.Cut(a.path.Literals[0], "://")
	_, path, closed := strings.Cut(afterScheme, "/")
	if !closed && len(a.path.Paths) > 0 {
		return a, nil, fmt.Errorf("{%s} would choose the host: put it after the host and a /", a.path.Paths[0])
	}
	sample := strings.Join(a.path.Literals, "x")
	parsed, err := toolspec.ParseURL(sample, plainHTTP)
	if err != nil {
		return a, nil, err
	}
	if strings.ContainsAny(sample, "{}# ") || hasDotSegment(parsed.Path) {
		return a, nil, errors.New("it has a space, a #, a stray brace or a segment of dots: write a placeholder as {name}, and a variable as ${NAME}")
	}
	a.origin, a.path.Literals[0] = url.URL{Scheme: parsed.Scheme, Host: parsed.Host}, "/"+path
	query, err = p.query(rawQuery)
	return a, query, err
}

func (p *parser) query(raw string) (fields, error) {
	pairs, err := url.ParseQuery(raw)
	if err != nil {
		return nil, errors.New("the part after ? is not well formed: move it to query")
	}
	given := map[string]string{}
	for name, values := range pairs {
		if len(values) > 1 || strings.ContainsAny(name, "{}") {
			return nil, errors.New("after ?, each parameter needs a fixed name of its own, as in ?q={search}")
		}
		given[name] = values[0]
	}
	query := fields{}
	return query, p.fields(query, given)
}

func (a address) fill(values toolspec.Values) (url.URL, error) {
	escaped, err := a.path.Fill(func(name string) (string, error) {
		value := values.Get(name)
		text := toolspec.Text(value)
		if value == nil || !fitsSegment(text) {
			return "", fmt.Errorf(`%s must be given, and cannot be only dots or hold "/", "\" or a control character`, name)
		}
		// This escapes more than PathEscape does. Some servers give ":" and ";" a meaning.
		return strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), nil
	})
	if err != nil {
		return url.URL{}, err
	}
	filled, err := url.Parse(a.origin.String() + escaped)
	if err != nil {
		return url.URL{}, withoutURL(err)
	}
	return *filled, nil
}

// fitsSegment refuses what escaping would not make safe, since servers and proxies decode a path
// before they route it, and some do so twice.
func fitsSegment(text string) bool {
	again, _ := url.PathUnescape(text)
	for _, form := range []string{text, cmp.Or(again, text)} {
		beforeParameters, _, _ := strings.Cut(form, ";")
		if strings.Trim(beforeParameters, ". ") == "" || strings.ContainsAny(form, `/\`) || strings.ContainsFunc(form, unicode.IsControl) {
			return false
		}
	}
	return true
}

func hasDotSegment(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(segment string) bool { return segment == "." || segment == ".." })
}

// withoutURL drops the wrapper that quotes the URL, which may hold a secret.
func withoutURL(err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		return quoting.Err
	}
	return err
}
