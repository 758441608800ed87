package openai_test

import (
	"fmt"
	"math"
	"path"
	"strings"
	"testing"

	"github.com/assent/assent/providers/openai"
)

func TestNewRefusesABadConfig(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	const local = "http://localhost/v1"
	for _, c := range []struct {
		config openai.Config
		phrase string
	}{
		{openai.Config{Model: " ", BaseURL: local}, "set Model"},
		{openai.Config{Model: "m"}, "api.openai.com needs an API key"},
		{openai.Config{Model: "m", BaseURL: "https://api.mistral.ai", Server: openai.ServerGeneric}, "needs an API key"},
		{openai.Config{Model: "m", APIKey: "SECRET\nSECRET"}, "copy it again"},
		{openai.Config{Model: "m", BaseURL: "localhost:11434"}, "not an http or https URL"},
		{openai.Config{Model: "m", BaseURL: "http://me:SECRET@local host/"}, "not an http or https URL"},
		{openai.Config{Model: "m", BaseURL: "http://api.openai.com/v1", APIKey: "SECRET"}, "unencrypted"},
		{openai.Config{Model: "m", BaseURL: "http://me:SECRET@localhost", APIKey: "SECRET"}, "only one"},
		{openai.Config{Model: "m", BaseURL: local, Server: "acme"}, `"vllm"`},
		{openai.Config{Model: "m", BaseURL: local, API: "soap"}, `"responses"`},
		{openai.Config{Model: "m", BaseURL: local, Temperature: new(float32(2.5))}, "from 0 to 2"},
		{openai.Config{Model: "m", BaseURL: local, Temperature: new(float32(math.NaN()))}, "from 0 to 2"},
		{openai.Config{Model: "m", BaseURL: local, MaxOutputTokens: -1}, "MaxOutputTokens"},
		{openai.Config{Model: "m", BaseURL: local, IdleTimeout: -1}, "IdleTimeout"},
	} {
		_, err := openai.New(c.config)
		if err == nil || !strings.Contains(err.Error(), c.phrase) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("got %v, want an error with %q and no secret", err, c.phrase)
		}
	}
}

func TestBaseURLs(t *testing.T) {
	for base, want := range map[string]string{
		"https://api.openai.com":                    "m https://api.openai.com/v1/chat/completions",
		"https://openrouter.ai/":                    "m https://openrouter.ai/api/v1/chat/completions",
		"https://generativelanguage.googleapis.com": "m https://generativelanguage.googleapis.com/v1beta/openai/chat/completions",
		"https://notopenrouter.ai":                  "m https://notopenrouter.ai/chat/completions",
		" http://localhost/v1/chat/completions\n":   "m http://localhost/v1/chat/completions", //nolint:gocritic // As pasted, with spaces.
		"http://localhost/llm/?team=a":              "m http://localhost/llm/chat/completions?team=a",
		"https://acme.openai.azure.com/openai/deployments/prod/chat/completions?api-version=2024-10-21": "prod https://acme.openai.azure.com/openai/v1/chat/completions",
	} {
		f := newFake(t, greeting)
		generate(t, f.model(t, openai.Config{Model: "m", BaseURL: base, APIKey: key}), hello())
		equal(t, base, f.last().Model+" "+f.last().url, want)
	}
}

func TestAuthorization(t *testing.T) {
	for want, config := range map[string]openai.Config{
		"":               {Model: "m", BaseURL: "http://localhost/v1"},
		"Bearer " + key:  {Model: "m", BaseURL: "http://localhost/v1", APIKey: key + "\n"},
		"Basic bWU6cHc=": {Model: "m", BaseURL: "http://me:pw@localhost/v1"},
	} {
		f := newFake(t, greeting)
		generate(t, f.model(t, config), hello())
		equal(t, "header", f.last().header.Get("Authorization"), want)
	}
}

func TestTheModelsNameChoosesProtocolAndSampling(t *testing.T) {
	warm := new(float32(0.5))
	for _, c := range []struct {
		config openai.Config
		want   string
	}{
		{openai.Config{Model: "gpt-4o", Temperature: warm}, "completions temperature=0.5"},
		{openai.Config{Model: "gpt-4o", API: openai.APIResponses}, "responses temperature=0"},
		{openai.Config{Model: "gpt-35-turbo"}, "completions temperature=0"},
		{openai.Config{Model: "gpt-oss-20b"}, "completions temperature=0"},
		{openai.Config{Model: "openai/gpt-6-astra"}, "completions temperature=0"},
		{openai.Config{Model: "o3", Temperature: warm, ReasoningEffort: "low"}, "completions effort=low"},
		{openai.Config{Model: "gpt-5-mini"}, "completions"},
		{openai.Config{Model: "gpt-5.2", Temperature: warm, ReasoningEffort: "none"}, "completions effort=none temperature=0.5"},
		{openai.Config{Model: "gpt-5-pro"}, "responses encrypted"},
		{openai.Config{Model: "gpt-5.1-codex"}, "responses encrypted"},
		{openai.Config{Model: "gpt-5.4-mini", ReasoningEffort: "high"}, "responses effort=high encrypted"},
		{openai.Config{Model: "gpt-6.1-sol"}, "responses encrypted"},
		{openai.Config{Model: "gpt-5.6", API: openai.APIChat}, "completions effort=none temperature=0"},
		{openai.Config{Model: "gpt-6-luna", API: openai.APIChat}, "completions effort=none temperature=0"},
	} {
		f := newFake(t, greeting)
		c.config.APIKey = key
		generate(t, f.model(t, c.config), planning())
		equal(t, c.config.Model, choices(f.last()), c.want)
	}
}

func choices(r received) string {
	made := path.Base(r.url)
	if effort := r.ReasoningEffort + r.Reasoning.Effort; effort != "" {
		made += " effort=" + effort
	}
	if r.Temperature != nil {
		made += fmt.Sprint(" temperature=", *r.Temperature)
	}
	if r.Include != nil {
		made += " encrypted"
	}
	return made
}
