package export

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/assent/assent/schemas"
)

// jwt matches a confirmation token, and any other JSON Web Token that was pasted or echoed.
var jwt = regexp.MustCompile(`eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+`)

// redactor blanks the signature of every token, wherever in a payload it stands. Lengths stay
// the same, because the workflow decides by the size of its transcript.
type redactor struct {
	// was and now are the fingerprints of the latest proposal that quoted a token.
	was, now []byte
}

func (r *redactor) redact(data []byte) []byte {
	redacted := jwt.ReplaceAllFunc(data, func(token []byte) []byte {
		signed := bytes.LastIndexByte(token, '.') + 1
		return append(bytes.Clone(token[:signed]), bytes.Repeat([]byte("_"), len(token)-signed)...)
	})
	if !bytes.Equal(redacted, data) {
		r.follow(data, redacted)
	}
	if r.was == nil {
		return redacted
	}
	return bytes.ReplaceAll(redacted, r.was, r.now)
}

// follow notes a proposal whose bytes have changed, so that an approval that matched it still does.
func (r *redactor) follow(data, redacted []byte) {
	var was, now []schemas.Event
	if json.Unmarshal(data, &was) != nil || json.Unmarshal(redacted, &now) != nil {
		return // It is not a marker.
	}
	for i, e := range was {
		if e.Proposal != nil {
			r.was, r.now = []byte(e.Proposal.Fingerprint()), []byte(now[i].Proposal.Fingerprint())
		}
	}
}
