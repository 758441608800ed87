package ics

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/emersion/go-ical"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// line is one unfolded content line.
type line struct {
	number int
	name   string
	text   string
}

// unfold calls visit with each unfolded line and the number that it starts on. The bytes are
// valid only during the call.
func unfold(text io.Reader, visit func(number int, text []byte) error) error {
	limited := &io.LimitedReader{R: text, N: MaxBytes + 1}
	scanner := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, MaxBytes)
	var current []byte
	var first int
	flush := func() error {
		if trimmed := bytes.TrimSpace(current); len(trimmed) > 0 {
			return visit(first, trimmed)
		}
		return nil
	}
	for number := 1; scanner.Scan() && scanner.Err() == nil && limited.N > 0; number++ {
		next := bytes.TrimRight(scanner.Bytes(), "\r")
		switch {
		case len(next) == 0:
		case len(current) > 0 && (next[0] == ' ' || next[0] == '\t'):
			current = append(current, next[1:]...)
		default:
			if err := flush(); err != nil {
				return err
			}
			current, first = append(current[:0], next...), number
		}
	}
	if limited.N == 0 || errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return &fault{first + 1, fmt.Sprintf("the calendar is larger than %d MiB; split it", MaxBytes>>20)}
	}
	if err := scanner.Err(); err != nil {
		return err
	}
	return flush()
}

// leadingName appends the line's first word in upper case to name, and reports whether the line
// has the shape of a property.
func leadingName(name, text []byte) (word []byte, isProperty bool) {
	for i, c := range text {
		switch {
		case 'a' <= c && c <= 'z':
			name = append(name, c-'a'+'A')
		case 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '-', c == '_':
			name = append(name, c)
		default:
			rest := bytes.TrimLeft(text[i:], " \t")
			return name, i > 0 && (rest[0] == ':' || rest[0] == ';' && bytes.IndexByte(rest, ':') > 0)
		}
	}
	return name, false
}

// buffers spares go-ical a new buffer for every line.
var buffers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// decode returns nil for a malformed line. It hands go-ical one line at a time because, given a
// whole file, go-ical gives up on all of it at the first fault and does not say where that is.
func (l line) decode() (prop *ical.Prop) {
	cut := strings.LastIndexByte(l.text, ':') + 1
	if cut > maxParameterBytes {
		return nil
	}
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	// go-ical panics on some malformed parameters.
	defer func() {
		if recover() != nil {
			prop = nil
		}
	}()
	buffer.Reset(strings.NewReader("BEGIN:VCALENDAR\n" + l.text[:cut] + "\nEND:VCALENDAR\n"))
	decoded, err := ical.NewDecoder(buffer).Decode()
	if err != nil {
		return nil
	}
	for _, props := range decoded.Props {
		prop = &props[0]
		prop.Value = strings.TrimSpace(prop.Value + l.text[cut:])
	}
	return prop
}

// value is the value of a property whose parameters do not matter.
func (l line) value() string {
	if rest := l.text[len(l.name):]; strings.HasPrefix(rest, ":") {
		return strings.TrimSpace(rest[1:])
	}
	if prop := l.decode(); prop != nil {
		return prop.Value
	}
	return ""
}

// token normalises a value in which neither letter case nor blanks mean anything.
func token(value string) string { return strings.ToUpper(strings.Join(strings.Fields(value), "")) }
