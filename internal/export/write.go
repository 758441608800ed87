package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strconv"
	"time"
	"unicode"
	"unicode/utf8"

	commonpb "go.temporal.io/api/common/v1"
	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/assent/assent/internal/keys"
)

// Write writes the runs as an export, signed with the key. It takes the histories apart as it goes.
// After an error the output has no seal, so no reader takes it for whole.
func Write(to io.Writer, runs Runs, key keys.Key) error {
	w := &writer{out: bufio.NewWriter(to)}
	if err := w.value(header{Version: Version, Notice: Notice, ExportedAt: time.Now().UTC().Truncate(time.Second)}); err != nil {
		return err
	}
	for recorded, err := range runs {
		if err == nil {
			err = w.run(recorded)
		}
		if err != nil {
			return err
		}
	}
	var last sealLine
	last.Seal.Key, last.Seal.Signature = key.ID, w.chain.sign(key)
	if err := w.value(last); err != nil {
		return err
	}
	return w.out.Flush()
}

type writer struct {
	out      *bufio.Writer
	chain    chain
	redactor redactor
}

func (w *writer) run(recorded *historypb.History) error {
	for _, event := range recorded.GetEvents() {
		if err := w.event(event); err != nil {
			return err
		}
	}
	return nil
}

// event writes the payloads by hand, since encoding/json would respell them, and a fingerprint
// covers their very bytes.
func (w *writer) event(event *historypb.HistoryEvent) error {
	var payloads [][]byte
	err := eachPayload(event, func(payload *commonpb.Payload) (*commonpb.Payload, error) {
		if payload.Data = w.redactor.redact(payload.GetData()); !printable(payload) {
			return payload, nil
		}
		payloads = append(payloads, payload.GetData())
		return &commonpb.Payload{Data: []byte(strconv.Itoa(len(payloads) - 1))}, nil
	})
	if err != nil {
		return err
	}
	encoded, err := protojson.Marshal(event)
	if err != nil {
		return err
	}
	body := bytes.NewBufferString(`{"event":`)
	if err := json.Compact(body, encoded); err != nil {
		return err
	}
	if len(payloads) > 0 {
		body.WriteString(`,"payloads":[` + string(bytes.Join(payloads, []byte(","))) + "]")
	}
	return w.line(body.Bytes())
}

// printable reports whether a payload is JSON that can stand in a line as it is, and that cannot
// command a terminal. Any other stays in base64.
func printable(payload *commonpb.Payload) bool {
	data, metadata := payload.GetData(), payload.GetMetadata()
	if len(metadata) != 1 || string(metadata[converter.MetadataEncoding]) != converter.MetadataEncodingJSON {
		return false
	}
	return utf8.Valid(data) && json.Valid(data) && len(bytes.TrimSpace(data)) == len(data) && !bytes.ContainsFunc(data, func(r rune) bool {
		return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
	})
}

func (w *writer) value(value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.line(bytes.TrimSuffix(encoded, []byte("}")))
}

func (w *writer) line(body []byte) error {
	_, err := w.out.Write(append(body, w.chain.link(body)+"\n"...))
	return err
}
