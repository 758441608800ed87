package openai

import (
	"cmp"
	"slices"
	"strings"
)

// chatReasoning is reasoning under each of its names. It goes back under the name it came with.
type chatReasoning struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
}

// reasoningDetail is one of OpenRouter's blocks of reasoning, or a piece of one.
type reasoningDetail struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Index     *int   `json:"index,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Data      string `json:"data,omitempty"`
	Signature string `json:"signature,omitempty"`
}

func (r chatReasoning) empty() bool {
	return r.ReasoningContent == "" && r.Reasoning == "" && len(r.ReasoningDetails) == 0
}

func (r chatReasoning) refersTo(callID string) bool {
	return callID != "" && slices.ContainsFunc(r.ReasoningDetails, func(d reasoningDetail) bool { return d.ID == callID })
}

// continues reports whether d is more of the block that last began. A signature ends a block,
// and encrypted blocks come whole.
func (d reasoningDetail) continues(last reasoningDetail) bool {
	samePlace := d.Index == nil || last.Index == nil || *d.Index == *last.Index
	return d.Type == last.Type && samePlace && last.Signature == "" && last.Data == "" && d.Data == ""
}

// reasoningAssembler joins pieces of reasoning, and gives up once there is too much to keep.
type reasoningAssembler struct {
	content, plain strings.Builder
	details        []reasoningDetail
	detailBytes    int
}

func (a *reasoningAssembler) add(piece chatReasoning) {
	if a.tooLong() {
		return
	}
	a.content.WriteString(piece.ReasoningContent)
	a.plain.WriteString(piece.Reasoning)
	for _, detail := range piece.ReasoningDetails {
		a.addDetail(detail)
	}
}

func (a *reasoningAssembler) addDetail(piece reasoningDetail) {
	a.detailBytes += len(piece.Text) + len(piece.Summary) + len(piece.Data)
	if len(a.details) == 0 || !piece.continues(a.details[len(a.details)-1]) {
		a.details = append(a.details, piece)
		a.detailBytes += len(`{"type":""}`)
		return
	}
	block := &a.details[len(a.details)-1]
	block.Text += piece.Text
	block.Summary += piece.Summary
	block.ID, block.Format, block.Signature = cmp.Or(block.ID, piece.ID), cmp.Or(block.Format, piece.Format), piece.Signature
}

func (a *reasoningAssembler) tooLong() bool {
	return max(a.content.Len(), a.plain.Len(), a.detailBytes) > MaxOpaqueBytes
}

// result keeps one form, since a server that sends several repeats the same text in each.
func (a *reasoningAssembler) result() chatReasoning {
	switch {
	case a.tooLong():
		return chatReasoning{}
	case len(a.details) > 0:
		return chatReasoning{ReasoningDetails: a.details}
	case a.content.Len() > 0:
		return chatReasoning{ReasoningContent: a.content.String()}
	default:
		return chatReasoning{Reasoning: a.plain.String()}
	}
}
