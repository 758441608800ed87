// Package input reads what the user says: lines from a pipe, or edited at a prompt.
package input

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assent/assent/schemas"
)

// Line is one message, or the reason why there is none.
type Line struct {
	Text string
	// TypedAt is when a person began the line. It is zero for a pipe.
	TypedAt time.Time
	// Err is io.EOF at the end. After a [*schemas.Error], which refuses this line, more may follow.
	Err error
}

// TypedBefore reports whether a person began the line before that time.
func (l Line) TypedBefore(t time.Time) bool { return !l.TypedAt.IsZero() && l.TypedAt.Before(t) }

// Source gives lines on request.
type Source interface {
	// Ask returns where the next line will arrive. Take that line before asking again.
	Ask() <-chan Line
}

// Terminal returns r if it is a terminal, or nil.
func Terminal(r io.Reader) *os.File {
	if file, ok := r.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// Decode drops a byte order mark, and decodes the text that it marks as UTF-16.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// typeAhead is how many lines, or bursts of keys, are taken from a terminal before they are
// asked for. Taking them at once is what dates them.
const typeAhead = 4096

type lines chan Line

func (l lines) Ask() <-chan Line { return l }

// Lines reads r without editing, until ctx ends. Blank lines are included.
func Lines(ctx context.Context, r io.Reader) Source {
	typed, out := Terminal(r) != nil, make(lines)
	if typed {
		out = make(lines, typeAhead)
	}
	go func() {
		reader := bufio.NewReader(r)
		for more := true; more; {
			line := readLine(reader)
			if typed {
				line.TypedAt = time.Now()
			}
			select {
			case out <- line:
				more = line.Err == nil || errors.Is(line.Err, schemas.CodeTooLarge)
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

// readLine reads up to a carriage return or a line feed. It counts, and does not keep, what is
// over the limit.
func readLine(reader *bufio.Reader) Line {
	var text strings.Builder
	for size := 0; ; size++ {
		b, err := reader.ReadByte()
		ended := err != nil || b == '\n' || b == '\r'
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return Line{Err: fmt.Errorf("read standard input: %w", err)}
		case err != nil && size == 0:
			return Line{Err: io.EOF}
		case ended && size > schemas.MaxMessageBytes:
			return Line{Err: schemas.Errorf(schemas.CodeTooLarge, "The line is %d bytes; the limit is %d. Shorten it, or send it in parts.", size, schemas.MaxMessageBytes)}
		case ended:
			return Line{Text: strings.TrimSpace(text.String())}
		case size < schemas.MaxMessageBytes:
			text.WriteByte(b)
		}
	}
}
