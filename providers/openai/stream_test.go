package openai_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/schemas"
)

func TestCallsAreAssembled(t *testing.T) {
	const at0, at1 = `"index":0,`, `"index":1,`
	for _, c := range []struct {
		name   string
		pieces []string
		want   string
	}{
		{"interleaved by index", []string{piece(at0, "a", `{"n"`), piece(at1, "b", `{"n"`), piece(at0, "", `:1}`), piece(at1, "", `:2}`)}, `a {"n":1}; b {"n":2}`},
		{"interleaved by id", []string{piece(`"id":"x",`, "a", `{"n"`), piece(`"id":"y",`, "a", `{"n"`), piece(`"id":"x",`, "", `:1}`), piece(`"id":"y",`, "", `:2}`)}, `a {"n":1}; a {"n":2}`},
		{"one index, new ids", []string{piece(at0+`"id":"x",`, "a", ""), piece(at0+`"id":"y",`, "a", `{"n"`), piece(at0, "", `:2}`)}, `a {}; a {"n":2}`},
		{"one id, new indexes", []string{piece(at0+`"id":"x",`, "a", ""), piece(at1+`"id":"x",`, "a", "")}, `a {}; a {}`},
		{"one index and one id", []string{piece(at0+`"id":"x",`, "a", `{"n":1}`), piece(at0+`"id":"x",`, "a", `{"n":2}`)}, `a {"n":1}; a {"n":2}`},
		{"no index and no id", []string{piece("", "a", ""), piece("", "a", `{"n"`), piece("", "", `:2}`)}, `a {}; a {"n":2}`},
		{"name in every piece", []string{piece(at0+`"id":"x",`, "a", `{"n":`), piece(at0+`"id":"x",`, "a", `{}}`), piece(at0+`"id":"x",`, "a", "")}, `a {"n":{}}`},
		{"new id in every piece", []string{piece(at0+`"id":"x",`, "a", `{"n"`), piece(at0+`"id":"y",`, "", `:1}`)}, `a {"n":1}`},
		{"name after id", []string{`{"index":3,"id":"x"}`, piece(`"index":3,`, "a", " ")}, `a {}`},
		{"arguments as an object", []string{`{"index":0,"function":{"name":"a","arguments":{"n":1}}}`}, `a {"n":1}`},
		{"broken arguments and no name", []string{piece(at0+`"id":"x",`, "", `{"n`)}, ` {"n`},
		{"an empty piece", []string{piece(at0, "a", "{}"), `{"index":1}`}, `a {}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			var events []string
			for _, piece := range c.pieces {
				events = append(events, calls(piece))
			}
			f := newFake(t, replying(http.StatusOK, sse(events...)+sse(finish("stop"), done)))
			equal(t, "calls", show(generate(t, f.model(t, chatConfig), hello()).Calls), c.want)
		})
	}
}

func TestASignatureInItsOwnDeltaJoinsTheCall(t *testing.T) {
	call := calls(piece(`"index":0,`, "clock", "{}"))
	for name, stream := range map[string]string{
		"before":        sse(calls(`{"extra_content":`+signature+`}`), call),
		"another index": sse(call, calls(`{"index":1,"extra_content":`+signature+`}`)),
		"on the delta":  sse(call, delta(`"extra_content":`+signature)),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, replying(http.StatusOK, stream+sse(finish("stop"))))
			model := f.model(t, openai.Config{Model: "gemini-3-pro", BaseURL: "http://localhost/v1"})
			generate(t, model, planning(step(1, generate(t, model, hello()))...))
			sent := f.last().Messages[2].ToolCalls
			equal(t, "calls", len(sent), 1)
			equal(t, "signature", string(sent[0].ExtraContent), signature)
		})
	}
}

func TestWholeAnswers(t *testing.T) {
	for _, c := range []struct {
		name         string
		config       openai.Config
		stream, want string
	}{
		{"no usage and no end mark", chatConfig, sse(text("Hi"), finish("stop")), "Hi"},
		{"no last newline", chatConfig, sse(text("Hi")) + "data: " + finish("stop"), "Hi"},
		{"other framing", chatConfig, "\ufeffdata:" + text("Hi") + "\r\n\r\nid: 7\r\nretry: 5\r\ndata:\r\n\r\ndata:" + finish("STOP") + "\r\n\r\n", "Hi"},
		{"the word error", chatConfig, sse(text("error"), `{"error":null,"choices":[{"error":null,"finish_reason":"stop"}]}`, done), "error"},
		{"a refusal", chatConfig, sse(delta(`"refusal":"I cannot."`), finish("stop"), done), "I cannot."},
		{"nothing to say", chatConfig, sse(finish("stop"), done), ""},
		{"two messages", responsesConfig, sse(outputText(0, "One."), outputText(2, "Two."), completed()), "One.\n\nTwo."},
		{"no deltas", responsesConfig, sse(completed(responseItems[:2]...)), "Checking."},
		{"no final list", responsesConfig, sse(itemDone(responseItems[1]), completed()), "Checking."},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFake(t, replying(http.StatusOK, c.stream))
			equal(t, "text", generate(t, f.model(t, c.config), hello()).Text, c.want)
		})
	}
}

func TestFailuresInsideA200(t *testing.T) {
	begun, ended := sse(text("It is bo")), sse(finish("stop"), done)
	incomplete := func(reason string) string {
		return sse(outputText(0, "It is bo"), `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"`+reason+`"}}}`)
	}
	for _, c := range []struct {
		name   string
		config openai.Config
		stream string
		kind   agent.Failure
		phrase string
	}{
		{"end mark without a finish", chatConfig, begun + sse(done), agent.Transient, "before its answer was complete"},
		{"length", chatConfig, begun + sse(finish("length"), done), agent.Permanent, "MaxOutputTokens"},
		{"length, then stop", chatConfig, sse(calls(piece("", "book", "{}")), finish("length")) + ended, agent.Permanent, "output limit"},
		{"Mistral's full context", chatConfig, begun + sse(finish("model_length"), done), agent.Overflow, "no room"},
		{"content filter", chatConfig, begun + sse(finish("content_filter"), done), agent.Permanent, "content filter"},
		{"late content filter", chatConfig, begun + sse(finish("stop"), finish("content_filter"), done), agent.Permanent, "content filter"},
		{"finish reason error", chatConfig, begun + sse(finish("error"), done), agent.Transient, "Details: error"},
		{"unknown finish reason", chatConfig, begun + sse(finish("insufficient_system_resource"), done), agent.Transient, "insufficient_system_resource"},
		{"calls promised", chatConfig, begun + sse(finish("tool_calls"), done), agent.Transient, "sent no call"},
		{"malformed event", chatConfig, begun + sse(`{"choices":[{`) + ended, agent.Transient, "malformed"},
		{"error after a comment", chatConfig, ": wait\n\n" + sse(`{"error":{"code":402,"message":"No credits"}}`) + ended, agent.Permanent, "No credits"},
		{"error as a later key", chatConfig, begun + sse(`{"id":"c1","error":{"code":502,"message":"Upstream died"},"choices":[]}`) + ended, agent.Transient, "Upstream died"},
		{"error in a choice", chatConfig, begun + sse(`{"choices":[{"error":{"code":429,"message":"Busy"}}]}`) + ended, agent.Transient, "limiting the rate"},
		{"error after the finish", chatConfig, begun + sse(finish("stop"), `{"error":"Crashed"}`, done), agent.Transient, "Details: Crashed"},
		{"error field", chatConfig, `error: {"code":400,"type":"exceed_context_size_error","message":"Too big"}` + "\n\n" + ended, agent.Overflow, "Too big"},
		{"unwrapped error", chatConfig, sse(`{"object":"error","message":"Bad template","code":400}`) + ended, agent.Permanent, "Bad template"},
		{"bare error after events", chatConfig, begun + `{"error":{"message":"Runner stopped"}}`, agent.Transient, "Runner stopped"},
		{"only an error", chatConfig, "{\n  \"error\": {\n    \"type\": \"insufficient_quota\"\n  }\n}", agent.Permanent, "no quota"},
		{"a web page", chatConfig, "<html>\n<title>Sign in</title>", agent.Permanent, "not answer with an event stream"},
		{"incomplete", responsesConfig, incomplete("max_output_tokens"), agent.Permanent, "output limit"},
		{"filtered", responsesConfig, incomplete("content_filter"), agent.Permanent, "content filter"},
		{"incomplete item", responsesConfig, sse(completed(`{"type":"function_call","status":"incomplete","name":"book"}`)), agent.Transient, "before its answer"},
		{"failed", responsesConfig, sse(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"Oops"}}}`), agent.Transient, "Oops"},
		{"flat error event", responsesConfig, sse(`{"type":"error","code":"invalid_prompt","message":"Flagged"}`), agent.Permanent, "Flagged"},
		{"nested error event", responsesConfig, sse(`{"type":"error","error":{"code":"context_length_exceeded","message":"Too long"}}`), agent.Overflow, "Too long"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFake(t, replying(http.StatusOK, c.stream))
			_ = fail(t, f.model(t, c.config), hello(), c.kind, c.phrase)
		})
	}
}

