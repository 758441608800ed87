package web

import (
	"time"

	"github.com/assent/assent/schemas"
)

// A draft is rendered whole, so the pause between renderings grows with its length. That holds
// the work to a fixed number of bytes a second, however small the pieces are.
const (
	shortestPause = 30 * time.Millisecond
	pausePerByte  = 10 * time.Microsecond
)

// draft is the answer being written.
type draft struct {
	text []byte
	// after is the event that the answer will follow, and endedAt the latest event that ended a draft.
	after, endedAt int64
	unsent         bool
	sentAt         time.Time
}

// add takes a piece of text. A retried attempt starts again from offset zero.
func (d *draft) add(piece schemas.Live) {
	if piece.Text != "" && piece.Offset <= len(d.text) {
		d.text, d.after, d.unsent = append(d.text[:piece.Offset], piece.Text...), piece.Seq, true
	}
}

func (d *draft) note(e schemas.Event) {
	switch e.Type {
	case schemas.EventAnswer, schemas.EventFellBack, schemas.EventTurnEnded:
		*d = draft{endedAt: e.Seq}
	}
}

// due is when the text may next be rendered.
func (d *draft) due() time.Time {
	return d.sentAt.Add(max(shortestPause, time.Duration(len(d.text))*pausePerByte))
}

func (d *draft) take() string {
	d.unsent, d.sentAt = false, time.Now()
	return string(d.text)
}
