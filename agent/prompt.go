package agent

// WithPrompt returns the request that an agent with that Prompt, and the same tools, would make.
func (r Request) WithPrompt(prompt string) Request {
	r.System = systemPrompt(prompt, r.Tools)
	return r
}
