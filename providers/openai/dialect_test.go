package openai_test

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openai"
	"github.com/assent/assent/schemas"
)

const (
	signature = `{"google":{"thought_signature":"c2lnbmVk+/=="}}`
	encrypted = "gAAAAAB-encrypted"
	city      = `{"city":"Zürich"}`
	usage     = `{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":30,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":64}}}`
)

// server is one server's dialect. Each says the same in its own way: the text "Checking." and
// the calls forecast(city) and clock(), for 100 tokens in, 64 of them cached, and 30 out.
type server struct {
	name   string
	config openai.Config
	url    string
	rules  []rule
	stream string
	// echoes is what the next request must hand back.
	echoes []string
	// limitField is the name under which the server obeys an output limit.
	limitField string
	strict     bool
	reasoner   bool
}

var openAICalls = []string{
	delta(`"role":"assistant","content":"","refusal":null`), text("Check"), text("ing."),
	calls(piece(`"index":0,"id":"call_a",`, "forecast", "")),
	calls(`{"index":0,"function":{"arguments":"{\"city\":"}}`),
	calls(`{"index":0,"function":{"arguments":"\"Zürich\"}"}}`),
	calls(piece(`"index":1,"id":"call_b",`, "clock", "")),
	finish("tool_calls"),
}

var responseItems = []string{
	`{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"` + encrypted + `"}`,
	`{"type":"message","id":"msg_1","status":"completed","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Checking.","annotations":[]}]}`,
	`{"type":"function_call","id":"fc_1","status":"completed","call_id":"call_a","name":"forecast","arguments":` + quote(city) + `}`,
	`{"type":"function_call","id":"fc_2","status":"completed","call_id":"call_b","name":"clock","arguments":""}`,
}

func itemDone(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }

var responsesStream = "event: response.created\n" + sse(
	`{"type":"response.created","response":{"status":"in_progress","error":null,"output":[],"usage":null}}`,
	itemDone(responseItems[0]), outputText(1, "Check"), outputText(1, "ing."), itemDone(responseItems[1]),
	`{"type":"response.function_call_arguments.delta","output_index":2,"delta":`+quote(city)+`}`,
	itemDone(responseItems[2]), itemDone(responseItems[3]),
) + "event: response.completed\n" + sse(completed(responseItems...))

