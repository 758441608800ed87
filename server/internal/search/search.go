// Package search fills a page of a filtered list, within a bounded amount of reading.
package search

import (
	"context"

	"github.com/assent/assent/schemas"
	"github.com/assent/assent/starter"
)

// One page costs at most this many queries of Temporal's index, and conversations read.
const (
	maxQueries = 20
	maxReads   = 300
)

// Page is [starter.Client.ListPage], repeated until the page is full or the list ends. If few
// conversations match, it stops short, and the page has a next.
func Page(ctx context.Context, client *starter.Client, filter starter.Filter, cursor string, limit int) (starter.Listing, error) {
	if !filter.Until.IsZero() && filter.Since.After(filter.Until) {
		return starter.Listing{}, schemas.Errorf(schemas.CodeInvalidInput, "The time range ends before it starts. Swap since and until.")
	}
	page, listed := starter.Listing{Next: cursor}, map[string]bool{}
	for queries, reads := 0, 0; queries < maxQueries && reads < maxReads && len(page.Conversations) < limit; queries++ {
		// A cursor cannot point inside a batch, so none may hold more than still fits.
		size := min(limit-len(page.Conversations), maxReads-reads)
		batch, err := client.ListPage(ctx, filter, page.Next, size)
		if err != nil {
			return starter.Listing{}, err
		}
		for _, found := range batch.Conversations {
			if id := found.Conversation.WorkflowID(); !listed[id] {
				page.Conversations, listed[id] = append(page.Conversations, found), true
			}
		}
		if page.Next, reads = batch.Next, reads+size; page.Next == "" {
			break
		}
	}
	return page, nil
}
