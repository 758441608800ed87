package caldav

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
)

var errTooLarge = fmt.Errorf("the server's reply is larger than %d MiB; read a shorter window", MaxReplyBytes>>20)

var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
	http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

type request struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
	// discovering lets the request go to other hosts in the configured URL's domain.
	discovering bool
}

type reply struct {
	// url is where the reply came from, after any redirects.
	url    *url.URL
	status int
	body   []byte
}

// send follows redirects itself, since net/http would turn the method into GET. A reply that is
// not a success comes with a *statusError.
func (c *Calendar) send(ctx context.Context, r request) (reply, error) {
	vetted := origin(r.url)
	trusted := func(u *url.URL) bool { return origin(u) == vetted }
	if r.discovering {
		trusted = c.mayDiscover
	}
	for range maxRedirects + 1 {
		if !trusted(r.url) {
			return reply{}, untrusted(r.url)
		}
		answer, next, err := c.sendOnce(ctx, r)
		if next == nil {
			return answer, err
		}
		r.url = next
	}
	return reply{}, fmt.Errorf("the server redirects more than %d times; use the calendar's own URL", maxRedirects)
}

// sendOnce returns either a reply or the URL that a redirect names.
func (c *Calendar) sendOnce(ctx context.Context, r request) (reply, *url.URL, error) {
	r.url = withoutUser(r.url)
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(r.body))
	if err != nil {
		return reply{}, nil, err
	}
	outgoing.Header = r.header.Clone()
	if c.username != "" {
		outgoing.SetBasicAuth(c.username, c.password)
	}
	response, err := c.client.Do(outgoing)
	if err != nil {
		return reply{}, nil, fmt.Errorf("no answer from the calendar server; check its URL and the network: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if next, err := response.Location(); err == nil && slices.Contains(redirectStatuses, response.StatusCode) {
		return reply{}, next, nil
	}
	answer, err := readReply(r, response)
	return answer, nil, err
}

func readReply(r request, response *http.Response) (reply, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
	answer := reply{url: r.url, status: response.StatusCode, body: body}
	switch {
	case answer.status >= http.StatusMultipleChoices:
		return answer, &statusError{method: r.method, status: answer.status}
	case err != nil:
		return reply{}, fmt.Errorf("the calendar server's reply broke off; try again: %w", err)
	case len(body) > MaxReplyBytes:
		return reply{}, errTooLarge
	}
	return answer, nil
}

func withoutUser(u *url.URL) *url.URL {
	bare := *u
	bare.User = nil
	return &bare
}
