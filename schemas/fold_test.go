package schemas_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/schemas"
)

func TestCutNeverPartsACallFromItsResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var transcript schemas.Transcript
		for range 1 + random.IntN(10) {
			transcript.Apply(schemas.Event{Type: schemas.EventMessage, Message: &schemas.UserMessage{Text: strings.Repeat("x", random.IntN(300))}})
			calls := make([]schemas.Call, 1+random.IntN(3))
			transcript.Apply(schemas.Event{Type: schemas.EventAnswer, Answer: &schemas.Answer{Calls: calls}})
			for range calls {
				transcript.Apply(schemas.Event{Type: schemas.EventToolResult, Result: &schemas.ToolResult{Output: json.RawMessage(`1`)}})
			}
		}
		keep := random.IntN(transcript.Size() + 1)
		transcript.Apply(schemas.Event{Type: schemas.EventCompacted, Compaction: &schemas.Compaction{Removed: transcript.Cut(keep)}})
		first := transcript.Entries[0]
		onlyLastExchange := first.Role == schemas.RoleAssistant && len(transcript.Entries) == 1+len(first.Calls)
		if first.Role == schemas.RoleTool || transcript.Size() > keep && !onlyLastExchange {
			t.Fatalf("keeping %d bytes left %d, starting with a message from the %s", keep, transcript.Size(), first.Role)
		}
	}
}

func TestSeenIsBoundedAndRefusesWhatItForgot(t *testing.T) {
	var seen schemas.Seen
	input := func(i int) schemas.Input {
		return schemas.Input{ID: strconv.Itoa(i), By: "u1", IDTime: time.Unix(int64(i+1), 0)}
	}
	const count = 5000
	for i := range count {
		seen.Add(input(i), input(i).IDTime)
	}
	for i := range count {
		has, forgot := seen.Has(input(i)), seen.Forgot(input(i))
		if has == forgot || i >= count-schemas.RememberedInputs && !has {
			t.Fatalf("input %d: remembered %v, known to be forgotten %v", i, has, forgot)
		}
	}
	if len(seen.IDs) > 2*schemas.RememberedInputs || seen.Has(input(count)) || seen.Forgot(input(count)) {
		t.Errorf("it holds %d ids, or takes a new one for old", len(seen.IDs))
	}
}

func TestAnErrorsCodeSurvivesJSON(t *testing.T) {
	encoded, err := json.Marshal(schemas.Errorf(schemas.CodeStale, "too late"))
	var decoded *schemas.Error
	if err := errors.Join(err, json.Unmarshal(encoded, &decoded)); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(decoded, schemas.CodeStale) || errors.Is(decoded, schemas.CodeClosed) {
		t.Errorf("decoded %+v", decoded)
	}
}
