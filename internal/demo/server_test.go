package demo_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
)

func fetch(t *testing.T, method, url, body string) (status int, text string) {
	t.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestForecastWireFormat(t *testing.T) {
	server := start(t, demo.Options{Now: func() time.Time { return saturday }})
	const place = "?latitude=25.2&longitude=55.27&hourly=precipitation_probability"
	for query, want := range map[string]struct {
		status int
		text   string
	}{
		// Rain from 17:00 to 18:00 in Dubai is in the row of 14:00 GMT, the fifteenth.
		place + "&start_date=2026-07-19&end_date=2026-07-19":                 {200, `[0,5,10,0,5,10,0,5,10,0,5,10,0,5,70,0,`},
		place + "&forecast_days=1":                                           {200, `"2026-07-18T23:00"]`},
		place + "&timeformat=unixtime":                                       {200, `"time":[1784332800,`},
		place + "&forecast_days=16":                                          {200, `null,null]`},
		place + "&forecast_days=17":                                          {400, `"error":true`},
		place + "&start_date=2026-08-03&end_date=2026-08-03":                 {400, "to 2026-08-02"},
		place + "&start_date=2026-07-19&end_date=2026-07-19&forecast_days=2": {400, "cannot be combined"},
		place + "&timezone=Asia/Dubai":                                       {400, "GMT"},
		"?latitude=91&longitude=0&hourly=precipitation":                      {400, "latitude"},
		"?latitude=1&longitude=0&hourly=snow":                                {400, "hourly"},
	} {
		if status, text := fetch(t, http.MethodGet, server.ForecastURL()+query, ""); status != want.status || !strings.Contains(text, want.text) {
			t.Errorf("%s: got %d %.300s, want %v", query, status, text, want)
		}
	}
}

func TestModelWireFormat(t *testing.T) {
	url := start(t, demo.Options{}).ModelURL() + "/chat/completions"
	status, text := fetch(t, http.MethodPost, url, `{"stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":"hi"}]}`)
	for _, part := range []string{`"object":"chat.completion.chunk"`, `"finish_reason":"stop"`, `"prompt_tokens":`, "\n\ndata: [DONE]\n\n"} {
		if status != http.StatusOK || !strings.Contains(text, part) {
			t.Errorf("the answer (%d) lacks %q", status, part)
		}
	}
	for _, body := range []string{`{"messages":[]}`, `not JSON`} {
		if status, text := fetch(t, http.MethodPost, url, body); status != http.StatusBadRequest || !strings.Contains(text, "invalid_request_error") {
			t.Errorf("%s: got %d %s", body, status, text)
		}
	}
}

func TestRequestWithoutToolsGetsADigest(t *testing.T) {
	request := agent.Request{System: "Summarise."}
	for range 50 {
		request.Messages = append(request.Messages,
			schemas.Message{Role: schemas.RoleUser, Text: strings.Repeat("long ", 500)}, schemas.Message{Role: schemas.RoleAssistant, Text: "Yes."})
	}
	request.Messages = append(request.Messages, schemas.Message{Role: schemas.RoleUser, Text: "the latest"})
	pieces := 0
	response := must(modelOf(start(t, demo.Options{WordDelay: time.Microsecond})).Generate(t.Context(), request, func(string) { pieces++ }))
	if !strings.HasSuffix(response.Text, "- the latest") || len(response.Text) > 1000 || pieces < 10 || response.Usage.Input < 30_000 || response.Usage.Output == 0 {
		t.Errorf("got %+v in %d pieces", response, pieces)
	}
}

func TestUnknownAgentIsToldSo(t *testing.T) {
	request := agent.Request{
		Messages: []schemas.Message{{Role: schemas.RoleUser, Text: demo.FirstMessage}},
		Tools:    []schemas.ToolSpec{{Name: "other", Description: "Another agent's tool.", Parameters: []byte(`{"type":"object"}`)}},
	}
	response := must(modelOf(start(t, demo.Options{})).Generate(t.Context(), request, func(string) {}))
	if !strings.Contains(response.Text, "no script") || len(response.Calls) > 0 {
		t.Errorf("got %+v", response)
	}
}
