package googlecalendar

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/oauth2"

	"github.com/assent/assent/internal/remote"
)

// bearer adds the token to requests. Unlike oauth2.Transport, it stops waiting for a token when
// the request's context ends, and keeps the token source's words out of its errors.
type bearer struct {
	tokens oauth2.TokenSource
	base   http.RoundTripper
}

func authorized(base *http.Client, tokens oauth2.TokenSource) *http.Client {
	client := remote.Client(base)
	client.Transport = bearer{oauth2.ReuseTokenSource(nil, tokens), cmp.Or(client.Transport, http.DefaultTransport)}
	return client
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	token, err := b.token(request.Context())
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	token.SetAuthHeader(request)
	response, err := b.base.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, MaxReplyBytes)
	}
	return response, err
}

func (b bearer) token(ctx context.Context) (*oauth2.Token, error) {
	var token *oauth2.Token
	done := make(chan error, 1)
	go func() {
		var err error
		token, err = b.tokens.Token()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-done:
		if err != nil {
			return nil, tokenFailure(err)
		}
		return token, nil
	}
}
