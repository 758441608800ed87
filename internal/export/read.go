package export

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/hmac"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/assent/assent/internal/keys"
)

func openExport(content io.ReaderAt, ring keys.Ring) (File, error) {
	lines, events := newScanner(content), 0
	for lines.next() {
		events++
	}
	if lines.err != nil {
		return File{}, lines.err
	}
	if events == 0 {
		return File{}, errors.New("it holds no history")
	}
	seal := lines.seal.Seal
	file := File{Level: Chained, Key: seal.Key, Runs: readRuns(content, lines.chain)}
	if i, err := ring.Index(seal.Key); err == nil {
		if !hmac.Equal([]byte(seal.Signature), []byte(lines.signed.sign(ring[i]))) {
			return File{}, fmt.Errorf("its signature is not that of key %s: it was edited, and its hashes were recomputed", seal.Key)
		}
		file.Level = Signed
	}
	return file, nil
}

// readRuns reads the file a second time. verified is the last hash of the first.
func readRuns(content io.ReaderAt, verified chain) Runs {
	return func(yield func(*historypb.History, error) bool) {
		lines, run, size := newScanner(content), &historypb.History{}, 0
		for lines.next() {
			event, err := decodeEvent(lines.line)
			if event.GetWorkflowExecutionStartedEventAttributes() != nil && size > 0 {
				if !yield(run, nil) {
					return
				}
				run, size = &historypb.History{}, 0
			}
			if size += len(lines.line); size > maxRunBytes {
				err = fmt.Errorf("its run is over the limit of %d MiB", maxRunBytes>>20)
			}
			if err != nil {
				yield(nil, fmt.Errorf("line %d: %w", lines.number, err))
				return
			}
			run.Events = append(run.Events, event)
		}
		if lines.chain != verified {
			lines.err = errors.Join(errors.New("it changed while it was being read"), lines.err)
		}
		yield(run, lines.err)
	}
}

func decodeEvent(text []byte) (*historypb.HistoryEvent, error) {
	var line eventLine
	if err := json.Unmarshal(text, &line); err != nil {
		return nil, err
	}
	event := &historypb.HistoryEvent{}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(line.Event, event); err != nil {
		return nil, err
	}
	return event, eachPayload(event, func(payload *commonpb.Payload) (*commonpb.Payload, error) {
		if len(payload.GetMetadata()) > 0 {
			return payload, nil
		}
		i, err := strconv.Atoi(string(payload.GetData()))
		if err != nil || i < 0 || i >= len(line.Payloads) {
			return nil, errors.New("a payload is missing")
		}
		return &commonpb.Payload{Metadata: map[string][]byte{converter.MetadataEncoding: []byte(converter.MetadataEncodingJSON)}, Data: line.Payloads[i]}, nil
	})
}

// scanner reads the event lines, checking each hash. Blank lines and line endings do not count.
type scanner struct {
	lines  *bufio.Scanner
	line   []byte
	number int
	// chain covers the lines so far, and signed those before the seal.
	chain, signed chain
	seal          sealLine
	err           error
}

func newScanner(content io.ReaderAt) *scanner {
	s := &scanner{lines: bufio.NewScanner(text(content))}
	s.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	if !s.advance() {
		return s
	}
	// A later layout may hash otherwise, so its version is looked at first.
	var first header
	if json.Unmarshal(s.line, &first) == nil && first.Version != Version {
		s.err = fmt.Errorf("it is an export of version %d, and this assent reads version %d: upgrade assent", first.Version, Version)
	} else {
		s.err = s.checkLine()
	}
	return s
}

// next reports whether there is another event line. If not, the seal was read or err is set.
func (s *scanner) next() bool {
	if s.err != nil {
		return false
	}
	if !s.advance() {
		s.err = cmp.Or(s.err, cutOff(s.number))
		return false
	}
	s.signed = s.chain
	if s.err = s.checkLine(); s.err != nil || !bytes.HasPrefix(s.line, []byte(sealStart)) {
		return s.err == nil
	}
	if s.err = json.Unmarshal(s.line, &s.seal); s.advance() {
		s.err = fmt.Errorf("line %d comes after its seal: something was added to the export", s.number)
	}
	return false
}

// advance moves to the next line that is not blank.
func (s *scanner) advance() bool {
	for s.lines.Scan() {
		s.number++
		if s.line = bytes.TrimSpace(s.lines.Bytes()); len(s.line) > 0 {
			return true
		}
	}
	if err := s.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		s.err = fmt.Errorf("line %d is over the limit of %d MiB", s.number+1, maxLineBytes>>20)
	} else if err != nil {
		s.err = err
	}
	return false
}

func (s *scanner) checkLine() error {
	number := s.number
	body, hash, whole := splitLine(s.line)
	sealed := bytes.HasPrefix(s.line, []byte(sealStart)) && bytes.Count(s.line, []byte("}")) > 1
	switch {
	case whole && string(hash) == s.chain.link(body):
		return nil
	case !whole && !sealed && !s.advance():
		return cmp.Or(s.err, cutOff(number))
	}
	return fmt.Errorf("line %d does not match its hash: it was edited, or lines before it were removed or moved", number)
}

func cutOff(line int) error {
	return fmt.Errorf("it was cut off at line %d, before its seal: copy or export it again", line)
}
