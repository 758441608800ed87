package screen

import (
	"strings"

	"github.com/assent/assent/schemas"
)

// answer is the model's answer while it streams. Its draft starts afresh with each attempt, and
// what has been shown cannot be taken back.
type answer struct {
	seq          int64
	attempt      int
	draft, shown string
}

// Live shows a piece of the model's text. After a gap it waits for the answer's event.
func (t *Transcript) Live(live schemas.Live) {
	a := &t.answer
	switch {
	case live.Tool != "":
		return
	case live.Offset == 0:
		a.seq, a.attempt, a.draft = live.Seq, live.Attempt, live.Text
	case live.Seq == a.seq && live.Attempt == a.attempt && live.Offset == len(a.draft):
		a.draft += live.Text
	}
	// A retry stays silent for as long as it repeats what has been shown.
	if !strings.HasPrefix(a.shown, a.draft) {
		t.catchUp(a.draft)
	}
}

func (t *Transcript) finishAnswer(final schemas.Answer) {
	complete := strings.TrimSpace(t.answer.shown) == strings.TrimSpace(final.Text)
	cutShort := final.Partial && strings.HasPrefix(t.answer.shown, final.Text)
	if !complete && !cutShort {
		t.catchUp(final.Text)
	}
	t.answer = answer{}
	t.Settle()
}

// catchUp shows the part of the text that has not been shown.
func (t *Transcript) catchUp(text string) {
	rest, continues := strings.CutPrefix(text, t.answer.shown)
	if !continues {
		t.Note("The model was interrupted, and started its answer again.")
	}
	t.Prose(rest)
	t.answer.shown = text
}
