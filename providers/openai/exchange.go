package openai

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	sdk "github.com/sashabaranov/go-openai"
)

var errIdle = errors.New("idle timeout")

// exchange is one HTTP request and its response. It is go-openai's HTTP client, which lets it
// send the fields that go-openai cannot, and see the headers and errors that go-openai loses.
type exchange struct {
	model  *Model
	ctx    context.Context
	cancel context.CancelCauseFunc
	idle   idleTimer
	// body, if set, is sent in place of the one that go-openai made.
	body     []byte
	sent     bool
	response *http.Response
}

// idleTimer ends an exchange that waits too long for the server.
type idleTimer struct {
	timer   *time.Timer
	timeout time.Duration
}

func (t idleTimer) start() { t.timer.Reset(t.timeout) }
func (t idleTimer) stop()  { t.timer.Stop() }

func (m *Model) newExchange(ctx context.Context) *exchange {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(m.config.IdleTimeout, func() { cancel(errIdle) })
	return &exchange{model: m, ctx: ctx, cancel: cancel, idle: idleTimer{timer: timer, timeout: m.config.IdleTimeout}}
}

// close also closes any stream that was opened.
func (e *exchange) close() {
	e.idle.stop()
	if e.response != nil {
		_ = e.response.Body.Close() // The outcome is already known.
	}
	e.cancel(nil)
}

func (e *exchange) client() *sdk.Client {
	config := sdk.DefaultConfig(e.model.config.APIKey)
	config.BaseURL, config.HTTPClient = e.model.endpoint.base.String(), e
	return sdk.NewClientWithConfig(config)
}

func (e *exchange) openChat(request chatRequest) (stream *sdk.ChatCompletionStream, err error) {
	if e.body, err = json.Marshal(request); err != nil {
		return nil, err
	}
	return e.client().CreateChatCompletionStream(e.ctx, request.ChatCompletionRequest)
}

func (e *exchange) openResponses(request sdk.CreateResponseRequest) (*sdk.ResponseStream, error) {
	return e.client().CreateResponseStream(e.ctx, request)
}

// Do implements [sdk.HTTPDoer]. It returns a response only for a stream that has opened.
func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	e.sent = true
	e.complete(request)
	response, err := e.model.client.Do(request)
	if err != nil {
		return nil, err
	}
	e.response = response
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, refusal(response)
	}
	opened := *response
	opened.Body = io.NopCloser(newEventFilter(response.Body, e.idle))
	return &opened, nil
}

func (e *exchange) complete(request *http.Request) {
	request.URL.RawQuery = e.model.endpoint.query
	if user := e.model.endpoint.user; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if e.body != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(e.body)), int64(len(e.body))
	}
}

func refusal(response *http.Response) *failure {
	if response.StatusCode < http.StatusBadRequest {
		f := permanent("answered with a redirect, which is not followed because it could take the key elsewhere", "Set the base URL to the final address.")
		if target, err := response.Location(); err == nil {
			f.quote = "Location: " + (&url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}).String()
		}
		return f
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBodyBytes)) // The status says enough without it.
	return readComplaint(body).failure(response.StatusCode, response.Header)
}

// diagnose explains any error of the exchange.
func (e *exchange) diagnose(err error) *failure {
	known, isKnown := errors.AsType[*failure](err)
	if isKnown && known.status != 0 {
		return known
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // The wrapper repeats the URL with its query.
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(context.Cause(e.ctx), errIdle):
		return transient(fmt.Sprintf("sent nothing for %s", e.idle.timeout), "Try again, or raise IdleTimeout if the model is slow.")
	case isKnown:
		return known
	case !e.sent:
		return permanent("cannot take this request", "Check the tools, the API and the reasoning effort.").quoting(err.Error())
	case untrusted || errors.Is(err, http.ErrSchemeMismatch):
		return permanent("could not be reached securely", "Check the base URL and the server's certificate.").quoting(err.Error())
	case e.response == nil:
		return transient("could not be reached", "Check the base URL, and that the server is running.").quoting(err.Error())
	default:
		return cutShort().quoting(err.Error())
	}
}
