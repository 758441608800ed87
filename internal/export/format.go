package export

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/assent/assent/internal/keys"
)

// An export is lines of JSON: a header, a line for each of Temporal's history events, and a seal.
// Each line ends with the hash of the line before and its own text up to there.

// Version is that of the file's layout.
const Version = 1

// Notice is in every export's first line.
const Notice = "This file is not encrypted. It holds every message, observation and result of the conversation, so keep it as you would keep them. It holds no key and no usable confirmation token."

// Limits on what is read.
const (
	maxLineBytes = 64 << 20
	// maxRunBytes limits one run of an export, and a history in Temporal's JSON.
	maxRunBytes = 256 << 20
)

type header struct {
	Version    int       `json:"assent_export"`
	Notice     string    `json:"notice"`
	ExportedAt time.Time `json:"exported_at"`
}

// eventLine is one history event. In Event, a payload without metadata holds an index into
// Payloads, where JSON stands as it was recorded so that people can read and search it.
type eventLine struct {
	Event    json.RawMessage   `json:"event"`
	Payloads []json.RawMessage `json:"payloads"`
}

// sealLine signs the hash of the line before it.
type sealLine struct {
	Seal struct {
		Key       string `json:"key"`
		Signature string `json:"signature"`
	} `json:"seal"`
}

// How the lines begin and end.
const (
	headerStart = `{"assent_export":`
	sealStart   = `{"seal":`
	hashStart   = `,"hash":"`
	hashEnd     = `"}`
	hashLength  = len(hashStart) + 2*sha256.Size + len(hashEnd)
)

// chain is the hash of the lines so far.
type chain [sha256.Size]byte

// link adds a line's body, which lacks its closing brace, and returns the rest of the line.
func (c *chain) link(body []byte) string {
	hash := sha256.New()
	hash.Write(c[:])
	hash.Write(body)
	hash.Sum(c[:0])
	return hashStart + hex.EncodeToString(c[:]) + hashEnd
}

func (c *chain) sign(key keys.Key) string {
	mac := hmac.New(sha256.New, key.Export)
	mac.Write(c[:])
	return hex.EncodeToString(mac.Sum(nil))
}

// splitLine parts a line's body from its hash.
func splitLine(line []byte) (body, hash []byte, whole bool) {
	at := max(0, len(line)-hashLength)
	return line[:at], line[at:], bytes.HasPrefix(line[at:], []byte(hashStart)) && bytes.HasSuffix(line, []byte(hashEnd))
}
