package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var mutate = flag.Bool("mutate", false, "remove each safety mechanism in turn, and require the simulation to notice")

const (
	// mostSeeds is how long the simulation has to notice.
	mostSeeds = 10_000
	// removedVariable names the mechanism that a mutated binary goes without.
	removedVariable = "SIMULATION_REMOVED"
)

// mechanism is one safeguard, with the edits that take it out. Where two layers guard the same
// thing, it takes out both.
type mechanism struct {
	name  string
	edits []edit
	// only, if set, matches the setups in which the mechanism matters, and spares the others.
	only string
}

func (m mechanism) in(setups string) mechanism {
	m.only = setups
	return m
}

// edit replaces the one occurrence of old. In new, GONE is true while the mechanism is removed, so
// one build serves for them all.
type edit struct{ file, old, new string }

// never makes a condition false, and always makes it true.
func never(file, condition string) edit {
	return edit{file, condition, "(!GONE && (" + condition + "))"}
}
func always(file, condition string) edit { return edit{file, condition, "(GONE || " + condition + ")"} }

// before puts statements ahead of the one that starts with anchor.
func before(file, anchor, statements string) edit {
	return edit{file, anchor, "if GONE { " + statements + " }\n" + anchor}
}

// mutatedSources returns the edited files by path, with the switch that each package needs.
func mutatedSources(t *testing.T) map[string]string {
	root, err := filepath.Abs("../..")
	check(t, err)
	sources := map[string]string{}
	for _, m := range mechanisms {
		for _, e := range m.edits {
			path := filepath.Join(root, e.file)
			if sources[path] == "" {
				source, err := os.ReadFile(path)
				check(t, err)
				sources[path] = string(source)
			}
			if n := strings.Count(sources[path], e.old); n != 1 {
				t.Errorf("%q no longer applies: %s has %d occurrences of %s", m.name, e.file, n, e.old)
			}
			sources[path] = strings.Replace(sources[path], e.old, strings.ReplaceAll(e.new, "GONE", fmt.Sprintf("(removed == %q)", m.name)), 1)
			folder := filepath.Dir(path)
			sources[filepath.Join(folder, "removed.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar removed = os.Getenv(%q)\n", filepath.Base(folder), removedVariable)
		}
	}
	return sources
}

func TestEveryMutationApplies(t *testing.T) {
	for path, source := range mutatedSources(t) {
		_, err := parser.ParseFile(token.NewFileSet(), path, source, 0)
		check(t, err)
	}
}

var caught = regexp.MustCompile(`seed (\d+): broken promise .*`)

func TestTheRemovalOfEachMechanismIsCaught(t *testing.T) {
	if !*mutate {
		t.Skip("this takes minutes: run it with -mutate")
	}
	binary := buildMutated(t)
	simulate := func(removed, only, first string, count int) ([]byte, error) {
		command := exec.CommandContext(t.Context(), binary, "-test.run", "^TestSimulation$", "-only", only, "-seed", first, "-seeds", fmt.Sprint(count))
		command.Env = append(os.Environ(), removedVariable+"="+removed)
		return command.CombinedOutput()
	}
	for _, m := range mechanisms {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			output, _ := simulate(m.name, m.only, "1", mostSeeds) // A crash is no catch: only the ledger's word counts.
			verdict := caught.FindStringSubmatch(string(output))
			if verdict == nil {
				t.Fatalf("the ledger noticed nothing in %d seeds:\n%s", mostSeeds, output)
			}
			if output, err := simulate("", "", verdict[1], 1); err != nil {
				t.Fatalf("the seed fails with nothing removed, too: %v\n%s", err, output)
			}
			t.Log(verdict[0])
		})
	}
}

func buildMutated(t *testing.T) (binary string) {
	folder, overlay := t.TempDir(), map[string]string{}
	for path, source := range mutatedSources(t) {
		overlay[path] = filepath.Join(folder, fmt.Sprint(len(overlay), ".go"))
		check(t, os.WriteFile(overlay[path], []byte(source), 0o600))
	}
	if t.Failed() {
		t.FailNow()
	}
	encoded, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	check(t, err)
	overlayFile, binary := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "mutated.test")
	check(t, os.WriteFile(overlayFile, encoded, 0o600))
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlayFile, "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("build with the mutations: %v\n%s", err, output)
	}
	return binary
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
