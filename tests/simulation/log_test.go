package simulation

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/assent/assent/schemas"
)

// result is what came of one seed.
type result struct {
	setup      setup
	diary      []line
	events     []schemas.Event
	payments   int
	violations []string
}

type line struct {
	at   time.Time
	text string
}

// randomID matches the ids of runs, proposals, tokens and operations, which no seed fixes.
var randomID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{32}\b`)

// log interleaves what people did with every recorded event, numbering random ids as they appear.
func (r result) log() string {
	lines := slices.Clone(r.diary)
	for _, e := range r.events {
		if e.Settings != nil {
			e.Settings = &schemas.Settings{Agent: e.Settings.Agent}
		}
		encoded, _ := json.Marshal(e) // It was decoded from JSON.
		lines = append(lines, line{e.Time, string(encoded)})
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at.Compare(b.at) })
	var text strings.Builder
	fmt.Fprintln(&text, r.setup)
	for _, l := range lines {
		fmt.Fprintln(&text, l.at.UTC().Format("15:04:05.000000000"), l.text)
	}
	fmt.Fprintln(&text, r.payments, "payments")
	names := map[string]string{}
	return randomID.ReplaceAllStringFunc(text.String(), func(id string) string {
		if names[id] == "" {
			names[id] = fmt.Sprint("#", len(names)+1)
		}
		return names[id]
	})
}
