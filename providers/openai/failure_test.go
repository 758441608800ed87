package openai_test

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openai"
)

func wrapped(kind, code, message string) string {
	return `{"error":{"message":` + quote(message) + `,"type":"` + kind + `","param":null,"code":"` + code + `"}}`
}

func geminiQuota(id string) string {
	return `[{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED",
		"details":[{"violations":[{"quotaId":"` + id + `"}]},{"retryDelay": "17s"}]}}]`
}

func TestRefusalsAreClassifiedAfterOneAttempt(t *testing.T) {
	for _, c := range []struct {
		name   string
		status int
		body   string
		kind   agent.Failure
		phrase string
	}{
		{"bad key", 401, wrapped("invalid_request_error", "invalid_api_key", "Incorrect key"), agent.Permanent, "Set a valid key"},
		{"Gemini bad key", 400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, agent.Permanent, "Set a valid key"},
		{"forbidden", 403, `{"detail":"Not for you"}`, agent.Permanent, "may use this model. Details: Not for you"},
		{"unknown model", 404, `{"error":"model not found, try pulling it"}`, agent.Permanent, "Details: model not found, try pulling it"},
		{"no quota", 429, wrapped("insufficient_quota", "", "Check billing"), agent.Permanent, "Add credit"},
		{"spending limit", 429, wrapped("", "project_spend_limit_exceeded", "Limit"), agent.Permanent, "Add credit"},
		{"OpenRouter no credit", 402, `{"error":{"code":402,"message":"Insufficient credits"}}`, agent.Permanent, "Add credit"},
		{"Gemini per day", 429, geminiQuota("GenerateRequestsPerDayPerProjectPerModel"), agent.Permanent, "daily quota"},
		{"Gemini per minute", 429, geminiQuota("GenerateRequestsPerMinutePerProjectPerModel"), agent.Transient, "limiting the rate"},
		{"rate limit", 429, wrapped("tokens", "rate_limit_exceeded", "Slow"), agent.Transient, "limiting the rate"},
		{"timeout", 408, "", agent.Transient, "status 408"},
		{"conflict", 409, "", agent.Transient, "status 409"},
		{"gateway", 502, "<html>\n<h1>Bad Gateway</h1>", agent.Transient, "<html> <h1>Bad Gateway"},
		{"llama.cpp loading", 503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, agent.Transient, "Loading model"},
		{"OpenAI overflow", 400, wrapped("invalid_request_error", "context_length_exceeded", "Too long"), agent.Overflow, "larger context"},
		{"vLLM overflow", 400, `{"object":"error","message":"This model's maximum context length is 4096 tokens.","code":400}`, agent.Overflow, "4096"},
		{"llama.cpp overflow", 500, `{"error":{"code":500,"message":"Too big","type":"exceed_context_size_error"}}`, agent.Overflow, "no room"},
		{"Gemini overflow", 400, `[{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}]`, agent.Overflow, "no room"},
		{"overflow behind OpenRouter", 400, `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, agent.Overflow, "too long"},
		{"body too large", 413, "", agent.Overflow, "no room"},
		{"over a minute's tokens", 429, wrapped("tokens", "rate_limit_exceeded", "Request too large for gpt-4.1"), agent.Overflow, "no room"},
		{"Azure filter", 400, wrapped("", "content_filter", "Filtered"), agent.Permanent, "Rephrase"},
		{"Mistral validation", 422, `{"object":"error","message":{"detail":[{"msg":"Extra inputs"}]},"code":null}`, agent.Permanent, "Extra inputs"},
		{"too many tools", 400, wrapped("invalid_request_error", "array_above_max_length", "Invalid 'tools': array too long"), agent.Permanent, "array too long"},
		{"vLLM without tools", 400, `{"error":{"message":"auto tool choice requires --enable-auto-tool-choice"}}`, agent.Permanent, "tool calling on"},
		{"llama.cpp without tools", 500, `{"error":{"code":500,"message":"tools param requires --jinja flag"}}`, agent.Permanent, "--jinja"},
		{"echo of the weather", 400, `{"detail":"Bad message: what is the temperature?"}`, agent.Permanent, "refused the request"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for _, config := range []openai.Config{chatConfig, responsesConfig} {
				f := newFake(t, replying(c.status, c.body))
				_ = fail(t, f.model(t, config), hello(), c.kind, c.phrase)
				equal(t, "attempts", len(f.all()), 1)
			}
		})
	}
}

func TestTheMessageNamesTheCauseAndTheFix(t *testing.T) {
	f := newFake(t, replying(401, wrapped("", "", "Wrong\x1b key:\n"+key)))
	equal(t, "message", fail(t, f.model(t, chatConfig), hello(), agent.Permanent, "").Error(),
		"The model gpt-4.1 at api.openai.com did not accept the API key (status 401). Set a valid key for this server. Details: Wrong key: [redacted]")
}

func TestTheServerMayDecideOnRetrying(t *testing.T) {
	_ = fail(t, newFake(t, replying(500, "", "X-Should-Retry", "false")).model(t, chatConfig), hello(), agent.Permanent, "status 500")
	_ = fail(t, newFake(t, replying(400, "", "X-Should-Retry", "true")).model(t, chatConfig), hello(), agent.Transient, "status 400")
}

func TestRetryAfter(t *testing.T) {
	for name, c := range map[string]struct {
		reply handler
		want  time.Duration
	}{
		"seconds":      {replying(429, "", "Retry-After", "7"), 7 * time.Second},
		"milliseconds": {replying(429, "", "Retry-After", "7", "Retry-After-Ms", "6500"), 6500 * time.Millisecond},
		"date":         {replying(503, "", "Date", "Sat, 18 Jul 2026 09:00:00 GMT", "Retry-After", "Sat, 18 Jul 2026 09:00:40 GMT"), 40 * time.Second},
		"past date":    {replying(503, "", "Retry-After", "Sat, 01 Jan 2000 09:00:00 GMT"), 0},
		"negative":     {replying(429, "", "Retry-After", "-3"), 0},
		"not a number": {replying(429, "", "Retry-After", "NaN"), 0},
		"enormous":     {replying(429, "", "Retry-After", "1e30"), 24 * time.Hour},
		"Gemini":       {replying(429, geminiQuota("PerMinute")), 17 * time.Second},
		"in a stream":  {replying(200, sse(wrapped("tokens", "rate_limit_exceeded", "Please try again in 1m2.5s."))), 62500 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, "wait", fail(t, newFake(t, c.reply).model(t, chatConfig), hello(), agent.Transient, "").RetryAfter, c.want)
		})
	}
}

// unreachable is a transport that never connects.
type unreachable struct{}

func (unreachable) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("connection refused")
}

func TestNoErrorHoldsACredential(t *testing.T) {
	echoes := map[string]func(seen string) handler{
		"in a refusal": func(seen string) handler { return replying(401, wrapped("", "", seen)) },
		"in a page":    func(seen string) handler { return replying(200, "<p>"+seen) },
		"in a stream":  func(seen string) handler { return replying(200, sse(wrapped("", "", seen))) },
		"as a reason":  func(seen string) handler { return replying(200, sse(finish(seen))) },
		"in a redirect": func(seen string) handler {
			return replying(307, "", "Location", "/"+strings.Fields(seen)[1]+"?t=TOKEN")
		},
		"where it is cut":  func(seen string) handler { return replying(500, strings.Repeat(".", 575)+seen) },
		"with stars in it": func(string) handler { return replying(401, wrapped("", "", "Incorrect key: sk-test-***cdef.")) },
	}
	for _, config := range []openai.Config{
		{Model: "m", BaseURL: "http://localhost/v1?token=TOKEN%2Fone", APIKey: key},
		{Model: "m", BaseURL: "http://alice:hunter2@localhost/v1?token=TOKEN%2Fone"},
	} {
		check := func(name string, model *openai.Model) {
			_, err := model.Generate(t.Context(), hello(), nil)
			if err == nil {
				t.Fatalf("%s: no error", name)
			}
			for ; err != nil; err = errors.Unwrap(err) {
				for _, secret := range []string{"sk-test", "cdef", "TOKEN", "alice", "hunter2", "YWxpY2U6"} {
					equal(t, name+": "+err.Error()+" holds "+secret, strings.Contains(err.Error(), secret), false)
				}
			}
		}
		for name, echo := range echoes {
			check(name, newFake(t, func(w http.ResponseWriter, r *http.Request, body received) {
				user, password, _ := r.BasicAuth()
				echo(strings.Join([]string{r.Header.Get("Authorization"), user, password, body.url, r.URL.Query().Get("token")}, " "))(w, r, body)
			}).model(t, config))
		}
		config.HTTPClient = &http.Client{Transport: unreachable{}}
		model, err := openai.New(config)
		if err != nil {
			t.Fatal(err)
		}
		check("unreachable", model)
		_ = fail(t, model, hello(), agent.Transient, "that the server is running. Details: connection refused")
	}
}

func TestAShortKeyIsHiddenOnlyAsAWord(t *testing.T) {
	f := newFake(t, replying(401, "The key x has expired"))
	_ = fail(t, f.model(t, openai.Config{Model: "m", BaseURL: "http://localhost/v1", APIKey: "x"}), hello(), agent.Permanent, "The key [redacted] has expired")
}

func TestNoRedirectIsFollowed(t *testing.T) {
	for _, status := range []int{301, 302, 307, 308} {
		f := newFake(t, replying(status, "", "Location", "https://elsewhere.localhost/v1"))
		_ = fail(t, f.model(t, chatConfig), hello(), agent.Permanent, "Location: https://elsewhere.localhost/v1")
		equal(t, "requests", len(f.all()), 1)
	}
}

func TestAnUntrustedCertificateIsPermanent(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	model, err := openai.New(openai.Config{Model: "m", BaseURL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	_ = fail(t, model, hello(), agent.Permanent, "could not be reached securely")
}

func TestARequestThatCannotBeMadeIsPermanent(t *testing.T) {
	f := newFake(t, greeting)
	model := f.model(t, openai.Config{Model: "gpt-6-astra", APIKey: key, API: openai.APIChat})
	_ = fail(t, model, planning(), agent.Permanent, "requires the Responses API")
	equal(t, "requests", len(f.all()), 0)
}

// hiddenReasoner is a deployment of a recent reasoning model, under a name that does not say so.
func hiddenReasoner(w http.ResponseWriter, r *http.Request, body received) {
	reply := greeting
	switch {
	case body.Temperature != nil:
		reply = replying(400, wrapped("invalid_request_error", "unsupported_value", "Unsupported value: 'temperature' does not support 0 with this model."))
	case body.Input == nil:
		reply = replying(400, wrapped("invalid_request_error", "", "Function tools are not supported here. Please use /v1/responses instead."))
	}
	reply(w, r, body)
}

func TestARefusedDefaultIsDroppedForTheNextAttempt(t *testing.T) {
	f := newFake(t, hiddenReasoner)
	model := f.model(t, openai.Config{Model: "prod", BaseURL: "https://acme.openai.azure.com", APIKey: key})
	_ = fail(t, model, planning(), agent.Transient, "sends none")
	_ = fail(t, model, planning(), agent.Transient, "Responses API")
	equal(t, "text", generate(t, model, planning()).Text, "Hello")
	equal(t, "requests", len(f.all()), 3)
}

func TestARefusedSettingIsPermanent(t *testing.T) {
	f := newFake(t, hiddenReasoner)
	_ = fail(t, f.model(t, openai.Config{Model: "prod", APIKey: key, Temperature: new(float32)}), planning(), agent.Permanent, "'temperature'")
	_ = fail(t, f.model(t, openai.Config{Model: "o3", APIKey: key, API: openai.APIChat}), planning(), agent.Permanent, "/v1/responses")
	_ = fail(t, f.model(t, openai.Config{Model: "o3", BaseURL: "http://localhost/v1"}), planning(), agent.Permanent, "/v1/responses")
}