func TestADroppedConnectionIsNoAnswer(t *testing.T) {
	f := newFake(t, replying(http.StatusOK, sse(text("Hi"), finish("stop")), "Content-Length", "9999"))
	_ = fail(t, f.model(t, chatConfig), hello(), agent.Transient, "before its answer was complete")
}

func TestEndlessStreamsEndAtANamedLimit(t *testing.T) {
	block := strings.Repeat("x", 32<<10)
	for _, c := range []struct {
		name            string
		config          openai.Config
		repeated, limit string
	}{
		{"text", chatConfig, sse(text(block)), "MaxAnswerBytes"},
		{"arguments", chatConfig, sse(calls(piece(`"index":0,`, "a", block))), "MaxAnswerBytes"},
		{"calls", chatConfig, sse(calls(piece("", "a", ""))), "MaxAnswerBytes"},
		{"Responses text", responsesConfig, sse(outputText(0, block)), "MaxAnswerBytes"},
		{"Responses arguments", responsesConfig, sse(`{"type":"response.function_call_arguments.delta","delta":"` + block + `"}`), "MaxAnswerBytes"},
		{"comments", chatConfig, ":" + block + "\n", "MaxStreamBytes"},
		{"one line", chatConfig, block, "MaxEventBytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFake(t, func(w http.ResponseWriter, _ *http.Request, _ received) {
				for sent := 0; sent < 2*openai.MaxStreamBytes; sent += len(c.repeated) {
					if _, err := io.WriteString(w, c.repeated); err != nil {
						return
					}
				}
			})
			_ = fail(t, f.model(t, c.config), hello(), agent.Permanent, c.limit)
		})
	}
}

