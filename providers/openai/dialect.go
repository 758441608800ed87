package openai

import (
	"net/url"
	"slices"
	"strings"
)

// Server is a kind of server, with its own reading of the protocol.
type Server string

// The kinds of server.
const (
	// ServerGeneric is any server not named here, such as llama.cpp. It is sent only what
	// nearly all servers take.
	ServerGeneric    Server = "generic"
	ServerOpenAI     Server = "openai"
	ServerAzure      Server = "azure"
	ServerOpenRouter Server = "openrouter"
	ServerGemini     Server = "gemini"
	ServerDeepSeek   Server = "deepseek"
	ServerMistral    Server = "mistral"
	ServerOllama     Server = "ollama"
	ServerVLLM       Server = "vllm"
)

// dialect is how a server's requests differ from those that a generic one is sent. Streams and
// errors need no dialect: every known form of them is always understood.
type dialect struct {
	// domains are where the hosted service lives, subdomains included.
	domains []string
	// path completes a base URL that has none.
	path string
	// servesResponses means that the server has both protocols.
	servesResponses bool
	// strictTools means that the server holds arguments to a strict schema.
	strictTools bool
	// completionLimit means that the output limit is called max_completion_tokens.
	completionLimit bool
	// anyOrder means that a user message may follow a message that is not the assistant's.
	anyOrder bool
	// nullContent means that a message of calls alone has null for its text, not "".
	nullContent bool
	// unaskedUsage means that usage always comes, and stream_options is refused.
	unaskedUsage bool
	// needsSignature means that the first call of each message must have a thought signature.
	needsSignature bool
	// needsReasoning means that assistant messages must have reasoning_content.
	needsReasoning bool
}

var dialects = map[Server]dialect{
	ServerGeneric: {},
	ServerOllama:  {path: "/v1"},
	ServerVLLM:    {path: "/v1", strictTools: true},
	ServerOpenAI: {
		domains: []string{"api.openai.com"}, path: "/v1",
		servesResponses: true, strictTools: true, completionLimit: true, anyOrder: true, nullContent: true,
	},
	ServerAzure: {
		domains: []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com", "openai.azure.us"}, path: azurePath,
		servesResponses: true, strictTools: true, completionLimit: true, anyOrder: true, nullContent: true,
	},
	ServerGemini: {
		domains: []string{"generativelanguage.googleapis.com"}, path: "/v1beta/openai",
		anyOrder: true, nullContent: true, needsSignature: true,
	},
	ServerOpenRouter: {domains: []string{"openrouter.ai"}, path: "/api/v1", nullContent: true},
	ServerDeepSeek:   {domains: []string{"api.deepseek.com"}, needsReasoning: true},
	ServerMistral:    {domains: []string{"api.mistral.ai"}, path: "/v1", unaskedUsage: true},
}

const ollamaPort = "11434"

func serverAt(base *url.URL) Server {
	for server, dialect := range dialects {
		if dialect.hosts(base) {
			return server
		}
	}
	if base.Port() == ollamaPort {
		return ServerOllama
	}
	return ServerGeneric
}

// hosts reports whether base is an address of the hosted service.
func (d dialect) hosts(base *url.URL) bool {
	host := "." + strings.ToLower(base.Hostname())
	return slices.ContainsFunc(d.domains, func(domain string) bool { return strings.HasSuffix(host, "."+domain) })
}
