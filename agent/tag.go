package agent

import (
	"context"
	"slices"
	"sync"

	"github.com/assent/assent/schemas"
)

// Tag attaches a business key, such as ("order", "ORD-78234"), by which the conversation can be
// listed. Call it in a read's Run or a write's Propose; elsewhere it does nothing.
//
// A call keeps its first 8 tags, and the first 256 bytes of each name and value.
func Tag(ctx context.Context, name, value string) {
	attached, ok := ctx.Value(tagsKey{}).(*tags)
	if !ok {
		return
	}
	tag := schemas.Tag{Name: schemas.Clip(name, schemas.MaxNameBytes), Value: schemas.Clip(value, schemas.MaxNameBytes)}
	attached.mu.Lock()
	defer attached.mu.Unlock()
	if len(attached.list) < schemas.MaxTags && !slices.Contains(attached.list, tag) {
		attached.list = append(attached.list, tag)
	}
}

// CollectTags returns a context for a tool to run in, and a function that gives what [Tag] has
// attached in it.
func CollectTags(ctx context.Context) (context.Context, func() []schemas.Tag) {
	attached := &tags{}
	return context.WithValue(ctx, tagsKey{}, attached), func() []schemas.Tag {
		attached.mu.Lock()
		defer attached.mu.Unlock()
		return slices.Clone(attached.list)
	}
}

type tagsKey struct{}

type tags struct {
	mu   sync.Mutex
	list []schemas.Tag
}
