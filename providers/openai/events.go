package openai

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

// framing matches the lines of an event stream that carry nothing for us.
var framing = regexp.MustCompile(`^($|:|event:|id:|retry:)`)

// eventFilter reads a response's body and passes on only its data lines, within limits.
// go-openai's reader would give up on a run of comments, miss most errors inside a stream, and
// read a line of any length.
type eventFilter struct {
	body    *io.LimitedReader
	lines   *bufio.Scanner
	idle    idleTimer
	pending bytes.Buffer
	// started is set by the first event.
	started bool
	// stray is the start of whatever is not an event stream.
	stray []byte
}

func newEventFilter(body io.Reader, idle idleTimer) *eventFilter {
	f := &eventFilter{body: &io.LimitedReader{R: body, N: MaxStreamBytes}, idle: idle}
	f.lines = bufio.NewScanner(f.body)
	f.lines.Buffer(nil, MaxEventBytes)
	return f
}

func (f *eventFilter) Read(p []byte) (int, error) {
	if f.pending.Len() == 0 {
		data, err := f.next()
		if err != nil {
			return 0, err
		}
		f.pending.WriteString("data: ")
		// Without the space, go-openai would swallow an event that starts with "error":null.
		f.pending.Write(bytes.Replace(data, []byte("{"), []byte("{ "), 1))
		f.pending.WriteByte('\n')
	}
	return f.pending.Read(p)
}

// next returns the data of the next event. Only the time spent here counts as idle, so a slow
// consumer is not mistaken for a stalled server.
func (f *eventFilter) next() ([]byte, error) {
	f.idle.start()
	defer f.idle.stop()
	for f.lines.Scan() && f.body.N > 0 {
		line := bytes.TrimSpace(bytes.TrimPrefix(f.lines.Bytes(), []byte("\ufeff")))
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimSpace(value)
		switch {
		case string(field) == "error", string(field) == "data" && isComplaint(value):
			return nil, readComplaint(value).failure(0, nil)
		case string(field) == "data" && len(value) > 0:
			f.started = true
			return value, nil
		case string(field) != "data" && !framing.Match(line):
			f.stray = append(f.stray, line[:min(len(line), maxErrorBodyBytes-len(f.stray))]...)
		}
	}
	return nil, f.end()
}

// end says why there are no more events.
func (f *eventFilter) end() error {
	err := f.lines.Err()
	switch {
	case f.body.N == 0:
		return tooLarge("a stream", MaxStreamBytes, "MaxStreamBytes")
	case errors.Is(err, bufio.ErrTooLong):
		return tooLarge("an event", MaxEventBytes, "MaxEventBytes")
	case err != nil:
		return err
	case isComplaint(f.stray):
		return readComplaint(f.stray).failure(0, nil)
	case !f.started && !couldStartEvent(string(f.stray)):
		return permanent("did not answer with an event stream", "Check that the base URL is that of an OpenAI-compatible API that can stream.").quoting(string(f.stray))
	default:
		return io.EOF
	}
}

func couldStartEvent(text string) bool {
	return strings.HasPrefix("data", text) || strings.HasPrefix("event", text) //nolint:gocritic // The text is the prefix.
}

// rawStream is either of go-openai's streams.
type rawStream interface{ RecvRaw() ([]byte, error) }

// receive decodes the next event. It returns [io.EOF] at the end, whether or not the answer
// is whole.
func receive[Event any](stream rawStream) (event Event, err error) {
	data, err := stream.RecvRaw()
	if err != nil {
		return event, err
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return event, transient("sent an event that is cut short or malformed", tryAgain).quoting(err.Error())
	}
	return event, nil
}
