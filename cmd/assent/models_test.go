package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func refusesTheKey(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = io.WriteString(w, `{"error":{"message":"Unknown key.","code":"invalid_api_key"}}`)
}

func expectsKey(t *testing.T, key string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if got := strings.TrimSpace(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer")); got != key {
			t.Errorf("the fallback was sent the key %q, want %q", got, key)
		}
		says("The spare answers.")(w, r)
	}
}

func TestTheFallbackGetsTheFirstKeyOnlyAtTheFirstURL(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		elsewhere    bool
		ownKey, want string
	}{
		"same server": {want: "first-key"}, "same server, own key": {ownKey: "second-key", want: "second-key"},
		"elsewhere": {elsewhere: true}, "elsewhere, own key": {elsewhere: true, ownKey: "second-key", want: "second-key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).withModel(refusesTheKey, expectsKey(t, c.want)).with("OPENAI_API_KEY=first-key", "ASSENT_FALLBACK_API_KEY="+c.ownKey)
			if c.elsewhere {
				other := httptest.NewServer(expectsKey(t, c.want))
				defer other.Close()
				u = u.withModel(refusesTheKey).with("ASSENT_FALLBACK_BASE_URL=" + other.URL + "/v1")
			}
			u.run("hello\n", "chat", "--fallback-model", "spare").succeeds("Fallback", "spare", "· The fallback model has the rest of this turn.", "│ The spare answers.")
			u.run("", "trace").succeeds("fell back", "[model_failed]", "model spare")
		})
	}
}

func TestASmallContextIsCompacted(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(says("Noted."))
	messages := strings.Repeat(strings.Repeat("word ", 400)+"\n", 8)
	u.run(messages, "chat", "--conversation", "roomy").succeeds().prints(0, "summarised")
	u.run(messages, "chat", "--context-tokens", "3000").succeeds("· Older messages were summarised", "│ Noted.")
	u.run("", "trace").succeeds("compacted", "older entries left the model's view")
}