var servers = []server{
	{
		name: "OpenAI", config: chatConfig, url: "https://api.openai.com/v1/chat/completions",
		rules:      []rule{strictSchemasHold, noReasoningFields},
		stream:     sse(openAICalls...) + sse(usage, done),
		limitField: "max_completion_tokens", strict: true,
	},
	{
		name: "OpenAI o-series", config: openai.Config{Model: "o4-mini", APIKey: key}, url: "https://api.openai.com/v1/chat/completions",
		rules:      []rule{strictSchemasHold, noReasoningFields, noSampling},
		stream:     sse(openAICalls...) + sse(usage, done),
		limitField: "max_completion_tokens", strict: true, reasoner: true,
	},
	{
		name: "OpenAI Responses", config: responsesConfig, url: "https://api.openai.com/v1/responses",
		rules:      []rule{strictSchemasHold, statelessItems, noSampling},
		stream:     responsesStream,
		echoes:     []string{`"encrypted_content":"` + encrypted + `"`, `"phase":"commentary"`},
		limitField: "max_output_tokens", strict: true, reasoner: true,
	},
	{
		name: "Azure", config: openai.Config{Model: "prod", BaseURL: "https://acme.openai.azure.com/", APIKey: key},
		url:   "https://acme.openai.azure.com/openai/v1/chat/completions",
		rules: []rule{strictSchemasHold, noReasoningFields},
		stream: sse(`{"id":"","choices":[],"prompt_filter_results":[{"prompt_index":0,"content_filter_results":{}}]}`) + sse(openAICalls...) +
			sse(`{"choices":[{"index":0,"finish_reason":null,"content_filter_results":{"hate":{"filtered":false,"severity":"safe"}}}]}`, usage, done),
		limitField: "max_completion_tokens", strict: true,
	},
	{
		name: "Azure Responses", config: openai.Config{Model: "gpt-5.6", BaseURL: "https://acme.cognitiveservices.azure.com/openai/v1/", APIKey: key},
		url:        "https://acme.cognitiveservices.azure.com/openai/v1/responses",
		rules:      []rule{strictSchemasHold, statelessItems, noSampling},
		stream:     responsesStream,
		echoes:     []string{`"encrypted_content":"` + encrypted + `"`},
		limitField: "max_output_tokens", strict: true, reasoner: true,
	},
	{
		name: "Ollama", config: openai.Config{Model: "qwen3", BaseURL: "http://localhost:11434"}, url: "http://localhost:11434/v1/chat/completions",
		rules: []rule{parsableArguments},
		stream: sse(delta(`"content":"","reasoning":"Rain "`), delta(`"content":"","reasoning":"first."`), text("Checking."),
			calls(piece(`"id":"call_a","index":0,`, "forecast", city), piece(`"id":"call_b","index":0,`, "clock", "{}")),
			finish("tool_calls"), usage, done),
		echoes: []string{`"reasoning":"Rain first."`},
	},
	{
		name: "vLLM", config: openai.Config{Model: "moonshotai/Kimi-K2", BaseURL: "http://localhost:8000/v1", Server: openai.ServerVLLM},
		url:   "http://localhost:8000/v1/chat/completions",
		rules: []rule{parsableArguments, rolesAlternate, strictSchemasHold},
		stream: sse(delta(`"reasoning":"Rain first."`), text("Checking."),
			calls(piece(`"id":"forecast:0","index":0,`, "forecast", "")), calls(piece(`"id":"clock:1","index":1,`, "clock", "")),
			calls(`{"id":null,"type":null,"index":0,"function":{"name":null,"arguments":`+quote(city)+`}}`),
			finish("tool_calls"), usage, done),
		echoes: []string{`"reasoning":"Rain first."`}, strict: true,
	},
	{
		name: "llama.cpp", config: openai.Config{Model: "gemma", BaseURL: "http://localhost:8080/v1"}, url: "http://localhost:8080/v1/chat/completions",
		rules:  []rule{parsableArguments, rolesAlternate, noEmptyAssistant},
		stream: sse(delta(`"role":"assistant","content":null`), delta(`"reasoning_content":"Rain first."`)) + sse(openAICalls...) + sse(usage, done),
		echoes: []string{`"reasoning_content":"Rain first."`},
	},
	{
		name: "OpenRouter", config: openai.Config{Model: "google/gemini-3-pro", BaseURL: "https://openrouter.ai/api/v1", APIKey: key},
		url:   "https://openrouter.ai/api/v1/chat/completions",
		rules: []rule{rolesAlternate, noEmptyText},
		stream: strings.Repeat(": OPENROUTER PROCESSING\n\n", 400) + sse(
			delta(`"reasoning":"Rain ","reasoning_details":[{"type":"reasoning.text","text":"Rain ","format":"f1","index":0}]`),
			delta(`"reasoning":"first.","reasoning_details":[{"type":"reasoning.text","text":"first.","format":"f1","index":0}]`),
			delta(`"reasoning":null,"reasoning_details":[{"type":"reasoning.text","signature":"s1","format":"f1","index":0}]`),
			delta(`"reasoning_details":[{"type":"reasoning.encrypted","id":"call_a","data":"ZGF0YQ==","format":"f1","index":0}]`),
		) + sse(openAICalls...) + sse(finish("stop"), usage, done),
		echoes: []string{
			`"reasoning_details":[{"type":"reasoning.text","format":"f1","index":0,"text":"Rain first.","signature":"s1"},` +
				`{"type":"reasoning.encrypted","id":"call_a","format":"f1","index":0,"data":"ZGF0YQ=="}]`,
			`"tool_call_id":"call_a"`,
		},
	},
	{
		name: "Gemini", config: openai.Config{Model: "gemini-3-pro", BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai/", APIKey: key},
		url:   "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
		rules: []rule{signedCalls, parsableArguments, noEmptyText},
		stream: sse(text("Checking."), calls(piece(`"id":"",`, "forecast", city)), calls(`{"extra_content":`+signature+`}`), calls(piece(`"id":"",`, "clock", "{}")),
			`{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{"prompt_tokens":100,"completion_tokens":12,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":64}}}`, done),
		echoes: []string{`"extra_content":` + signature},
	},
	{
		name: "DeepSeek", config: openai.Config{Model: "deepseek-v4-pro", BaseURL: "https://api.deepseek.com", APIKey: key}, url: "https://api.deepseek.com/chat/completions",
		rules: []rule{reasoningPassedBack, noEmptyAssistant},
		stream: ": keep-alive\n\n" + sse(delta(`"content":null,"reasoning_content":"Rain "`), delta(`"content":null,"reasoning_content":"first."`)) + sse(openAICalls...) +
			sse(`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":30,"total_tokens":130,"prompt_cache_hit_tokens":64,"prompt_cache_miss_tokens":36}}`, done),
		echoes: []string{`"reasoning_content":"Rain first."`},
	},
	{
		name: "Mistral", config: openai.Config{Model: "magistral-medium", BaseURL: "https://api.mistral.ai/v1", APIKey: key}, url: "https://api.mistral.ai/v1/chat/completions",
		rules: []rule{nineCharacterIDs, rolesAlternate, noEmptyAssistant, noReasoningFields, noMistralExtras},
		stream: sse(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"Rain first."}]},{"type":"text","text":"Check"}]`), text("ing."),
			`{"choices":[{"index":0,"delta":{"content":"","tool_calls":[`+piece(`"id":"Ab3dE6gH9","index":0,`, "forecast", city)+","+piece(`"id":"Zy8xW5vU2","index":1,`, "clock", "{}")+
				`]},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":100,"completion_tokens":30,"total_tokens":130,"prompt_tokens_details":{"cached_tokens":64}}}`, done),
	},
}

func (s server) refusal(r received) (int, string) {
	if r.url != s.url || r.Model != s.config.Model {
		return http.StatusNotFound, "nothing at " + r.url
	}
	if s.config.APIKey != "" && r.header.Get("Authorization") != "Bearer "+s.config.APIKey {
		return http.StatusUnauthorized, "bad key"
	}
	for _, rule := range slices.Concat(everyServer, s.rules) {
		if why := rule(r); why != "" {
			return http.StatusBadRequest, why
		}
	}
	return http.StatusOK, ""
}

func (s server) start(t *testing.T) (*fake, *openai.Model) {
	t.Helper()
	f := newFake(t, func(w http.ResponseWriter, r *http.Request, body received) {
		if status, why := s.refusal(body); why != "" {
			replying(status, `{"error":{"message":`+quote(why)+`}}`)(w, r, body)
			return
		}
		stream := s.stream
		if !body.StreamOptions["include_usage"] {
			stream = strings.Replace(stream, sse(usage), "", 1)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, stream)
	})
	config := s.config
	config.MaxOutputTokens = 512
	return f, f.model(t, config)
}

func eachServer(t *testing.T, test func(*testing.T, server)) {
	t.Helper()
	for _, s := range servers {
		t.Run(s.name, func(t *testing.T) { test(t, s) })
	}
}

func planning(messages ...schemas.Message) agent.Request {
	return agent.Request{
		System:   "Plan runs.",
		Messages: append([]schemas.Message{user("Will it rain?")}, messages...),
		Tools: []schemas.ToolSpec{
			{Name: "forecast", Description: "Rain by hour.", Parameters: json.RawMessage(
				`{"type":"object","properties":{"city":{"type":"string","pattern":"^\\S"},"days":{"type":"integer","default":1}},"required":["city"],"additionalProperties":false}`)},
			{Name: "clock", Parameters: json.RawMessage(`{"type":"object","additionalProperties":{"type":"string"}}`)},
		},
	}
}

func TestEveryServerGivesTheSameAnswer(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		_, model := s.start(t)
		response := generate(t, model, planning())
		equal(t, "text", response.Text, "Checking.")
		equal(t, "calls", show(response.Calls), "forecast "+city+"; clock {}")
		equal(t, "usage", response.Usage, schemas.Usage{Input: 100, Cached: 64, Output: 30})
		equal(t, "name", model.Name(), s.config.Model)
	})
}

