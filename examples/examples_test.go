package examples_test

import (
	"bytes"
	"os"
	"testing"
)

func TestTheManualShowsTheWholeTodoProgramInThirtyLines(t *testing.T) {
	program, err := os.ReadFile("todo/main.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../docs/library.md")
	if err != nil {
		t.Fatal(err)
	}
	if lines := bytes.Count(program, []byte("\n")); lines > 30 {
		t.Errorf("the program has %d lines", lines)
	}
	if !bytes.Contains(manual, program) {
		t.Error("docs/library.md does not show the program as it is")
	}
}
