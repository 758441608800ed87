package toolspec

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/schemas"
)

// ParseURL accepts a URL with no query that is safe to send a credential to: https, or http on
// this machine or where plainHTTP allows it. Its errors never quote the URL.
func ParseURL(text string, plainHTTP bool) (*url.URL, error) {
	rest, plain := strings.CutPrefix(text, "http://")
	address, err := remote.ParseURL(text)
	if err == nil || !plain {
		return address, err
	}
	if address, err = remote.ParseURL("https://" + rest); err != nil {
		return nil, err
	}
	if !plainHTTP {
		return nil, errors.New("plain http would expose credentials on the network; use https, or on a network that you trust set plain-http: true")
	}
	address.Scheme = "http"
	return address, nil
}

var (
	headerName      = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	reservedHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"}
)

// CheckHeader returns an error unless a configuration may set that header to that text.
func CheckHeader(name, value string) error {
	switch {
	case !headerName.MatchString(name):
		return fmt.Errorf("%q is not a header's name: use letters, digits and \"-\"", name)
	case slices.Contains(reservedHeaders, http.CanonicalHeaderKey(name)):
		return fmt.Errorf("the header %s follows from the request: remove it", name)
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("the header %s cannot hold a line break or another control character", name)
	}
	return nil
}

// CodeUnreachable is the code of a write that was never sent, since its server could not be reached.
const CodeUnreachable schemas.Code = "unreachable"
