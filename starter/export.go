package starter

import (
	"context"
	"io"

	"github.com/assent/assent/internal/export"
)

// Export writes the whole conversation as one signed file, on which `assent trace` and `assent
// replay` work with no server. It is not encrypted, and holds no key or usable confirmation token.
// If there is an error, what was written has no seal, and every reader refuses it.
func (c *Chat) Export(ctx context.Context, to io.Writer) error {
	return export.Write(to, export.All(ctx, c.client.link, c.id), c.client.link.Keys[0])
}
