// Package jsonfile reads the files that people give the apps, with errors that they can act on.
package jsonfile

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

// Read decodes a file that holds one object, and refuses fields that T lacks. The limit is in
// bytes, and a whole number of MiB.
func Read[T any](file io.Reader, limit int) (data T, err error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), int64(limit)+1))
	switch {
	case err != nil:
		return data, err
	case len(text) > limit:
		return data, fmt.Errorf("the file is larger than %d MiB: make it smaller", limit>>20)
	case !utf8.Valid(text):
		return data, errors.New("the file is not UTF-8: save it in that encoding")
	case !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return data, errors.New(`the file must hold one JSON object, which starts with "{"`)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&data); err != nil {
		return data, explain(err, text)
	}
	if end := decoder.InputOffset(); len(bytes.TrimSpace(text[end:])) > 0 {
		return data, fmt.Errorf("line %d: more follows the object: put all the records in one", lineAt(text, end))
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
	return fmt.Errorf("the file is incomplete or has a malformed value: %w", err)
}

func lineAt(text []byte, offset int64) int { return 1 + bytes.Count(text[:offset], []byte("\n")) }
