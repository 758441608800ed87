package screen

import (
	"encoding/json"
	"slices"
)

// credits holds the attributions that a turn's results carry for their data.
type credits struct {
	all   []string
	shown int
}

func (c *credits) note(output json.RawMessage) {
	var result struct {
		Attribution string `json:"attribution"`
	}
	if json.Unmarshal(output, &result) == nil && result.Attribution != "" && !slices.Contains(c.all, result.Attribution) {
		c.all = append(c.all, result.Attribution)
	}
}

// showCredits shows each attribution once in a turn, under the words that rest on its data.
func (t *Transcript) showCredits() {
	for _, credit := range t.credits.all[t.credits.shown:] {
		t.Note(credit)
	}
	t.credits.shown = len(t.credits.all)
}
