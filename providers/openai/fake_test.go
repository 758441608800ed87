package openai_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/schemas"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const key = "sk-test-0123456789abcdef"

// received is a request as a fake server saw it.
type received struct {
	url    string
	header http.Header
	raw    []byte

	Model               string                  `json:"model"`
	Stream              bool                    `json:"stream"`
	StreamOptions       map[string]bool         `json:"stream_options"`
	Temperature         *float64                `json:"temperature"`
	MaxTokens           int                     `json:"max_tokens"`
	MaxCompletionTokens int                     `json:"max_completion_tokens"`
	MaxOutputTokens     int                     `json:"max_output_tokens"`
	ReasoningEffort     string                  `json:"reasoning_effort"`
	Reasoning           struct{ Effort string } `json:"reasoning"`
	Store               *bool                   `json:"store"`
	Include             []string                `json:"include"`
	Instructions        string                  `json:"instructions"`
	Messages            []wireMessage           `json:"messages"`
	Input               []wireItem              `json:"input"`
	Tools               []wireTool              `json:"tools"`
}

type wireMessage struct {
	Role             string          `json:"role"`
	Content          json.RawMessage `json:"content"`
	ToolCallID       string          `json:"tool_call_id"`
	ReasoningContent string          `json:"reasoning_content"`
	Reasoning        string          `json:"reasoning"`
	ReasoningDetails json.RawMessage `json:"reasoning_details"`
	ToolCalls        []struct {
		ID, Type     string
		Function     struct{ Name, Arguments string }
		ExtraContent json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

type wireItem struct {
	ID, Type, Role, Content, Phase, Name, Arguments string

	CallID           string `json:"call_id"`
	EncryptedContent string `json:"encrypted_content"`
	Output           *string
	Summary          json.RawMessage
}

type wireFunction struct {
	Name, Description string
	Strict            *bool
	Parameters        json.RawMessage
}

// wireTool has its function inline in Responses, and nested in Chat Completions.
type wireTool struct {
	Type     string
	Function *wireFunction
	wireFunction
}

func (t wireTool) function() wireFunction {
	if t.Function != nil {
		return *t.Function
	}
	return t.wireFunction
}

type handler func(w http.ResponseWriter, r *http.Request, body received)

// fake is a local server, and a transport that takes every request to it whatever the host.
type fake struct {
	server *httptest.Server

	mu       sync.Mutex
	requests []received
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	local := r.Clone(r.Context())
	local.Header.Set("X-Meant-For", r.URL.String())
	local.URL.Scheme, local.URL.Host = "http", f.server.Listener.Addr().String()
	response, err := f.server.Client().Transport.RoundTrip(local)
	if err == nil {
		response.Request = r
	}
	return response, err
}

func (f *fake) all() []received {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

func (f *fake) last() received { return f.all()[len(f.all())-1] }

func newFake(t testing.TB, handle handler) *fake {
	t.Helper()
	f := &fake{}
	f.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		raw, _ := io.ReadAll(r.Body)
		body := received{url: r.Header.Get("X-Meant-For"), header: r.Header, raw: raw}
		decoder := json.NewDecoder(strings.NewReader(string(raw)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&body); err != nil {
			t.Errorf("the request does not fit the protocol: %v\n%s", err, raw)
		}
		f.mu.Lock()
		f.requests = append(f.requests, body)
		f.mu.Unlock()
		handle(w, r, body)
	}))
	t.Cleanup(f.server.Close)
	return f
}

func (f *fake) model(t testing.TB, config openai.Config) *openai.Model {
	t.Helper()
	config.HTTPClient = &http.Client{Transport: f}
	model, err := openai.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// The configs of one model for each protocol.
var (
	chatConfig      = openai.Config{Model: "gpt-4.1", APIKey: key}
	responsesConfig = openai.Config{Model: "gpt-6-astra", APIKey: key}
)

// replying answers every request alike. Headers are pairs of name and value.
func replying(status int, body string, headers ...string) handler {
	return func(w http.ResponseWriter, _ *http.Request, _ received) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// greeting answers "Hello" in the request's protocol.
func greeting(w http.ResponseWriter, _ *http.Request, body received) {
	if body.Input != nil {
		_, _ = io.WriteString(w, sse(outputText(0, "Hello"), completed()))
		return
	}
	_, _ = io.WriteString(w, sse(text("Hello"), finish("stop"), done))
}

const done = "[DONE]"

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func quote(s string) string {
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func delta(fields string) string {
	return `{"id":"c1","object":"chat.completion.chunk","choices":[{"index":0,"delta":{` + fields + `},"finish_reason":null}],"usage":null}`
}

func text(s string) string { return delta(`"content":` + quote(s)) }

func calls(deltas ...string) string { return delta(`"tool_calls":[` + strings.Join(deltas, ",") + `]`) }

// piece is a call's delta. Head holds its index and id, if any, each with a trailing comma.
func piece(head, name, arguments string) string {
	return fmt.Sprintf(`{%s"type":"function","function":{"name":%s,"arguments":%s}}`, head, quote(name), quote(arguments))
}

func finish(reason string) string {
	return `{"choices":[{"index":0,"delta":{},"finish_reason":` + quote(reason) + `}]}`
}

func outputText(place int, s string) string {
	return fmt.Sprintf(`{"type":"response.output_text.delta","output_index":%d,"delta":%s}`, place, quote(s))
}

func completed(items ...string) string {
	return `{"type":"response.completed","response":{"status":"completed","error":null,"incomplete_details":null,"output":[` + strings.Join(items, ",") +
		`],"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":64},"output_tokens":30,"total_tokens":130}}}`
}

func user(text string) schemas.Message { return schemas.Message{Role: schemas.RoleUser, Text: text} }

func hello() agent.Request { return agent.Request{Messages: []schemas.Message{user("Hello")}} }

// step returns an answer and the results of its calls, with ids as assent assigns them.
func step(number int, response agent.Response) []schemas.Message {
	messages := []schemas.Message{{Role: schemas.RoleAssistant, Text: response.Text, Opaque: response.Opaque}}
	for i, call := range response.Calls {
		call.ID = fmt.Sprintf("%d.%d", number, i)
		messages[0].Calls = append(messages[0].Calls, call)
		messages = append(messages, schemas.Message{Role: schemas.RoleTool, CallID: call.ID, Tool: call.Tool, Text: `{"for":"` + call.ID + `"}`})
	}
	return messages
}

// generate also checks that the streamed text is the answer's.
func generate(t *testing.T, model agent.Model, request agent.Request) agent.Response {
	t.Helper()
	var streamed strings.Builder
	response, err := model.Generate(t.Context(), request, func(piece string) { streamed.WriteString(piece) })
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "streamed text", streamed.String(), response.Text)
	return response
}

// fail checks the kind and a phrase of a failure, and that no part of an answer comes with it.
func fail(t *testing.T, model agent.Model, request agent.Request, kind agent.Failure, phrase string) *agent.ModelError {
	t.Helper()
	response, err := model.Generate(t.Context(), request, nil)
	failure, ok := errors.AsType[*agent.ModelError](err)
	if !ok {
		t.Fatalf("got %.200v and error %v, want a ModelError", response.Text, err)
	}
	if failure.Kind != kind || !strings.Contains(failure.Error(), phrase) {
		t.Errorf("got kind %d: %v\nwant kind %d with %q", failure.Kind, failure, kind, phrase)
	}
	if response.Text != "" || response.Calls != nil {
		t.Errorf("a failure came with the answer %+v", response)
	}
	return failure
}

// show lists calls as "tool arguments; tool arguments".
func show(calls []schemas.Call) string {
	var shown []string
	for _, call := range calls {
		shown = append(shown, call.Tool+" "+call.Arguments)
	}
	return strings.Join(shown, "; ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
