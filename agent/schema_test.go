package agent_test

import (
	"strings"
	"testing"

	"github.com/assent/assent/agent"
)

func TestTagsReachTheInnermostItems(t *testing.T) {
	handler, err := read[struct {
		Grid [][]int `json:"grid,omitempty" maximum:"9" maxItems:"1"`
	}]("get").Handler()
	if err != nil || !strings.Contains(string(handler.Spec.Parameters), `"required":[]`) {
		t.Fatal(handler, err)
	}
	for arguments, valid := range map[string]bool{`{"grid": [[9, 9]]}`: true, `{"grid": [[10]]}`: false, `{"grid": [[], []]}`: false} {
		if _, invalid := handler.Parameters.Bind(arguments, agent.User{}); (invalid == nil) != valid {
			t.Errorf("%s gave %v", arguments, invalid)
		}
	}
}

func TestATagThatWouldDoNothingIsRefused(t *testing.T) {
	type boundOnText struct {
		Amount string `maximum:"9"`
	}
	type unknownFormat struct {
		At string `format:"datetime"`
	}
	type badDefault struct {
		Units string `enum:"metric,imperial" default:"si"`
	}
	for want, tool := range map[string]agent.Tool{
		"maximum does nothing": read[boundOnText]("get"), "is not enforced": read[unknownFormat]("get"), "do not fit together": read[badDefault]("get"),
	} {
		if _, err := tool.Handler(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
