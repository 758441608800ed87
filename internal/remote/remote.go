// Package remote decides where a credential or private data may be sent.
package remote

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	// Timeout bounds a request and its reply, unless the caller's client has a timeout of its own.
	Timeout = 30 * time.Second
	// MaxURLBytes is the length of the longest URL that is accepted.
	MaxURLBytes = 2048
)

// ParseURL accepts a URL that is safe to show and to send a credential to. Its errors never quote
// the URL, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	switch {
	case len(text) > MaxURLBytes:
		return nil, fmt.Errorf("it is longer than %d bytes; check what was pasted", MaxURLBytes)
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "https" && parsed.Scheme != "http":
		return nil, errors.New("it is not a web address; write it as https://host/path")
	case parsed.User != nil:
		return nil, errors.New("it holds a user name or password; remove them and give them separately")
	case parsed.RawQuery != "" || parsed.Fragment != "":
		return nil, errors.New("it has a part after ? or #, which may hold a secret; remove that part")
	case parsed.Scheme == "http" && !isLoopback(parsed.Hostname()):
		return nil, errors.New("plain http would expose credentials on the network; use https")
	}
	return parsed, nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// Client returns a copy of base, which may be nil, that has a timeout and follows no redirect.
func Client(base *http.Client) *http.Client {
	client := *cmp.Or(base, &http.Client{})
	client.Timeout = cmp.Or(client.Timeout, Timeout)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}
