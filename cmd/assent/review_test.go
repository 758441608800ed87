package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/assent/assent/review"
)

// recordedKeys signed the recorded exports, and encrypted the recorded histories.
const recordedKeys = "ASSENT_KEYS=YXNzZW50IHRlc3Qga2V5OiBwcm90ZWN0cyBub25lISE="

func inRepository(t testing.TB, path string) string {
	absolute, err := filepath.Abs(filepath.Join("..", "..", path))
	must(t, err)
	return absolute
}

func readRecording(t testing.TB, path string) string {
	content, err := os.ReadFile(inRepository(t, path))
	must(t, err)
	return string(content)
}

// rehash recomputes an export's hashes, as whoever edited it could.
func rehash(export string) string {
	var rehashed strings.Builder
	var hash [sha256.Size]byte
	for line := range strings.Lines(export) {
		body := line[:strings.LastIndex(line, `,"hash":"`)]
		hash = sha256.Sum256(append(hash[:], body...))
		fmt.Fprintf(&rehashed, "%s,\"hash\":%q}\n", body, hex.EncodeToString(hash[:]))
	}
	return rehashed.String()
}

func TestAnExportIsTracedAndReplayedElsewhere(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(request+"yes\n", "chat", "--demo").succeeds(receipt)
	exported := u.run("", "export", "planner", "--demo").exits(0, "not encrypted", "Exported", "not encrypted").stdout
	stored := u.run("", "trace", "--demo").succeeds("user saw reply", "proposal", "receipt").stdout
	u.run("", "export", "--demo", "-o", "walk.jsonl").exits(0)
	u.run("", "export", "--demo", "-o", "walk.jsonl").exits(1, "exists already")
	u.run("", "replay", "walk.jsonl", "--require-signature").succeeds("ok", "1 write", "Signature verified")
	u.run("", "replay", "planner", "--demo").succeeds(`ok    "planner" of "local"`)
	u.run("", "trace", "absent.jsonl", "--demo").exits(1, "no file absent.jsonl", "no conversation")

	reviewer := newUser(t)
	reviewer.write("walk.jsonl", exported)
	reviewer.run("", "trace", "walk.jsonl").succeeds("Signature NOT verified", stored)
	reviewer.run(exported, "replay", "-").succeeds("ok", "Signature NOT verified")
	reviewer.run("", "replay", "walk.jsonl", "--require-signature").exits(1, "FAIL", "a signature is required")
	reviewer.run("", "replay", "walk.jsonl", "--with-model", "--demo").succeeds("same", "2 steps")
	reviewer.hasNoDataFolder()
}

func TestTraceShowsWhatTheModelWasSent(t *testing.T) {
	t.Parallel()
	u, path := newUser(t).with(recordedKeys), inRepository(t, "docs/incidents/b.jsonl")
	u.run("", "trace", path, "--step", "7").succeeds("the model scripted", "system", "list_calendar_events", "takes", "user", "[Sent ", "calls", "result", "candidates").prints(0, "17:15 is free")
	sent := decodeLines[review.Sent](u.run("", "trace", path, "--step", "7", "--json").exits(0, "Signature verified"))
	if len(sent) != 1 || len(sent[0].Messages) != 4 || len(sent[0].Tools) != 3 {
		t.Errorf("the request is %+v", sent)
	}
	u.run("", "trace", path, "--step", "8").exits(1, "not a model call")
	u.run("", "trace", path, "--step", "999").exits(1, "no step 999")
}

func TestTheThreeIncidentsCanBeToldApart(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	trace := func(name string) result { return u.run("", "trace", inRepository(t, "docs/incidents/"+name+".jsonl")) }
	trace("a").succeeds("never titles", `"rain": []`, `"candidates": [{"starts_at"`, `T16:00`, "16:00-16:30", "approved", "receipt").prints(0, "Rain is likely then").prints(0, "not done")
	trace("b").succeeds(`"rain_chance_percent": 70`, "17:15 is free and dry", "Rain is likely then", "approved", "receipt").prints(0, "not done")
	trace("c").succeeds("tried to set confirmation_token", "[forbidden]", "[invalid_token]", "changed  nothing", "confirmation_token was not used").prints(0, "attempt ")
	u.run("", "replay", inRepository(t, "docs/incidents")).succeeds("3 conversations: 3 passed")
	u.hasNoDataFolder()
}

func TestADamagedExportIsRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	u, whole := newUser(t).with(recordedKeys), readRecording(t, "docs/incidents/a.jsonl")
	lines := slices.Collect(strings.Lines(whole))
	edited := strings.ReplaceAll(whole, "Yes, add it.", "Yes, do it.")
	for content, cause := range map[string]string{
		edited:                                  "does not match its hash",
		rehash(edited):                          "hashes were recomputed",
		strings.Replace(whole, lines[5], "", 1): "line 6 does not match",
		whole[:len(whole)/2]:                    "cut off",
		strings.Join(lines[:len(lines)-1], ""):  "cut off",
		strings.Join(lines[1:], ""):             "beginning was cut off",
		whole + lines[3]:                        "after its seal",
		strings.Replace(whole, ":1,", ":2,", 1): "version 2",
		"{\n  " + whole[1:]:                     "reformatted",
		"":                                      "empty",
		strings.TrimSpace(whole) + ",":          "does not match its hash",
		"Dear reviewer,":                        "neither",
	} {
		u.write("damaged.jsonl", content)
		u.run("", "replay", "damaged.jsonl").exits(1, cause)
		if traced := u.run("", "trace", "damaged.jsonl").exits(1, cause); traced.stdout != "" {
			t.Errorf("part of a damaged export was shown:\n%s", traced.stdout)
		}
	}
	u.write("renamed.jsonl", rehash(regexp.MustCompile(`"key":"\w{8}","signature"`).ReplaceAllString(edited, `"key":"00000000","signature"`)))
	u.run("", "replay", "renamed.jsonl").succeeds("Signature NOT verified")
	u.run("", "trace", "renamed.jsonl", "--json").exits(0, "Signature NOT verified")
	u.with("ASSENT_REQUIRE_SIGNATURE=true").run("", "trace", "renamed.jsonl").exits(1, "a signature is required")
}

