package openai

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// API is one of OpenAI's two protocols.
type API string

// The protocols.
const (
	APIChat      API = "chat"
	APIResponses API = "responses"
)

// Config says which model to call, and where. Most servers need only the first three fields.
type Config struct {
	// Model is the server's name for the model; on Azure, the name of the deployment.
	Model string
	// BaseURL is what precedes /chat/completions. The default is OpenAI's. A user and password
	// in it are sent as basic authentication, and a query is sent with every request.
	BaseURL string
	// APIKey is sent as a bearer token. The hosted services require one.
	APIKey string

	// Server says what is behind BaseURL. By default the address decides, so set it for
	// a gateway or for vLLM.
	Server Server
	// API is the protocol. The default is Responses for the OpenAI models that take tools
	// only there, and Chat Completions for all others.
	API API
	// Temperature is from 0 to 2; the default is 0. It is not sent to OpenAI's reasoning
	// models, unless ReasoningEffort is "none".
	Temperature *float32
	// ReasoningEffort, such as "low", is passed on as it is. The default is the server's.
	ReasoningEffort string
	// MaxOutputTokens limits one answer with its reasoning. The default is the server's.
	MaxOutputTokens int
	// IdleTimeout is the longest wait for the next event of a stream. Keep-alive comments are
	// not events. The default is [DefaultIdleTimeout].
	IdleTimeout time.Duration
	// HTTPClient sends the requests. Its redirect policy is not used: no redirect is followed.
	HTTPClient *http.Client
}

func (c Config) check() error {
	_, knownServer := dialects[c.Server]
	switch {
	case c.Model == "":
		return errors.New("the model's name is empty: set Model")
	case strings.ContainsFunc(c.APIKey, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("the API key holds a space or a character that is not printable ASCII: copy it again")
	case c.Server != "" && !knownServer:
		return fmt.Errorf("the Server %q is unknown: leave it empty, or use one of %q", c.Server, slices.Sorted(maps.Keys(dialects)))
	case c.API != "" && c.API != APIChat && c.API != APIResponses:
		return fmt.Errorf("the API %q is unknown: leave it empty, or use %q or %q", c.API, APIChat, APIResponses)
	case c.Temperature != nil && !isTemperature(*c.Temperature):
		return fmt.Errorf("the Temperature is %v: it must be from 0 to 2", *c.Temperature)
	case c.MaxOutputTokens < 0:
		return fmt.Errorf("the MaxOutputTokens is %d: it must be 0 or more", c.MaxOutputTokens)
	case c.IdleTimeout < 0:
		return fmt.Errorf("the IdleTimeout is %s: it must be 0 or more", c.IdleTimeout)
	default:
		return nil
	}
}

func isTemperature(value float32) bool { return value >= 0 && value <= 2 }
