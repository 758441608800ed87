package screen

import (
	"encoding/json"
	"slices"

	"github.com/assent/assent/internal/plain"
)

// credits holds the attributions that a turn's results carry for their data.
type credits struct {
	all   []string
	shown int
}

func (c *credits) note(output json.RawMessage) {
	if credit := plain.Attribution(output); credit != "" && !slices.Contains(c.all, credit) {
		c.all = append(c.all, credit)
	}
}

// showCredits shows each attribution once in a turn, under the words that rest on its data.
func (t *Transcript) showCredits() {
	for _, credit := range t.credits.all[t.credits.shown:] {
		t.Note(credit)
	}
	t.credits.shown = len(t.credits.all)
}
