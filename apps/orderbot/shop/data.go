package shop

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxDataBytes limits the file that [ReadData] reads.
const MaxDataBytes = 256 << 20

// Data is records to add to a shop, or to update in it. Every list may be empty.
type Data struct {
	// Tenant is that of the customers and orders.
	Tenant     string      `json:"tenant,omitempty"`
	Warehouses []Warehouse `json:"warehouses,omitempty"`
	Products   []Product   `json:"products,omitempty"`
	Promotions []Promotion `json:"promotions,omitempty"`
	Customers  []Customer  `json:"customers,omitempty"`
	Orders     []Order     `json:"orders,omitempty"`
}

// ReadData decodes a JSON file, and refuses fields that it does not know. See also [Data.Check].
func ReadData(file io.Reader) (data Data, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), MaxDataBytes+1))
	switch {
	case err != nil:
		return Data{}, err
	case len(text) > MaxDataBytes:
		return Data{}, fmt.Errorf("the file is larger than %d MiB: split it, and load the parts in turn", MaxDataBytes>>20)
	case !utf8.Valid(text):
		return Data{}, errors.New("the file is not UTF-8: save it in that encoding")
	case !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return Data{}, errors.New(`the file must hold one JSON object, such as {"customers": [...], "orders": [...]}`)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&data); err != nil {
		return Data{}, explain(err, text)
	}
	if end := decoder.InputOffset(); len(bytes.TrimSpace(text[end:])) > 0 {
		return Data{}, fmt.Errorf("line %d: more follows the object: put all the records in one", lineAt(text, end))
	}
	return data, nil
}

func explain(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not JSON: %w", lineAt(text, syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kinds := map[string]string{"int": "a whole number", "int64": "a whole number", "string": "text in quotes", "bool": "true or false", "slice": "a list", "struct": "an object", "map": "an object"}
		return fmt.Errorf("line %d: %s must be %s, not this %s", lineAt(text, mismatch.Offset), mismatch.Field, kinds[mismatch.Type.Kind().String()], mismatch.Value)
	}
	if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return fmt.Errorf("the field %s is not known where it stands: correct or remove it", field)
	}
	return fmt.Errorf("the file cannot be read as a shop's data: %w", err)
}

func lineAt(text []byte, offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