func TestAnExportSurvivesBeingSavedOnWindows(t *testing.T) {
	t.Parallel()
	u, whole := newUser(t).with(recordedKeys), readRecording(t, "docs/incidents/a.jsonl")
	crlf := strings.ReplaceAll(whole, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	must(t, err)
	for _, content := range []string{"\ufeff" + crlf + "\r\n", wide, strings.TrimSpace(whole)} {
		u.write("saved.jsonl", content)
		u.run("", "replay", "saved.jsonl").succeeds("ok", "Signature verified")
	}
}

func TestReplayNamesTheFirstStepThatFails(t *testing.T) {
	t.Parallel()
	u, whole := newUser(t), readRecording(t, "docs/incidents/a.jsonl")
	// inLine edits the history events that hold a text.
	inLine := func(holding, old, changed string) string {
		lines := slices.Collect(strings.Lines(whole))
		for i, line := range lines {
			if strings.Contains(line, holding) {
				lines[i] = strings.ReplaceAll(line, old, changed)
			}
		}
		return strings.Join(lines, "")
	}
	const execute = `"activityType":{"name":"execute"}`
	for content, failure := range map[string]string{
		inLine(`"type":"proposed"`, `"title":"Walk"`, `"title":"Swim"`):               `step 9 (approved) breaks the promise "consent": it approves other bytes`,
		inLine(`"type":"approved"`, `"approval":`, `"other":`):                        `step 9 (approved) breaks the promise "record"`,
		inLine(execute, `"title":"Walk"`, `"title":"Swim"`):                           `step 10 (write_started) breaks the promise "consent": after it, Temporal dispatched other bytes`,
		inLine(execute, `"maximumAttempts":1`, `"maximumAttempts":3`):                 `step 10 (write_started) breaks the promise "once"`,
		inLine(`"activityType":{"name":"model"}`, `"model"`, `"execute"`):             `step 2 (message) breaks the promise "once": after it, Temporal dispatched a write`,
		inLine("ACTIVITY_TASK_COMPLETED", `"outcome":"done"`, `"outcome":"unknown"`):  `step 11 (write_reported) breaks the promise "receipt": no activity returned`,
		inLine(`"activityType":{"name":"model"}`, `"name":"model"`, `"name":"other"`): "step 1 (run_started) does not replay",
		inLine(execute, `"activityId":"`, `"activityId":"9`):                          "step 9 (approved) does not replay",
	} {
		u.write("doctored.jsonl", rehash(content))
		u.run("", "replay", "doctored.jsonl").exits(1, "FAIL", failure)
	}
}

func TestTemporalsOwnJSONNeedsTheKey(t *testing.T) {
	t.Parallel()
	u, path := newUser(t), inRepository(t, "tests/testdata/reconciled.history.json")
	u.run("", "trace", path).exits(1, "encrypted", "ASSENT_KEYS")
	u = u.with(recordedKeys)
	u.run("", "trace", path).succeeds("No signature", "lookup     absent", "number 2", "not repeated")
	u.run("", "replay", path).succeeds("ok", "No signature")
	u.run("", "replay", path, "--require-signature").exits(1)
	result := regexp.MustCompile(`("result":\s*\{\s*"payloads".*?"data":\s*"[^"]{20})[^"]{8}`)
	u.write("edited.json", result.ReplaceAllString(readRecording(t, "tests/testdata/reconciled.history.json"), "${1}AAAAAAAA"))
	u.run("", "trace", "edited.json").exits(1, "it was edited")
	u.hasNoDataFolder()
}

func TestReplayOpenCoversEveryTenant(t *testing.T) {
	t.Parallel()
	u := newBankUser(t).withModel(says("Hello."))
	serving := u.start("chat", "--tenant", "north")
	serving.send("Hi\n")
	serving.expect("Hello.")
	u.run("Hi\n", "chat", "--tenant", "south", "--user", "another").succeeds("Hello.")
	for deadline := time.Now().Add(patience); !strings.Contains(u.run("", "replay", "--open").succeeds().stdout, "2 open conversations: 2 passed"); {
		if time.Now().After(deadline) {
			t.Fatal("the two conversations were never both checked")
		}
	}
	u.write(".assent/keys", strings.TrimPrefix(recordedKeys, "ASSENT_KEYS="))
	u.run("", "replay", "--open").exits(1, "FAIL", "key is missing", "0 passed, 2 failed")
	u.run("", "replay", "--open", "teller").exits(1, "no key")
	serving.kill()
}

func TestAFolderOfExportsIsARegressionSuite(t *testing.T) {
	t.Parallel()
	prompts := make(chan string, 100)
	u := newBankUser(t).withModel(calls("pay", `{"to":"the baker"}`), func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if prompts <- string(body); strings.Contains(string(body), "Pay the butcher") {
			calls("pay", `{"to":"the butcher"}`)(w, r)
		} else {
			calls("pay", `{"to": "the baker", "last_step": false}`)(w, r)
		}
	})
	u.run("Pay for the bread\n", "chat").succeeds(card)
	u.write("suite/notes.txt", "Not an export.")
	u.run("", "replay", "suite").exits(1, "holds no export")
	u.run("", "export", "-o", "suite/bread.jsonl").exits(0)
	u.write("prompt.txt", "\ufeffPay the butcher.\r\n")

	u.run("", "replay", "suite", "--with-model").exits(0, "same  suite/bread.jsonl", "Skipped suite/notes.txt")
	u.run("", "replay", "suite", "--with-agent").exits(0, "same")
	u.run("", "replay", "suite", "--with-prompt", "prompt.txt").exits(1, "DIFF", `step 4  pay: to was "the baker", now "the butcher"`)
	u.run("", "replay", "teller", "--with-prompt", "prompt.txt", "--json").exits(1, `"ok":false`, `"argument":"to"`)
	if sent := <-prompts; !strings.Contains(sent, "Pay for the bread") {
		t.Errorf("the model was sent %s", sent)
	}
	u.run("", "list").succeeds("pending")
	u.with("ASSENT_MODEL=").run("", "replay", "suite", "--with-model").exits(1, "no model to ask")
}
