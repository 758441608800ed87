package orderbot

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"html/template"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/orderbot/shop"
	"github.com/assent/assent/schemas"
)

// Labels keeps return labels, which are HTML pages to print.
type Labels interface {
	// Store keeps a page, replacing any of that name, and returns the path or URL to give
	// the customer. The name cannot be guessed.
	Store(ctx context.Context, name string, page []byte) (string, error)
}

// LabelFolder keeps labels as files, which only their owner can read.
type LabelFolder struct {
	// Dir is created with the first label.
	Dir string
	// URL, if set, is where a web server offers the folder. Customers then get a link, not a path.
	URL string
}

// Store implements [Labels].
func (f LabelFolder) Store(_ context.Context, name string, page []byte) (string, error) {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(f.Dir, name)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.Write(page)
	if f.URL != "" {
		path = strings.TrimRight(f.URL, "/") + "/" + name
	}
	return path, errors.Join(err, file.Sync(), file.Close())
}

//go:embed label.html
var labelSource string

var labelPage = template.Must(template.New("label").Parse(labelSource))

func (b bot) storeLabel(ctx context.Context, c *claim, operationID string) (string, error) {
	var page bytes.Buffer
	if err := labelPage.Execute(&page, label{Return: c.Return, Customer: c.customer, Order: c.order}); err != nil {
		return "", err
	}
	// A label shows an address, so knowing the return's id must not be enough to find it.
	location, err := b.Labels.Store(ctx, c.ID+"-"+schemas.Digest("label", operationID)[:20]+".html", page.Bytes())
	if err != nil {
		slog.ErrorContext(ctx, "could not store a return label", "error", err)
		return "", agent.Refuse(schemas.CodeToolFailed, "The return label could not be made, so the return was not opened. Try again later.")
	}
	return location, nil
}

type label struct {
	Return   shop.Return
	Customer shop.Customer
	Order    shop.Order
}