func TestSettingsTakeEachServersForm(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		f, model := s.start(t)
		generate(t, model, planning())
		sent := string(f.last().raw)
		equal(t, "temperature 0 sent", strings.Contains(sent, `"temperature":0`), !s.reasoner)
		equal(t, "output limit sent", strings.Contains(sent, `"`+cmp.Or(s.limitField, "max_tokens")+`":512`), true)
		equal(t, "strict tools", strings.Count(sent, `"strict":true`) == 1, s.strict)
		equal(t, "system prompts", strings.Count(sent, "Plan runs."), 1)
	})
}

// Each fake repeats its ids in every answer.
func TestToolLoopHandsStateBackAndKeepsThePrefix(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		f, model := s.start(t)
		request := planning()
		for number := range 4 {
			request.Messages = append(request.Messages, step(number, generate(t, model, request))...)
			if number == 1 {
				request.Messages = append(request.Messages, user("Stop."))
			}
		}
		for _, echo := range s.echoes {
			if !strings.Contains(string(f.all()[1].raw), echo) {
				t.Errorf("the request lacks %s:\n%s", echo, f.all()[1].raw)
			}
		}
		for i, later := range f.all()[1:] {
			before, after := history(t, f.all()[i]), history(t, later)
			equal(t, "prefix kept", len(after) > len(before) && strings.HasPrefix(after, before), true)
		}
	})
}

