package workflows

import (
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/assent/assent/schemas"
)

// Each run indexes its own tags. It continues as new after runTags, well before mostTags, which
// is what fits in a search attribute.
const (
	runTags  = 32
	mostTags = 150
)

var indexKey = temporal.NewSearchAttributeKeyKeywordList(schemas.IndexAttribute)

// index keeps the search attribute current. Every change costs the server a write, so it holds
// only what is rare: tags, and the waits that staff must find.
func (c *conversation) index(recorded []schemas.Event) {
	for _, e := range recorded {
		for _, tag := range e.Tags() {
			if len(c.tags) < mostTags && !slices.Contains(c.tags, tag.Hash) {
				c.tags = append(c.tags, tag.Hash)
			}
		}
	}
	wanted := slices.Clone(c.tags)
	if c.State.Consent != nil {
		wanted = append(wanted, schemas.IndexEscalated)
	}
	if len(c.State.Unknown) > 0 {
		wanted = append(wanted, schemas.IndexUnknown)
	}
	if indexed, _ := workflow.GetTypedSearchAttributes(c.ctx).GetKeywordList(indexKey); slices.Equal(indexed, wanted) {
		return
	}
	update := indexKey.ValueSet(wanted)
	if len(wanted) == 0 {
		update = indexKey.ValueUnset()
	}
	if err := workflow.UpsertTypedSearchAttributes(c.ctx, update); err != nil {
		panic(err)
	}
}
