package schemas_test

import (
	"testing"

	"github.com/assent/assent/schemas"
)

func TestIsYes(t *testing.T) {
	for _, text := range []string{"yes", "Yes, add it.", "go ahead", " YES!\r\n", "y", "OK, do it please", "Yes, thank you.", "please go ahead", "yes please, add it", "yes\u00a0please"} {
		if !schemas.IsYes(text) {
			t.Errorf("%q is a yes", text)
		}
	}
	for _, text := range []string{"", "no", "yes, but at 7", "yes?", "yes no", "don't do it", "not sure", "yesterday", "thanks", "please", "yes, add it tomorrow", "ok wait", `say "yes"`, "yes 👎"} {
		if schemas.IsYes(text) {
			t.Errorf("%q is not a yes", text)
		}
	}
}
