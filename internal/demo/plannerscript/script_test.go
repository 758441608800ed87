package plannerscript_test

import (
	"encoding/json"
	"flag"
	"log"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/apps/planner"
	"github.com/assent/assent/internal/demo/plannerscript"
	"github.com/assent/assent/schemas"
)

// TestMain fixes the seed; -rapid.seed chooses another.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "19", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

var fragments = strings.Split(`a walk|tomorrow|after 4|before 7|at 12|at midnight|after midnight|before 0:00|between 11 and 1|9-9|`+
	`after 11pm|by noon|morning|evening|tonight|any time|for 3 hours|24 hours|1 min|Friday|29 Feb|yes|no|rain is fine|called|"|'|é`, "|")

func TestAnyWordsGetAReplyOrAWindowInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		request := agent.Request{System: "Waking hours are 08:00 to 20:00."}
		for range rapid.IntRange(1, 3).Draw(t, "messages") {
			words := strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 4).Draw(t, "words"), " ")
			text := "[Sent Saturday 2026-07-18T09:30:00+04:00, time zone Asia/Dubai]\n" + words
			request.Messages = append(request.Messages, schemas.Message{Role: schemas.RoleUser, Text: text})
		}
		response := plannerscript.Script().Answer(request)
		if len(response.Calls) == 0 {
			if response.Text == "" {
				t.Fatal("no reply")
			}
			return
		}
		var window planner.Span
		if err := json.Unmarshal([]byte(response.Calls[0].Arguments), &window); err != nil || !window.EndsAt.After(window.StartsAt) {
			t.Fatalf("asked for %s (%v)", response.Calls[0].Arguments, err)
		}
	})
}
