package export

import (
	"bytes"
	"errors"
	"io"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assent/assent/internal/keys"
)

// Errors for a file that is no export at all.
var (
	ErrEmpty        = errors.New("it is empty: export the conversation again")
	ErrUnrecognised = errors.New("it is neither an export of assent's nor a history in Temporal's JSON")
)

// Level says how much about a file was verified.
type Level string

// The levels.
const (
	// Signed means that the file is as a holder of the key wrote it.
	Signed Level = "signed"
	// Chained means that the hashes agree. An editor could have recomputed them.
	Chained Level = "chained"
	// Sealed means that each payload of Temporal's JSON is authentic. Nothing covers their order,
	// or that all are there.
	Sealed Level = "sealed"
)

// File is an export, or a history in Temporal's JSON, that has been verified.
type File struct {
	Level Level
	// Key is the id of the key that an export says it was signed with.
	Key  string
	Runs Runs
}

// Open verifies all of a file before anything is read from it. The ring may be empty. An export
// whose key is not in it is only [Chained].
func Open(content io.ReaderAt, ring keys.Ring) (File, error) {
	const sniffBytes = 512
	start, err := io.ReadAll(io.LimitReader(text(content), sniffBytes))
	if err != nil {
		return File{}, err
	}
	switch start = bytes.TrimSpace(start); {
	case len(start) == 0:
		return File{}, ErrEmpty
	case bytes.HasPrefix(start, []byte(headerStart)):
		return openExport(content, ring)
	case bytes.Contains(start, []byte(`"assent_export"`)):
		return File{}, errors.New("it is an export that was reformatted or added to, so its hashes cannot be checked: use the file as it was written")
	case bytes.HasPrefix(start, []byte(`{"event":`)):
		return File{}, errors.New("it is an export whose beginning was cut off: use the whole file")
	case start[0] == '{' && bytes.Contains(start, []byte(`"events"`)):
		return openHistory(text(content), ring)
	}
	return File{}, ErrUnrecognised
}

// text reads from the start, past any byte order mark.
func text(content io.ReaderAt) io.Reader {
	return transform.NewReader(io.NewSectionReader(content, 0, math.MaxInt64), unicode.BOMOverride(transform.Nop))
}
