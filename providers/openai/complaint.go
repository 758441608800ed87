package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"github.com/assent/assent/agent"
)

// complaint is an error as a server words it. The fields are loose because servers disagree on
// their types.
type complaint struct {
	Error   json.RawMessage `json:"error"`
	Object  looseText       `json:"object"`
	Type    looseText       `json:"type"`
	Code    looseText       `json:"code"`
	Message looseText       `json:"message"`
	// Detail is the message of a Python web framework.
	Detail looseText `json:"detail"`
	// Details are Google's, and name the quota and the wait.
	Details looseText `json:"details"`
	// Metadata is OpenRouter's, and holds the error of the provider behind it.
	Metadata struct {
		Raw looseText `json:"raw"`
	} `json:"metadata"`
}

// decodeComplaint reads as much as fits. Gemini wraps the object in a list.
func decodeComplaint(data []byte) complaint {
	data = bytes.TrimSpace(data)
	if inner, isList := bytes.CutPrefix(data, []byte("[")); isList {
		data = inner
	}
	var c complaint
	_ = json.NewDecoder(bytes.NewReader(data)).Decode(&c) // Fields that fit are set even so.
	return c
}

// isComplaint reports whether data, which came with a status of success, is an error.
func isComplaint(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	c := decodeComplaint(data)
	return present(c.Error) || c.Object == "error" || c.Type == "error"
}

// readComplaint unwraps an error. Text of an unknown form becomes the message.
func readComplaint(data []byte) complaint {
	c := decodeComplaint(data)
	var plain looseText
	if bytes.HasPrefix(c.Error, []byte("{")) {
		c = decodeComplaint(c.Error)
	} else if present(c.Error) {
		_ = plain.UnmarshalJSON(c.Error) // It is valid JSON, all of which looseText takes.
	}
	c.Message = cmp.Or(c.Message, c.Detail, plain, looseText(data))
	return c
}

// failure classifies the complaint. Inside a stream, status is 0 and there is no header.
func (c complaint) failure(status int, header http.Header) *failure {
	status = cmp.Or(status, c.impliedStatus())
	quote := strings.TrimSpace(string(c.Message + " " + c.Metadata.Raw))
	labels := string(c.Type + " " + c.Code)
	f := cmp.Or(c.byWording(status, labels, quote), byStatus(status))
	switch retry := header.Get("X-Should-Retry"); {
	case retry == "true" && f.kind == agent.Permanent:
		f.kind = agent.Transient
	case retry == "false" && f.kind == agent.Transient:
		f.kind = agent.Permanent
	}
	if f.kind == agent.Transient {
		f.retryAfter = retryAfter(header, string(c.Details)+" "+quote)
	}
	f.status = status
	return f.quoting(quote)
}

// impliedStatus returns the status that an error inside a stream stands for, or 0.
func (c complaint) impliedStatus() int {
	if code, err := strconv.Atoi(string(c.Code)); err == nil && http.StatusText(code) != "" && code >= http.StatusBadRequest {
		return code
	}
	switch labels := string(c.Type + " " + c.Code); {
	case mentions(labels, "rate_limit", "slow_down", "too_many_requests"):
		return http.StatusTooManyRequests
	case mentions(labels, "authentication_error", "invalid_api_key"):
		return http.StatusUnauthorized
	case mentions(labels, "invalid_request", "invalid_prompt"):
		return http.StatusBadRequest
	default:
		return 0
	}
}

var (
	quotaLabels = []string{"insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded"}
	// overflowWords are the labels and phrases of OpenAI, vLLM, llama.cpp, Gemini, Mistral and
	// the providers behind OpenRouter.
	overflowWords = []string{
		"context_length_exceeded", "exceed_context_size", "maximum context length", "context window",
		"exceeds the context length", "exceeds the available context size", "maximum model length",
		"exceeds the maximum number of tokens", "prompt is too long",
	}
	noToolsWords = []string{"--enable-auto-tool-choice", "--jinja", "does not support tools", "that support tool use"}
)

// byWording recognises the causes that a status does not tell apart. It returns nil for others.
func (c complaint) byWording(status int, labels, quote string) *failure {
	throttled := status == http.StatusTooManyRequests
	switch {
	case mentions(labels, quotaLabels...):
		return outOfCredit()
	case throttled && mentions(string(c.Details), "perday"):
		return permanent("has used up its daily quota", "Wait for the quota to renew, or raise it.")
	case throttled && mentions(quote, "request too large"):
		// The request alone is over the limit per minute, so no wait helps.
		return overflow()
	case throttled:
		return nil
	case mentions(labels+" "+quote, overflowWords...):
		return overflow()
	case mentions(labels, "content_filter", "content_policy"):
		return filtered()
	case mentions(quote, "api key not valid", "api key expired", "valid api key"):
		return badKey()
	case mentions(quote, noToolsWords...):
		return permanent("cannot call tools", "Choose a model that can, or start the server with tool calling on.")
	default:
		return nil
	}
}

func byStatus(status int) *failure {
	switch status {
	case http.StatusUnauthorized:
		return badKey()
	case http.StatusPaymentRequired:
		return outOfCredit()
	case http.StatusForbidden:
		return permanent("denied access", "Check that the API key may use this model.")
	case http.StatusNotFound, http.StatusMethodNotAllowed:
		return permanent("was not found", "Check the model's name and the base URL, which usually ends in /v1.")
	case http.StatusRequestEntityTooLarge:
		return overflow()
	case http.StatusTooManyRequests:
		return transient("is limiting the rate of requests", "Try again later.")
	}
	if status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError {
		return transient("failed on the server's side", "Try again later.")
	}
	return permanent("refused the request", "Check the model's name and settings.")
}

func badKey() *failure {
	return permanent("did not accept the API key", "Set a valid key for this server.")
}

func outOfCredit() *failure {
	return permanent("has no quota or credit left", "Add credit to the account, or raise its spending limit.")
}