func TestTheAnswerIsLimitedAsJSON(t *testing.T) {
	f := newFake(t, replying(http.StatusOK, sse(text(strings.Repeat("\n", schemas.MaxAnswerBytes-100)), finish("stop"))))
	_ = fail(t, f.model(t, chatConfig), hello(), agent.Permanent, "MaxAnswerBytes")
}

func TestReasoningIsKeptOnlyWhereItIsNeededAndFits(t *testing.T) {
	thought := func(bytes int) string { return delta(`"reasoning_content":"` + strings.Repeat("x", bytes) + `"`) }
	call := calls(piece("", "a", ""))
	for name, c := range map[string]struct {
		events []string
		kept   bool
	}{
		"with a call":         {[]string{thought(1000), call}, true},
		"without a call":      {[]string{thought(1000), text("Hi")}, false},
		"at the limit":        {[]string{thought(openai.MaxOpaqueBytes), call}, false},
		"over the limit":      {[]string{thought(openai.MaxOpaqueBytes), thought(1), call}, false},
		"with a large answer": {[]string{thought(1000), text(strings.Repeat("x", schemas.MaxAnswerBytes-500)), call}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, replying(http.StatusOK, sse(c.events...)+sse(finish("stop"))))
			equal(t, "kept", generate(t, f.model(t, chatConfig), hello()).Opaque != nil, c.kept)
		})
	}
}

// paced returns a model whose server writes each part a minute after the last and then stalls.
// It talks HTTP over a pipe, so that it runs on the fake clock of synctest.
func paced(t *testing.T, idle time.Duration, parts ...string) *openai.Model {
	t.Helper()
	dial := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		closed := make(chan struct{})
		go func() {
			_, _ = io.Copy(io.Discard, server)
			close(closed)
		}()
		go func() {
			for _, part := range parts {
				select {
				case <-time.After(time.Minute):
					_, _ = io.WriteString(server, part)
				case <-closed:
				}
			}
		}()
		return client, nil
	}
	client := &http.Client{Transport: &http.Transport{DialContext: dial}}
	model, err := openai.New(openai.Config{Model: "m", BaseURL: "http://127.0.0.1/v1", IdleTimeout: idle, HTTPClient: client})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

const opened = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"

func TestAStallEndsByTheIdleTimeout(t *testing.T) {
	const comment = ": keep-alive\n\n"
	for name, c := range map[string]struct {
		parts []string
		after time.Duration
	}{
		"before the headers": {nil, openai.DefaultIdleTimeout},
		"in the answer":      {[]string{opened, sse(text("Hi"))}, 2*time.Minute + openai.DefaultIdleTimeout},
		"inside an event":    {[]string{opened, `data: {"cho`}, time.Minute + openai.DefaultIdleTimeout},
		"with keep-alives":   {[]string{opened, comment, comment}, time.Minute + openai.DefaultIdleTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_ = fail(t, paced(t, 0, c.parts...), hello(), agent.Transient, "sent nothing for 3m0s")
				equal(t, "wait on the fake clock", time.Since(start), c.after)
			})
		})
	}
}

func TestASlowStreamAndASlowReaderAreNotIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := paced(t, 90*time.Second, opened, sse(text("a")), sse(text("b")), sse(text("c")), sse(finish("stop"), done))
		response, err := model.Generate(t.Context(), hello(), func(string) { <-time.After(time.Hour) })
		equal(t, "answer", fmt.Sprint(response.Text, err), "abc<nil>")
	})
}

func TestCancellingStopsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		start := time.Now()
		_, err := paced(t, 0, opened+sse(text("Hi")), sse(finish("stop"), done)).Generate(ctx, hello(), func(string) { cancel() })
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
		equal(t, "wait on the fake clock", time.Since(start), time.Minute)
	})
}

func BenchmarkThousandTokens(b *testing.B) {
	config := chatConfig
	config.HTTPClient = &http.Client{Transport: canned(strings.Repeat(sse(text("word ")), 1000) + sse(finish("stop"), usage, done))}
	model, err := openai.New(config)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := model.Generate(b.Context(), planning(), nil); err != nil {
			b.Fatal(err)
		}
	}
}