// history is the list of messages as sent, without its closing bracket.
func history(t *testing.T, r received) string {
	t.Helper()
	var body struct{ Messages, Input json.RawMessage }
	if err := json.Unmarshal(r.raw, &body); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(body.Messages)+string(body.Input), "]")
}

func awkward() agent.Request {
	return planning(slices.Concat(
		[]schemas.Message{user("Hello?")},
		step(1, agent.Response{Opaque: json.RawMessage(`["from","elsewhere"]`), Calls: []schemas.Call{
			{Tool: "forecast", Arguments: `{"city": "Zür`, Opaque: json.RawMessage(`7`)},
			{Tool: "", Arguments: ""},
			{Tool: "multi_tool_use.parallel<|é|>", Arguments: `[1]`},
			{Tool: strings.Repeat("long", 40), Arguments: `null`},
			{Tool: "clock", Arguments: `{"n":1e999}`},
		}}),
		[]schemas.Message{user("Never mind."), {Role: schemas.RoleAssistant}, user("Try again.")},
	)...)
}

func TestEveryServerTakesAnAwkwardHistory(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		f, model := s.start(t)
		request := awkward()
		generate(t, model, request)
		for _, kept := range []string{"Hello?", "Never mind.", "Try again.", "Zür", `1.4`} {
			equal(t, "sent "+kept, strings.Contains(history(t, f.last()), kept), true)
		}
		before, _ := json.Marshal(awkward())
		after, _ := json.Marshal(request)
		equal(t, "request after the call", string(after), string(before))
	})
}

func TestTheSameTranscriptGivesTheSameBytes(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		f, model := s.start(t)
		generate(t, model, awkward())
		for range 5 {
			other, model := s.start(t)
			generate(t, model, awkward())
			equal(t, "request", string(other.last().raw), string(f.last().raw))
		}
	})
}

func TestAnyModelCanTakeOverFromAnyOther(t *testing.T) {
	eachServer(t, func(t *testing.T, first server) {
		_, model := first.start(t)
		request := planning(step(1, generate(t, model, planning()))...)
		for _, fallback := range servers {
			if fallback.name == first.name {
				continue
			}
			f, model := fallback.start(t)
			generate(t, model, request)
			for _, echo := range first.echoes {
				equal(t, fallback.name+" was sent "+echo, strings.Contains(string(f.last().raw), echo), false)
			}
		}
	})
}

func TestEncryptedReasoningIsNotSentUnderAnotherKey(t *testing.T) {
	f := newFake(t, replying(http.StatusOK, responsesStream))
	request := planning(step(1, generate(t, f.model(t, responsesConfig), planning()))...)
	generate(t, f.model(t, openai.Config{Model: responsesConfig.Model, APIKey: "sk-another-account"}), request)
	equal(t, "reasoning sent", strings.Contains(string(f.last().raw), encrypted), false)
}

// The cut falls at every byte before the event that ends the answer is whole.
func TestAStreamCutAnywhereIsNoAnswer(t *testing.T) {
	eachServer(t, func(t *testing.T, s server) {
		stream := strings.ReplaceAll(s.stream, ": OPENROUTER PROCESSING\n\n", "")
		end := max(strings.Index(stream, `"finish_reason":"`), strings.Index(stream, `"type":"response.completed"`))
		end += strings.Index(stream[end:], "\n")
		for cut := range end {
			config := s.config
			config.HTTPClient = &http.Client{Transport: canned(stream[:cut])}
			model, err := openai.New(config)
			if err != nil {
				t.Fatal(err)
			}
			if _ = fail(t, model, hello(), agent.Transient, "Try again"); t.Failed() {
				t.Fatalf("cut after %q", stream[:cut])
			}
		}
	})
}

// canned is a transport that answers with its own text, without a connection.
type canned string

func (c canned) RoundTrip(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(c))), Request: r}, r.Body.Close()
}
