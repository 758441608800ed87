package web

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/assent/assent/schemas"
)

const maxLinks = 3

// linksOf returns the web addresses in a receipt's text that are whole values of the provider's
// result. One that is among the arguments came from the model, and stays text.
func linksOf(receipt schemas.Receipt, arguments json.RawMessage) (links []*url.URL) {
	chosen := strings.Join(stringsIn(arguments), "\n")
	for _, value := range slices.Compact(slices.Sorted(slices.Values(stringsIn(receipt.Result)))) {
		if target, ok := webAddress([]byte(value)); ok && len(links) < maxLinks && strings.Contains(receipt.Text, value) && !strings.Contains(chosen, value) {
			links = append(links, target)
		}
	}
	return links
}

func stringsIn(data json.RawMessage) (found []string) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if err != nil {
			return found
		}
		if text, ok := token.(string); ok {
			found = append(found, text)
		}
	}
}
