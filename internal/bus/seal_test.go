package bus

import (
	"testing"
	"time"

	"github.com/assent/assent/internal/keys"
	"github.com/assent/assent/schemas"
)

func TestAnOldNoticeIsNotBelieved(t *testing.T) {
	ring, _ := keys.Parse([]string{keys.NewSecret()})
	s, _ := newSealer(ring)
	message, _ := s.seal("a", envelope{Notice{Events: []schemas.Event{{Seq: 1}}}, time.Now().Add(-2 * freshFor)})
	if notice, err := s.open("a", message); err != nil || !notice.Missed || notice.Events != nil {
		t.Errorf("got %+v, %v", notice, err)
	}
}
