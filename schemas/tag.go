package schemas

// Tag is a business key, such as an order's id, by which a conversation can be found.
type Tag struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Hash is keyed, and is all of the tag that Temporal's index holds.
	Hash string `json:"hash"`
}

// IndexAttribute is assent's one search attribute, a keyword list. It holds the hashes of a run's
// tags, and the marks below while they apply.
const IndexAttribute = "AssentIndex"

// Marks in the [IndexAttribute].
const (
	IndexEscalated = "escalated"
	IndexUnknown   = "unknown"
)

// Tags returns the tags that the event carries.
func (e Event) Tags() []Tag {
	switch e.Type {
	case EventToolResult:
		return e.Result.Tags
	case EventProposed:
		return e.Proposal.Tags
	}
	return nil
}
